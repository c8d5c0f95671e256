// Puts a report on the page. A view is built when its tab is first opened.

import { choicesInAddress, putChoicesInAddress } from "../data/address.js";
import { callPanel } from "./call_panel.js";
import { element } from "../parts/dom.js";
import { filterBar } from "./filter_bar.js";
import { openFunctionMenu } from "../parts/function_menu.js";
import { pageHeader } from "./header.js";
import { searchBox } from "./search_box.js";
import { Session } from "../data/session.js";
import { tabBar } from "./tab_bar.js";
import { tabsOf } from "../tabs/tabs.js";
import { rowsAsHits } from "../parts/widgets.js";

/** @import { Report } from "../data/report_types.js" */
/** @import { Choices, View } from "../data/session.js" */

/** @param {Report} report */
export function showReport(report) {
  const tabs = tabsOf(report);
  const session = new Session(report, update);
  const search = searchBox(session);
  const tabRow = tabBar(session, tabs);
  const header = pageHeader(session, search.element, tabRow.element);
  const filters = filterBar(session);
  const calls = callPanel(session, () => session.choose({ selected: undefined }));
  const main = element("main", {}, filters.element);
  /** @type {Map<string, {view: View, panel: HTMLElement}>} */
  const built = new Map();

  /** @param {(typeof tabs)[number]} tab */
  function openTab({ title, build }) {
    let entry = built.get(title);
    if (!entry) {
      const view = build(session);
      const attributes = { role: "tabpanel", "aria-label": title, tabindex: "0" };
      entry = { view, panel: element("div", attributes, ...view.elements) };
      built.set(title, entry);
      filters.element.after(entry.panel);
    }
    for (const { panel } of built.values()) panel.hidden = panel !== entry.panel;
    return entry;
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {boolean} isStep
   */
  function update(changes, isStep) {
    const focused = document.activeElement;
    const tab = tabs.find(({ title }) => title === session.choices.view) ?? tabs[0];
    session.choices.view = tab.title;
    const { view, panel } = openTab(tab);
    const place = view.callsPlace ?? main;
    if (calls.element.parentElement !== place) place.append(calls.element);
    for (const part of [header, tabRow, calls]) part.update();
    filters.update(tab.filtered);
    view.update();
    search.update(view.hits ?? (() => rowsAsHits(panel)));
    putChoicesInAddress(report, session.choices, isStep);
    // What was pressed may be gone, and the keyboard then goes on from what it opened.
    if (focused && (!focused.isConnected || focused.closest("[hidden]"))) {
      const line = changes.place && panel.querySelector(".listing [aria-current]");
      const next = changes.selected !== undefined ? calls.element : (line ?? panel);
      /** @type {HTMLElement} */ (next).focus();
    }
  }

  document.title = `${report.title} – Perilune`;
  document.body.append(header.element, main);
  main.addEventListener("contextmenu", (event) => {
    const name = /** @type {Element} */ (event.target).closest("[data-function]");
    if (name) openFunctionMenu(session, Number(name.getAttribute("data-function")), event);
  });
  addEventListener("popstate", () => session.choose(choicesInAddress(report), false));
  session.choose({ ...choicesInAddress(report), dark: session.followSystemTheme() }, false);
}
