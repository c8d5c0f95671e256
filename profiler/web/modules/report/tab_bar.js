// The tabs, in groups. The arrow keys go through all of them.

import { button, element, onKeys } from "../parts/dom.js";

/** @import { Session } from "../data/session.js" */

/**
 * @param {Session} session
 * @param {{title: string, group: string}[]} tabs
 */
export function tabBar(session, tabs) {
  const buttons = tabs.map(({ title }) =>
    button({ role: "tab" }, () => session.choose({ view: title }), title),
  );
  buttons.forEach((tab, i) => {
    /** @param {number} step */
    const move = (step) => {
      const next = buttons[(i + step + buttons.length) % buttons.length];
      next.click();
      next.focus();
    };
    onKeys(tab, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
  });
  const groups = [...new Set(tabs.map(({ group }) => group))].map((group) =>
    element(
      "div",
      { class: "tab-group" },
      element("span", { class: "caption", "aria-hidden": "true" }, group),
      element(
        "div",
        { role: "tablist", "aria-label": group },
        ...buttons.filter((_, i) => tabs[i].group === group),
      ),
    ),
  );

  function update() {
    buttons.forEach((tab, i) => {
      const isOpen = tabs[i].title === session.choices.view;
      tab.ariaSelected = String(isOpen);
      tab.tabIndex = isOpen ? 0 : -1;
    });
  }

  return { element: element("nav", { "aria-label": "Views" }, ...groups), update };
}
