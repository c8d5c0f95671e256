// The callers and callees of the selected function. They come from the report's list of calls, and
// so are whole even where the page's tree was cut.

import { button, cardBody, element, fill, muted, onKeys, table, tableRow } from "../parts/dom.js";
import { indicesOf } from "../data/filters.js";
import { functionActions } from "../parts/function_menu.js";
import { capitalized, formatCount, formatCountOf } from "../data/units.js";
import { functionName } from "../parts/widgets.js";

/** @import { Session } from "../data/session.js" */

// An interpreter's loop may call thousands, and laying them all out would delay each click.
const FIRST_NEIGHBOURS = 20;

/**
 * @param {Session} session
 * @param {number} id
 * @param {"callers" | "callees"} side
 */
function neighbourList(session, id, side) {
  const { calls } = session.report;
  const { weight } = session;
  const own = side === "callers" ? calls.callees : calls.callers;
  const totals = calls.totals[session.choices.weight];
  const hasCounts = calls.accuracy !== "absent";
  const hasTotals = weight.byStack !== "absent" && weight.name !== "calls";
  const edges = indicesOf(own, id);
  edges.sort((a, b) => (hasTotals && totals[b] - totals[a]) || calls.counts[b] - calls.counts[a]);
  const columns = [
    ...(hasCounts ? [{ title: "Calls" }] : []),
    ...(hasTotals ? [{ title: capitalized(weight.title) }] : []),
    { title: capitalized(side), style: "wide" },
  ];
  /** @param {number} edge */
  const rowOf = (edge) =>
    tableRow(columns, [
      ...(hasCounts ? [calls.counts[edge] > 0 && formatCount(calls.counts[edge])] : []),
      ...(hasTotals ? [totals[edge] > 0 && session.format(totals[edge])] : []),
      functionName(session, calls[side][edge], { brief: true }),
    ]);
  const left = edges.length - FIRST_NEIGHBOURS;
  const list = cardBody(
    side,
    table(columns, edges.slice(0, FIRST_NEIGHBOURS).map(rowOf)),
    edges.length === 0 && element("p", { class: "muted" }, "None."),
    left > 0 && button({ class: "control" }, showAll, `Show ${formatCount(left)} more`),
  );
  function showAll() {
    fill(list, [table(columns, edges.map(rowOf))]);
    list.focus();
  }
  return list;
}

/**
 * @param {Session} session
 * @param {number} id
 */
function callSummary({ report, weight, isFiltered }, id) {
  const { callees, counts, accuracy } = report.calls;
  const counted = indicesOf(callees, id)
    .map((edge) => counts[edge])
    .filter((count) => count > 0);
  const calls = formatCountOf(
    counted.reduce((sum, count) => sum + count, 0),
    "call",
  );
  const parts = [
    counted.length > 0 && `${calls} from ${formatCountOf(counted.length, "caller")}, ${accuracy}`,
    accuracy === "absent" && "calls were not counted; --profile=count counts them",
    weight.byStack !== "absent" && weight.name !== "calls" && `${weight.title} ${weight.byStack}`,
    isFiltered && "without the filters",
    report.baseCosts && "in the new run",
  ];
  return parts.filter(Boolean).join("; ");
}

/**
 * @param {Session} session
 * @param {() => void} onClose
 */
export function callPanel(session, onClose) {
  const made = element("section", {
    class: "card call-panel",
    "aria-label": "Callers and callees",
    tabindex: "-1",
  });
  onKeys(made, { Escape: onClose });

  function update() {
    const id = session.choices.selected;
    made.hidden = id === undefined;
    if (id === undefined) return;
    const actions = functionActions(session, id).map(({ text, title, run }) =>
      button({ class: "control", title }, run, text),
    );
    const close = button({ class: "control", "aria-label": "Close" }, onClose, "×");
    const heading = element("h2", {}, functionName(session, id, { brief: true }));
    fill(made, [
      element(
        "div",
        { class: "toolbar" },
        heading,
        element("span", { class: "push-right buttons" }, ...actions, close),
      ),
      element(
        "div",
        { class: "neighbours" },
        neighbourList(session, id, "callers"),
        neighbourList(session, id, "callees"),
      ),
      element(
        "div",
        { class: "status", id: "call-summary" },
        muted(capitalized(callSummary(session, id))),
      ),
    ]);
  }

  return { element: made, update };
}
