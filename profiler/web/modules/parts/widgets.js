// Small pieces that several views show.

import { button, element, fill } from "./dom.js";
import { formatShare } from "../data/units.js";

/** @import { Child } from "./dom.js" */
/** @import { Place, Range } from "../data/report_types.js" */
/** @import { Hits, Session } from "../data/session.js" */

/** @param {string} colour */
export function swatch(colour) {
  return element("span", { class: "swatch", style: `background: ${colour}` });
}

/** @param {number} share From 0 to 1. */
export function shareBar(share) {
  const text = formatShare(Math.min(share, 1));
  return element("span", { class: "share", style: `--share: ${text}` }, text);
}

/**
 * A place without its folders.
 * @param {string} place
 */
export function shortPlace(place) {
  return place.startsWith("[") ? place : place.slice(place.lastIndexOf("/") + 1);
}

/**
 * A function's name, which selects it, and its place, which leads to its source. Where there is
 * too little room, the place loses its folders first.
 * @param {Session} session
 * @param {number} id
 * @param {{brief?: boolean}} [options]
 */
export function functionName(session, id, { brief = false } = {}) {
  const { names, places, files } = session.report.functions;
  const file = shortPlace(places[id]);
  const folders = brief ? "" : places[id].slice(0, places[id].length - file.length);
  const parts = [
    folders && element("span", { class: "folders clipped" }, folders),
    element("span", { class: "clipped" }, file),
  ];
  const place =
    files[id] < 0
      ? element("span", { class: "place" }, ...parts)
      : button(
          { class: "place link", "aria-label": folders + file },
          () => session.showFunction(id),
          ...parts,
        );
  const name =
    session.report.calls.callers.length > 0
      ? button({ class: "name clipped" }, () => session.choose({ selected: id }), names[id])
      : element("span", { class: "name clipped" }, names[id]);
  const attributes = { class: "function", title: session.label(id), "data-function": String(id) };
  return element("span", attributes, swatch(session.colour(id)), name, places[id] && place);
}

/**
 * A time that leads to the timeline, if there is one.
 * @param {Session} session
 * @param {Range} span
 * @param {string} text
 */
export function momentLink(session, span, text) {
  if (session.report.timeline.tracks.length === 0) return text;
  return button(
    { class: "link", title: "Show on the timeline" },
    () => session.showOnTimeline(span),
    text,
  );
}

/**
 * Scrolls to a row and marks it, as the search's current hit.
 * @param {Element | undefined} row
 */
export function markFound(row) {
  document.querySelector(".found")?.classList.remove("found");
  row?.classList.add("found");
  row?.scrollIntoView({ block: "center" });
}

/**
 * @param {HTMLElement} parent Of tables that the query has filtered.
 * @returns {Hits}
 */
export function rowsAsHits(parent) {
  const rows = parent.querySelectorAll("tbody tr");
  return { count: rows.length, show: (hit) => markFound(rows[hit]) };
}

/**
 * @param {Session} session
 * @param {Place} place
 */
export function placeLink(session, { file, line }) {
  const { name } = session.report.files[file];
  const text = `${shortPlace(name).slice(-32)}:${line}`;
  return button({ class: "link", title: name }, () => session.showSource(file, line), text);
}

/**
 * The switches that the flame graph and the call tree share.
 * @param {Session} session
 */
export function shapeSwitches(session) {
  /** @type {(choice: "inverted" | "folded", text: string, title: string) => HTMLElement} */
  const make = (choice, text, title) =>
    button(
      { class: "control", title },
      () =>
        session.choose({
          [choice]: !session.choices[choice],
          ...(choice === "inverted" && { zoom: [] }),
        }),
      text,
    );
  const inverted = make(
    "inverted",
    "Inverted",
    "Start from where the cost is, and show who calls it",
  );
  const folded = make("folded", "Fold recursion", "Show each function once in a stack");
  const update = () => {
    inverted.ariaPressed = String(session.choices.inverted);
    folded.ariaPressed = String(session.choices.folded);
  };
  return { elements: [inverted, folded], update };
}

/**
 * Why a view of stacks is empty.
 * @param {Session} session
 */
export function noStacksText(session) {
  const { title, name, byStack } = session.weight;
  if (byStack !== "absent")
    return `No stack has any ${title}${session.isFiltered ? " under these filters" : ""}.`;
  const remedy = name === "calls" ? "--profile=trace" : "--profile";
  return `This profile has no ${title} by stack. Record it with ${remedy}.`;
}

export class Tooltip {
  element = element("div", { class: "tooltip", role: "tooltip", hidden: "" });

  /**
   * @param {MouseEvent} event
   * @param {Child} heading
   * @param {[string, Child][]} facts
   */
  show(event, heading, facts) {
    const list = facts.flatMap(([term, value]) => [
      element("dt", {}, term),
      element("dd", {}, value),
    ]);
    fill(this.element, [heading, element("dl", {}, ...list)]);
    Object.assign(this.element.style, { left: "0", top: "0" });
    this.element.hidden = false;
    const { width, height } = this.element.getBoundingClientRect();
    const below = event.clientY + 18 + height < innerHeight;
    this.element.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - width - 12))}px`;
    this.element.style.top = `${below ? event.clientY + 18 : event.clientY - height - 10}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
