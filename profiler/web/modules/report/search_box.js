// The search box, with the count of the open view's hits and the buttons that step through them.

import { button, element, onKeys, onShortcut } from "../parts/dom.js";
import { formatCount } from "../data/units.js";

/** @import { Hits, Session } from "../data/session.js" */

/** @param {Session} session */
export function searchBox(session) {
  /** @type {Hits} */
  let hits = { count: 0, show() {} };
  let current = -1;
  let searched = "";
  const box = element("input", {
    class: "control",
    type: "search",
    placeholder: "Search  ( / )",
    "aria-label": "Search",
  });
  const count = element("span", { class: "muted", role: "status", id: "hits" });
  const steps = [
    button({ class: "control", "aria-label": "Previous match" }, () => step(-1), "↑"),
    button({ class: "control", "aria-label": "Next match" }, () => step(1), "↓"),
  ];
  box.addEventListener("input", () => session.choose({ query: box.value }, false));
  onKeys(box, { Enter: (event) => step(event.shiftKey ? -1 : 1) });
  onShortcut("/", () => box.focus());

  /** @param {number} direction */
  function step(direction) {
    if (hits.count === 0) return;
    current = (Math.max(current, direction < 0 ? 0 : -1) + direction + hits.count) % hits.count;
    hits.show(current);
    showCount();
  }

  function showCount() {
    const all = `${formatCount(hits.count)} ${hits.count === 1 ? "match" : "matches"}`;
    count.textContent = current < 0 ? all : `${formatCount(current + 1)} of ${all}`;
  }

  /** @param {() => Hits} find */
  function update(find) {
    const { query, view } = session.choices;
    if (box.value !== query) box.value = query;
    for (const part of [count, ...steps]) part.hidden = !query;
    hits = query ? find() : { count: 0, show() {} };
    const key = JSON.stringify([query, view, hits.count]);
    if (key !== searched) current = -1;
    searched = key;
    showCount();
  }

  return {
    element: element("span", { class: "search", role: "search" }, box, count, ...steps),
    update,
  };
}
