// A heap snapshot: its holders, its classes and its retained sizes as a graph. Choosing any of them
// shows the paths that keep it alive, and its line.

import { button, card, cardBody, element, fill, muted, table, tableRow } from "../parts/dom.js";
import { FlameGraph } from "../parts/flame_graph.js";
import { Session } from "../data/session.js";
import { formatBytes, formatCount } from "../data/units.js";
import { placeLink, shareBar } from "../parts/widgets.js";

/** @import { Child } from "../parts/dom.js" */
/** @import { Heap, HeapRow, Place, Report } from "../data/report_types.js" */
/** @import { View } from "../data/session.js" */

/**
 * The flame graph draws a report's tree, so each group stands in for a function.
 * @param {Report} report
 * @param {Heap} heap
 * @returns {Report}
 */
function groupsAsReport(report, { groups, bytes }) {
  const nodes = groups.map(({ retained }) => retained);
  for (const { parent, retained } of groups.slice(1)) nodes[parent] -= retained;
  const none = groups.map(() => -1);
  return {
    ...report,
    weights: [{ ...report.weights[0], unit: "bytes" }],
    functions: {
      names: groups.map(({ name }) => name),
      places: groups.map(({ count }) => (count > 1 ? `× ${formatCount(count)}` : "")),
      kinds: groups.map(({ name, type }, id) =>
        id === 0 ? "synthetic" : name === type ? "builtin" : "foreign",
      ),
      files: none,
      firstLines: none,
    },
    calls: { ...report.calls, callers: [] },
    tree: { parents: groups.map(({ parent }) => parent), functions: [...groups.keys()] },
    costs: [{ whole: bytes, nodes, self: nodes, total: nodes }],
    baseCosts: undefined,
  };
}

/**
 * @param {Session} session
 * @param {HeapRow} row
 */
function detailsOf(session, { type, count, retained, paths, place, holds, lines = [] }) {
  /** @type {(...parts: Child[]) => HTMLElement} */
  const line = (...parts) => element("div", {}, ...parts);
  /** @param {string | undefined} text */
  const code = (text) => element("span", { class: "tone-code" }, text);
  /** @param {Place} at */
  const source = (at) => [
    placeLink(session, at),
    code(session.report.files[at.file].text[at.line - 1]?.trim()),
  ];
  const isOne = holds !== undefined || count === 1;
  /** @type {[string, HTMLElement[]][]} */
  const facts = [
    ["Retains", [line(formatBytes(retained))]],
    ["Class", paths.length > 0 ? [line(type)] : []],
    [
      isOne ? "Kept by" : "The largest is kept by",
      paths.map(({ text, root }) => line(code(text), muted(root))),
    ],
    ["Source", place ? [line(...source(place))] : []],
    ["Allocated at", lines.map((at) => line(muted(formatBytes(at.bytes)), ...source(at)))],
    [
      "Holds",
      (holds ?? []).map((share) =>
        line(`${formatCount(share.count)} × ${share.name} `, muted(formatBytes(share.bytes))),
      ),
    ],
  ];
  return facts
    .filter(([, values]) => values.length > 0)
    .flatMap(([term, values]) => [element("dt", {}, term), element("dd", {}, ...values)]);
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function heapView(session) {
  const heap = /** @type {Heap} */ (session.report.heap);
  const title = element("h2", { class: "clipped" });
  const details = element("dl", { class: "heap-details" });
  const holders = cardBody("heap-rows");
  const classes = cardBody("heap-rows");
  const drawn = new Session(groupsAsReport(session.report, heap), () => {});
  const graph = new FlameGraph(drawn, drawn.shape.root, showGraphsChoice);
  const reset = button({ class: "control push-right" }, () => graph.zoom(graph.root), "Reset zoom");
  /** @type {Map<HeapRow, HTMLElement>} */
  const buttons = new Map();
  /** @type {HeapRow} */
  let chosen = heap.holders[0] ?? heap.groups[0];

  /** @param {HeapRow} row */
  function choose(row) {
    chosen = row;
    fill(title, [row.name]);
    fill(details, detailsOf(session, row));
    for (const [each, made] of buttons) made.ariaPressed = String(each === row);
  }

  function showGraphsChoice() {
    reset.disabled = graph.zoomed === graph.root;
    choose(graph.selected === graph.root ? chosen : heap.groups[graph.selected.id]);
  }

  /**
   * @template {HeapRow} Row
   * @param {Row[]} rows
   * @param {string[]} titles Of the columns before the objects and the name.
   * @param {(row: Row) => number[]} sizesOf
   */
  function rowTable(rows, titles, sizesOf) {
    const columns = [
      ...["Share", ...titles, "Objects"].map((heading) => ({ title: heading })),
      { title: "Name", style: "wide" },
    ];
    const made = rows
      .filter(({ name }) => session.finds(name))
      .map((row) => {
        const name = button({ title: row.name }, () => choose(row), row.name);
        buttons.set(row, name);
        const sizes = sizesOf(row);
        const cells = [...sizes.map(formatBytes), formatCount(row.count), name];
        const line = tableRow(columns, [shareBar(sizes[0] / heap.bytes), ...cells]);
        line.addEventListener("click", () => choose(row));
        return line;
      });
    return table(columns, made);
  }

  function update() {
    const { dark, query } = session.choices;
    drawn.choose({ dark, query });
    fill(holders, [rowTable(heap.holders, ["Retained"], ({ retained }) => [retained])]);
    fill(classes, [rowTable(heap.classes, ["Own", "Retained"], (row) => [row.own, row.retained])]);
    graph.show(drawn.shape.root);
    reset.disabled = graph.zoomed === graph.root;
    choose(chosen);
  }

  const size = `${formatBytes(heap.bytes)} in ${formatCount(heap.count)} objects`;
  const graphCard = card(
    "Retained size",
    "each box is under what keeps it alive",
    ...graph.elements,
  );
  graphCard.classList.add("heap-graph");
  graphCard.firstElementChild?.append(reset);
  const isCut = heap.allClasses > heap.classes.length;
  const cut = isCut ? `the largest ${heap.classes.length} of ${formatCount(heap.allClasses)}` : "";
  const detailsCard = element(
    "section",
    { class: "card", id: "holder", "aria-live": "polite" },
    element("div", { class: "toolbar" }, title),
    cardBody("", details),
  );
  const remark = heap.estimated ? `${size}; sizes are estimates` : size;
  return {
    elements: [
      element("div", { class: "heap-layout" }, card("Holders", remark, holders), detailsCard),
      graphCard,
      card("Classes", cut, classes),
    ],
    update,
  };
}
