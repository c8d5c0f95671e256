// The top of the page: the run's figures, the tabs, and the controls that every view obeys.

import { button, element, muted, onKeys } from "./dom.js";
import { capitalized, formatAmount } from "./units.js";
import { growthText, placeLink } from "./widgets.js";

/** @import { Report } from "./report_types.js" */
/** @import { Session } from "./session.js" */

/**
 * In a diff, the change of each weight stands in for the run's own figures.
 * @param {Report} report
 */
function figureList({ figures, weights, costs, baseCosts }) {
  const shown = baseCosts
    ? weights.map((weight, i) => {
        const [before, after] = [baseCosts[i].whole, costs[i].whole];
        const detail = `${formatAmount(weight, before)} → ${formatAmount(weight, after)}`;
        return { title: capitalized(weight.title), value: growthText(before, after), detail };
      })
    : figures;
  const entries = shown.map(({ title, value, detail }) =>
    element(
      "div",
      {},
      element("dt", {}, title),
      element("dd", { class: "value" }, value),
      element("dd", { class: "muted" }, detail),
    ),
  );
  return element("dl", { class: "figures" }, ...entries);
}

/** @param {Session} session */
function weightPicker(session) {
  const options = session.report.weights.map(({ name, title }) =>
    element("option", { value: name }, capitalized(title)),
  );
  const picker = element("select", { class: "control", "aria-label": "Weight" }, ...options);
  picker.addEventListener("change", () => session.choose({ weight: picker.selectedIndex }));
  return picker;
}

/** @param {Session} session */
function searchBox(session) {
  const box = element("input", {
    class: "control",
    type: "search",
    placeholder: "Search  ( / )",
    "aria-label": "Search",
  });
  box.addEventListener("input", () => session.choose({ query: box.value }));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.focus();
  });
  return box;
}

/**
 * @param {Session} session
 * @param {string[]} titles
 */
function tabList(session, titles) {
  const tabs = titles.map((view) => button({ role: "tab" }, () => session.choose({ view }), view));
  tabs.forEach((tab, i) => {
    /** @param {number} step */
    const move = (step) => {
      const next = tabs[(i + step + tabs.length) % tabs.length];
      next.click();
      next.focus();
    };
    onKeys(tab, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
  });
  return tabs;
}

/**
 * @param {Session} session
 * @param {string[]} titles Of the tabs.
 */
export function pageHeader(session, titles) {
  const { report, choices } = session;
  const tabs = tabList(session, titles);
  const theme = button({ class: "control push-right" }, () =>
    session.choose({ dark: !choices.dark }),
  );
  const heading = element("h1", { class: "clipped" }, report.title);
  const made = element(
    "header",
    {},
    element(
      "div",
      { class: "title-row" },
      element("span", { class: "moon" }),
      heading,
      muted(report.method),
      theme,
    ),
    figureList(report),
    ...report.findings.map((finding) =>
      element(
        "p",
        { class: "note finding" },
        placeLink(session, finding),
        capitalized(finding.text),
      ),
    ),
    ...report.notes.map(({ warning, text }) =>
      element("p", { class: warning ? "note warning" : "note" }, capitalized(text)),
    ),
    element(
      "nav",
      {},
      element("div", { role: "tablist" }, ...tabs),
      weightPicker(session),
      searchBox(session),
    ),
  );

  function update() {
    theme.textContent = choices.dark ? "Light theme" : "Dark theme";
    tabs.forEach((tab, i) => {
      tab.ariaSelected = String(titles[i] === choices.view);
      tab.tabIndex = titles[i] === choices.view ? 0 : -1;
    });
  }

  return { element: made, update };
}
