// The sortable table of functions.

import { accuracyText, changeText, cutText } from "../parts/accuracy.js";
import { button, cardBody, element, fill, muted, table, tableRow } from "../parts/dom.js";
import { capitalized, formatAmount, formatCount } from "../data/units.js";
import { functionName, markFound, shareBar } from "../parts/widgets.js";

/** @import { Child } from "../parts/dom.js" */
/** @import { Session, View } from "../data/session.js" */

// Rows are added by the page, as a browser takes seconds to lay out tens of thousands.
const FUNCTION_PAGE = 200;

/**
 * @typedef {object} SortableColumn
 * @property {string} title
 * @property {string} [style]
 * @property {(id: number) => number | string} key
 * @property {(id: number) => Child} cell
 */

/**
 * A column of amounts, with one of their shares or, in a diff, one of their changes.
 * @param {Session} session
 * @param {"self" | "total"} part
 * @returns {SortableColumn[]}
 */
function amountColumns(session, part) {
  const now = session.costs[part];
  const before = session.baseCosts?.[part];
  const title = capitalized(part);
  /** @type {SortableColumn} */
  const amount = { title, key: (id) => now[id], cell: (id) => session.format(now[id]) };
  if (!before) {
    return [
      amount,
      { ...amount, title: `${title} %`, cell: (id) => shareBar(now[id] / session.costs.whole) },
    ];
  }
  /** @param {number} id */
  const change = (id) => now[id] - before[id];
  return [
    amount,
    {
      title: `${title} change`,
      key: change,
      cell: (id) => changeText(session, before[id], now[id], session.formatChange(change(id))),
    },
    {
      title: `${title} %`,
      key: (id) => change(id) / before[id] || 0,
      cell: (id) => changeText(session, before[id], now[id]),
    },
  ];
}

/**
 * @param {Session} session
 * @returns {SortableColumn[]}
 */
function functionColumns(session) {
  const { weights, costs } = session.report;
  const others = weights.flatMap((weight, i) => {
    if (session.isFiltered || weight === session.weight || weight.name === "live_count") return [];
    const { self } = costs[i];
    /** @type {SortableColumn} */
    const column = {
      title: capitalized(weight.title) + (weight.byFunction === "estimated" ? " (est.)" : ""),
      key: (id) => self[id],
      cell: (id) => self[id] > 0 && formatAmount(weight, self[id]),
    };
    return [column];
  });
  return [
    {
      title: "Function",
      style: "wide name-column",
      key: (id) => session.label(id).toLowerCase(),
      cell: (id) => functionName(session, id),
    },
    ...amountColumns(session, "self"),
    ...(session.weight.byStack === "absent" ? [] : amountColumns(session, "total")),
    ...others,
  ];
}

/** @param {Session} session */
function listedFunctions({ report, matches, isFiltered, costs, baseCosts }) {
  const everyCost = isFiltered
    ? [costs, baseCosts ?? costs]
    : [...report.costs, ...(report.baseCosts ?? [])];
  const root = report.tree.functions[0];
  return [...report.functions.names.keys()].filter(
    (id) =>
      (matches?.[id] ?? true) &&
      everyCost.some(({ self, total }) => self[id] > 0 || (total[id] > 0 && id !== root)),
  );
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function functionView(session) {
  const toolbar = element("div", { class: "toolbar" });
  const body = cardBody();
  const order = { title: "Self", descending: true };
  let shown = FUNCTION_PAGE;
  let count = 0;

  /** @param {string} title */
  function sortBy(title) {
    order.descending = order.title === title ? !order.descending : title !== "Function";
    order.title = title;
    update();
    /** @type {HTMLElement} */ (body.querySelector("[aria-sort] button")).focus();
  }

  function showMore() {
    shown *= 4;
    update();
  }

  function update() {
    const columns = functionColumns(session);
    const sorted = columns.find(({ title }) => title === order.title) ?? columns[1];
    const sign = order.descending ? -1 : 1;
    const entries = listedFunctions(session).map((id) => ({ id, key: sorted.key(id) }));
    entries.sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)));
    count = entries.length;

    const heads = columns.map(({ title, style }) => ({
      style,
      title: button({}, () => sortBy(title), title),
    }));
    const rows = entries.slice(0, shown).map(({ id }) =>
      tableRow(
        heads,
        columns.map(({ cell }) => cell(id)),
      ),
    );
    const made = table(heads, rows, { id: "functions" });
    made.rows[0].cells[columns.indexOf(sorted)].ariaSort = order.descending
      ? "descending"
      : "ascending";
    const more =
      entries.length > shown &&
      element("div", { class: "status" }, button({ class: "control" }, showMore, "Show more"));
    fill(body, [made, more]);

    const { title, byFunction, byStack } = session.weight;
    const isAlike = byStack === byFunction || byStack === "absent" || session.isFiltered;
    const remarks = [
      `${formatCount(count)} by ${title}, ${accuracyText(session, "byFunction")}`,
      !isAlike && `totals ${byStack}`,
      session.baseCosts && session.weight.sample > 0 && "~ is within the margin of sampling",
      session.isFiltered && cutText(session),
    ];
    fill(toolbar, [element("h2", {}, "Functions", muted(remarks.filter(Boolean).join("; ")))]);
  }

  /** @param {number} hit */
  function show(hit) {
    while (hit >= shown) showMore();
    markFound(body.querySelectorAll("tbody tr")[hit]);
  }

  const made = element("section", { class: "card filling" }, toolbar, body);
  return { elements: [made], update, hits: () => ({ count, show }) };
}
