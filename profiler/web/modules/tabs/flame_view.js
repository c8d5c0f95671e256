// The first tab: the flame graph, and under it the functions and lines to look at first.

import { accuracyText, changeText, cutText } from "../parts/accuracy.js";
import { button, card, cardBody, element, fill, muted, table, tableRow } from "../parts/dom.js";
import { FlameGraph } from "../parts/flame_graph.js";
import {
  functionName,
  noStacksText,
  placeLink,
  shapeSwitches,
  shareBar,
  swatch,
} from "../parts/widgets.js";

/** @import { Session, View } from "../data/session.js" */

const SHORT_LIST = 6;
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
    card(
      "Top functions",
      `by their own ${session.weight.title}; ${accuracyText(session, "byFunction")}`,
      cardBody("", table(columns, rows)),
    )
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
      changeText(session, before[id], self[id], session.formatChange(self[id] - before[id])),
      changeText(session, before[id], self[id]),
      functionName(session, id, { brief: true }),
    ]),
  );
  return (
    rows.length > 0 &&
    card(
      "Largest changes",
      `in own ${session.weight.title}${session.weight.sample > 0 ? "; ~ is within the margin of sampling" : ""}`,
      cardBody("", table(columns, rows)),
    )
  );
}

/**
 * The costliest lines of one function, or of all if that has none.
 * @param {Session} session
 * @param {number | undefined} id
 */
function topLinesCard(session, id) {
  const { files, functions } = session.report;
  const { weight } = session.choices;
  const all = files.flatMap(({ measured }, file) => measured.map((entry) => ({ file, ...entry })));
  const own = all.filter((entry) => entry.function === id && entry.costs[weight] > 0);
  const columns = [
    { title: "" },
    { title: "" },
    { title: "", style: "left" },
    { title: "", style: "wide code" },
  ];
  const rows = costliest(own.length > 0 ? own : all, ({ costs }) => costs[weight]).map(
    ({ file, line, costs }) =>
      tableRow(columns, [
        shareBar(costs[weight] / session.wholeCosts.whole),
        session.format(costs[weight]),
        placeLink(session, { file, line }),
        files[file].text[line - 1]?.trim(),
      ]),
  );
  const scope =
    id !== undefined && own.length > 0 ? `in ${functions.names[id]}` : "in the whole program";
  const remark = [
    scope,
    session.weight.unit === "nanoseconds" ? "sampled" : session.weight.byFunction,
    session.isFiltered && "without the filters",
    session.baseCosts && "in the new run",
  ]
    .filter(Boolean)
    .join("; ");
  return rows.length > 0 && card("Top lines", remark, cardBody("", table(columns, rows)));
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
  const accuracy = element("span", { class: "muted", id: "accuracy" });
  const status = element("div", {
    class: "status clipped",
    "aria-live": "polite",
    id: "selection",
  });
  const cut = element("p", { class: "muted", id: "cut" });
  const callsPlace = element("div", { class: "contents" });
  const [functions, lines] = [0, 1].map(() => element("div", { class: "contents" }));
  const graph = new FlameGraph(session, session.shape.root, (isZoom) => {
    const { zoomed, selected, root } = graph;
    session.choose(
      { zoom: zoomed.stack, selected: selected === root ? undefined : selected.id },
      isZoom,
    );
  });
  const reset = button({ class: "control" }, () => graph.zoom(graph.root), "Reset zoom");
  const toolbar = element(
    "div",
    { class: "toolbar" },
    ...switches.elements,
    reset,
    matched,
    accuracy,
    legend,
  );
  const graphCard = element(
    "section",
    { class: "card filling flame-card" },
    toolbar,
    ...graph.elements,
    status,
    cut,
  );

  function update() {
    const { root } = session.shape;
    const { selected, zoom } = session.choices;
    const { baseCosts } = session;
    switches.update();
    fill(legend, legendEntries(session));
    const found =
      session.matches && session.formatWithShare(session.matchedShape.root.total, root.total);
    fill(matched, found ? [muted("Matched "), found] : []);
    cut.textContent = cutText(session);
    cut.hidden = !cut.textContent;
    accuracy.textContent =
      root.width > 0 ? accuracyText(session, "byStack") + (cut.hidden ? "" : ", but cut") : "";
    fill(functions, [
      selected === undefined &&
        (baseCosts ? topChangesCard(session, baseCosts.self) : topFunctionsCard(session)),
    ]);
    fill(lines, [topLinesCard(session, selected)]);
    // The graph is given what height the lists leave, so it comes after them.
    graph.show(root, zoom);
    reset.disabled = graph.zoomed === root;
    const hint = graph.selected === root && muted("Click a frame to zoom; right-click for more.");
    fill(status, root.width > 0 ? [...graph.describe(), hint] : [noStacksText(session)]);
  }

  const lists = element("div", { class: "card-row" }, functions, callsPlace, lines);
  return { elements: [graphCard, lists], update, hits: () => graph.hits(), callsPlace };
}
