// The first tab: the flame graph, and under it the functions and lines to look at first.

import { button, card, element, fill, muted, table, tableRow } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { matchedCost } from "./stacks.js";
import {
  functionName,
  growthText,
  noStacksText,
  placeLink,
  shapeSwitches,
  shareBar,
  swatch,
} from "./widgets.js";

/** @import { Session, View } from "./session.js" */

const SHORT_LIST = 7;
// The graph gives up height to the lists below it, but not past this.
const LEAST_GRAPH_HEIGHT = 600;
const GRAPH_CARD_TRIM = 96;
const KIND_TITLES = {
  script: "Script",
  builtin: "C",
  native: "Native",
  zone: "Zone",
  collector: "GC",
};

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} costOf
 */
function costliest(items, costOf) {
  const costly = items.filter((item) => costOf(item) > 0);
  return costly.sort((a, b) => costOf(b) - costOf(a)).slice(0, SHORT_LIST);
}

/** @param {Session} session */
function topFunctionsCard(session) {
  const { self, whole } = session.costs;
  const columns = [{ title: "" }, { title: "" }, { title: "", style: "wide" }];
  const rows = costliest([...self.keys()], (id) => self[id]).map((id) =>
    tableRow(columns, [
      shareBar(self[id] / whole),
      session.format(self[id]),
      functionName(session, id, { brief: true }),
    ]),
  );
  return (
    rows.length > 0 &&
    card("Top functions", `by their own ${session.weight.title}`, table(columns, rows))
  );
}

/**
 * @param {Session} session
 * @param {number[]} before Each function's own cost in a diff's base.
 */
function topChangesCard(session, before) {
  const { self } = session.costs;
  const columns = [{ title: "" }, { title: "" }, { title: "", style: "wide" }];
  const rows = costliest([...self.keys()], (id) => Math.abs(self[id] - before[id])).map((id) =>
    tableRow(columns, [
      growthText(before[id], self[id], session.formatChange(self[id] - before[id])),
      growthText(before[id], self[id]),
      functionName(session, id, { brief: true }),
    ]),
  );
  return (
    rows.length > 0 &&
    card("Largest changes", `in own ${session.weight.title}`, table(columns, rows))
  );
}

/**
 * The costliest lines of one function, or of all if that has no source.
 * @param {Session} session
 * @param {number} id
 */
function topLinesCard(session, id) {
  const { files, functions } = session.report;
  const { weight } = session.choices;
  const all = files.flatMap(({ measured }, file) => measured.map((entry) => ({ file, ...entry })));
  const own = all.filter(
    ({ file, line, costs }) =>
      file === functions.files[id] &&
      line >= functions.firstLines[id] &&
      line <= functions.lastLines[id] &&
      costs[weight] > 0,
  );
  const columns = [
    { title: "" },
    { title: "" },
    { title: "", style: "left" },
    { title: "", style: "wide code" },
  ];
  const rows = costliest(own.length > 0 ? own : all, ({ costs }) => costs[weight]).map(
    ({ file, line, costs }) =>
      tableRow(columns, [
        shareBar(costs[weight] / session.costs.whole),
        session.format(costs[weight]),
        placeLink(session, { file, line }),
        files[file].text[line - 1]?.trim(),
      ]),
  );
  const scope = own.length > 0 ? `in ${functions.names[id]}` : "in the whole program";
  return rows.length > 0 && card("Top lines", scope, table(columns, rows));
}

/** @param {Session} session */
function legendEntries({ palette, report, baseCosts }) {
  const kinds = new Set(report.functions.kinds);
  const entries = baseCosts
    ? [
        ["Grew", palette.change(1, 2)],
        ["Shrank", palette.change(2, 1)],
      ]
    : Object.entries(KIND_TITLES)
        .filter(([kind]) => kinds.has("script") && kinds.has(kind))
        .map(([kind, title]) => [title, palette.frame(kind, title)]);
  return entries.map(([title, colour]) => element("span", {}, swatch(colour), title));
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function flameView(session) {
  const switches = shapeSwitches(session);
  const matched = element("span", { role: "status", id: "matched" });
  const legend = element("span", { class: "legend push-right" });
  const status = element("div", {
    class: "status clipped",
    "aria-live": "polite",
    id: "selection",
  });
  const lists = element("div", { class: "card-row" });
  const graph = new FlameGraph(session, session.shape.root, showSelection);
  const reset = button({ class: "control" }, () => graph.zoom(graph.root), "Reset zoom");
  const toolbar = element(
    "div",
    { class: "toolbar" },
    ...switches.elements,
    reset,
    matched,
    legend,
  );
  const graphCard = element(
    "section",
    { class: "card filling flame-card" },
    toolbar,
    ...graph.elements,
    status,
  );
  /** @type {HTMLElement | false} */
  let topFunctions = false;

  function showSelection() {
    const { selected, zoomed, root } = graph;
    reset.disabled = zoomed === root;
    const facts = graph
      .facts(selected)
      .map(([term, value]) => element("span", {}, muted(`${term} `), value));
    const hint = selected === root && muted(`${session.weight.byStack}; click a frame to zoom`);
    fill(
      status,
      root.width > 0
        ? [functionName(session, selected.id), ...facts, hint]
        : [noStacksText(session)],
    );
    fill(lists, [topFunctions, topLinesCard(session, selected.id)]);
    const least = Math.min(graph.height, LEAST_GRAPH_HEIGHT) + GRAPH_CARD_TRIM;
    graphCard.style.setProperty("--least-height", `${least}px`);
  }

  function update() {
    const { stacks, root } = session.shape;
    const { matches } = session;
    switches.update();
    fill(legend, legendEntries(session));
    fill(
      matched,
      matches
        ? [muted("Matched "), session.formatWithShare(matchedCost(stacks, matches), root.total)]
        : [],
    );
    topFunctions = session.baseCosts
      ? topChangesCard(session, session.baseCosts.self)
      : topFunctionsCard(session);
    graph.show(root);
    showSelection();
  }

  return { elements: [graphCard, lists], update };
}
