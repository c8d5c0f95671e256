// Hot paths and suffixes: short chains of frames, worked out as for the terminal.

import { card, cardBody, element, fill, table, tableRow } from "../parts/dom.js";
import { formatCount } from "../data/units.js";
import { functionName, noStacksText, shareBar } from "../parts/widgets.js";

/** @import { Pattern } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */

const PATTERN_HEADINGS = {
  hotPaths: ["Hot paths", "each stack condensed around your own code"],
  suffixes: ["Suffixes", "stacks merged by their last six frames, whoever called them"],
};

/**
 * @param {Session} session
 * @param {Pattern} pattern
 */
function patternChain(session, { functions, gaps }) {
  const items = functions.map((id, i) =>
    element(
      "li",
      { class: gaps[i] ? "after-gap" : "" },
      functionName(session, id, { brief: true }),
    ),
  );
  return element("ol", {}, ...items);
}

/**
 * @param {Session} session
 * @param {"hotPaths" | "suffixes"} list
 * @returns {View}
 */
export function patternView(session, list) {
  const body = cardBody("patterns");
  const columns = [
    { title: "Share" },
    { title: "Total" },
    { title: "Stacks" },
    { title: "Outermost first", style: "wide name-column" },
  ];

  function update() {
    const { matches, weight, wholeCosts } = session;
    const whole = wholeCosts.nodes.reduce((sum, cost) => sum + cost, 0);
    const rows = weight[list]
      .filter(({ functions }) => !matches || functions.some((id) => matches[id]))
      .map((pattern) =>
        tableRow(columns, [
          shareBar(pattern.amount / whole),
          session.format(pattern.amount),
          formatCount(pattern.stacks),
          patternChain(session, pattern),
        ]),
      );
    fill(body, [
      whole > 0 ? table(columns, rows) : element("div", { class: "status" }, noStacksText(session)),
    ]);
  }

  const [title, remark] = PATTERN_HEADINGS[list];
  const made = card(title, remark, body);
  made.classList.add("filling");
  return { elements: [made], update };
}
