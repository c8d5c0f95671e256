// The top of the page: the run's figures, findings and notes, and the controls that all views obey.

import { growthText } from "../parts/accuracy.js";
import { button, element, muted, picker, setOptions } from "../parts/dom.js";
import { capitalized, formatAmount } from "../data/units.js";
import { placeLink } from "../parts/widgets.js";

/** @import { Report } from "../data/report_types.js" */
/** @import { Session } from "../data/session.js" */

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

/**
 * @param {Session} session
 * @param {HTMLElement} search
 * @param {HTMLElement} tabs
 */
export function pageHeader(session, search, tabs) {
  const { report, choices } = session;
  const theme = button({ class: "control" }, () => session.choose({ dark: !choices.dark }));
  const weights = picker("Weight", (chosen) =>
    session.choose({ weight: report.weights.findIndex(({ name }) => name === chosen) }),
  );
  const made = element(
    "header",
    {},
    element(
      "div",
      { class: "title-row" },
      element("span", { class: "moon" }),
      element("h1", { class: "clipped" }, report.title),
      element("span", { class: "muted clipped method" }, report.method),
      element("span", { class: "buttons push-right" }, weights, search, theme),
    ),
    report.base &&
      element("p", { class: "note", id: "base" }, muted("Compared with "), report.base),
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
    tabs,
  );

  function update() {
    theme.textContent = choices.dark ? "Light theme" : "Dark theme";
    setOptions(
      weights,
      report.weights.map(({ name, title }) => [name, capitalized(title)]),
      session.weight.name,
    );
  }

  return { element: made, update };
}
