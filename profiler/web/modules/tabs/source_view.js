// Source text, with each line's figures beside it.

import { button, card, cardBody, element, fill, muted, table, tableRow } from "../parts/dom.js";
import { capitalized, formatAmount, formatCount, formatShare } from "../data/units.js";

/** @import { SourceFile } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */

// A longer file shows only the neighbourhood of its measured lines.
const LONGEST_WHOLE_FILE = 3000;
const CONTEXT_LINES = 6;

/**
 * @param {SourceFile} file
 * @param {number} wanted A line that must be among them.
 */
function linesToShow({ text, measured }, wanted) {
  const lines = new Set(text.length <= LONGEST_WHOLE_FILE ? text.map((_, i) => i + 1) : []);
  for (const line of [wanted, ...measured.map((entry) => entry.line)]) {
    if (line > 0) lines.add(line);
    const last = Math.min(line + CONTEXT_LINES, text.length);
    for (let near = Math.max(line - CONTEXT_LINES, 1); near <= last; near++) lines.add(near);
  }
  return [...lines].sort((a, b) => a - b);
}

/**
 * Several functions may share a line.
 * @param {SourceFile} file
 */
function figuresByLine({ measured }) {
  /** @type {Map<number, {costs: number[], hits?: number}>} */
  const lines = new Map();
  for (const { line, costs, hits } of measured) {
    const other = lines.get(line);
    lines.set(line, {
      costs: costs.map((cost, i) => cost + (other?.costs[i] ?? 0)),
      hits: hits === undefined ? other?.hits : Math.max(hits, other?.hits ?? 0),
    });
  }
  return lines;
}

/**
 * @param {Session} session
 * @param {SourceFile} file
 * @param {number} wanted
 */
function listing(session, file, wanted) {
  const { weights } = session.report;
  const chosen = session.choices.weight;
  const measuredAt = figuresByLine(file);
  const hasHits = file.measured.some(({ hits }) => hits !== undefined);
  const shown = [...weights.keys()].filter(
    (i) =>
      i === chosen ||
      (["time", "alloc_bytes", "live_bytes"].includes(weights[i].name) &&
        file.measured.some(({ costs }) => costs[i] > 0)),
  );
  const hottest = [...measuredAt.values()].reduce(
    (most, { costs }) => Math.max(most, costs[chosen]),
    1,
  );
  const columns = [
    { title: "Share" },
    ...shown.map((i) => ({
      title: capitalized(weights[i].title),
      style: i === chosen ? "" : "muted",
    })),
    ...(hasHits ? [{ title: "Hits", style: "hits" }] : []),
    { title: "Line", style: "line-number" },
    { title: "", style: "code" },
  ];
  const rows = linesToShow(file, wanted).map((line) => {
    const { costs = [], hits } = measuredAt.get(line) ?? {};
    const share = costs[chosen] > 0 && formatShare(costs[chosen] / session.wholeCosts.whole);
    const amounts = shown.map((i) => costs[i] > 0 && formatAmount(weights[i], costs[i]));
    if (hasHits) amounts.push(hits === 0 ? "never" : hits !== undefined && formatCount(hits));
    const row = tableRow(columns, [share, ...amounts, String(line), file.text[line - 1]]);
    if (hits === 0) row.classList.add("never-ran");
    if (share) row.style.setProperty("--warmth", `${4 + (38 * costs[chosen]) / hottest}%`);
    if (session.matches && session.finds(file.text[line - 1] ?? "")) row.classList.add("matching");
    if (line === wanted) Object.assign(row, { ariaCurrent: "true", tabIndex: -1 });
    return row;
  });
  return table(columns, rows, { class: "listing" });
}

/** @param {SourceFile} file */
function remarkOn({ text, measured }) {
  if (text.length === 0) return "the text is missing, or has changed since the run";
  const counted = measured.filter(({ hits }) => hits !== undefined);
  if (counted.length === 0) return "a line's time includes the C functions it calls";
  const ran = counted.filter(({ hits }) => hits !== 0);
  return `${formatCount(ran.length)} of its ${formatCount(counted.length)} lines of code ran`;
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function sourceView(session) {
  const { files } = session.report;
  const list = element("div", { class: "card-body files" });
  const heading = element("h2", { class: "clipped" });
  const body = cardBody();
  let scrolledTo = "";

  /** @param {number} file */
  function open(file) {
    session.choose({ place: { file, line: 0 } });
    /** @type {HTMLElement} */ (list.querySelector("[aria-current=true]")).focus();
  }

  function update() {
    const { weight, place } = session.choices;
    const totals = files.map(({ measured }) =>
      measured.reduce((sum, { costs }) => sum + costs[weight], 0),
    );
    const order = [...files.keys()].sort((a, b) => totals[b] - totals[a]);
    const current = place?.file ?? order[0];
    const entries = order.map((file) => {
      const attributes = {
        class: "file",
        title: files[file].name,
        "aria-current": String(file === current),
      };
      const name = element(
        "span",
        { class: "clipped" },
        files[file].name.replace(/^\/.*\/(?=[^/]*\/)/, "…/"),
      );
      return button(
        attributes,
        () => open(file),
        name,
        muted(formatShare(totals[file] / session.wholeCosts.whole)),
      );
    });
    fill(list, entries);

    const file = files[current];
    const [hottest] = [...file.measured].sort((a, b) => b.costs[weight] - a.costs[weight]);
    fill(heading, [file.name, muted(remarkOn(file))]);
    fill(body, [listing(session, file, place?.line || (hottest?.line ?? 1))]);
    const key = JSON.stringify([place, weight]);
    if (key === scrolledTo && body.scrollTop > 0) return;
    scrolledTo = key;
    const row = /** @type {HTMLElement} */ (body.querySelector("[aria-current]"));
    body.scrollTop = (row?.offsetTop ?? 0) - body.clientHeight / 3;
  }

  function hits() {
    const places = files.flatMap(({ text }, file) =>
      text.flatMap((code, i) => (session.finds(code) ? [{ file, line: i + 1 }] : [])),
    );
    const show = (/** @type {number} */ hit) => session.choose({ place: places[hit] }, false);
    return { count: places.length, show };
  }

  const text = element(
    "section",
    { class: "card" },
    element("div", { class: "toolbar" }, heading),
    body,
  );
  return {
    elements: [element("div", { class: "source-layout" }, card("Files", "", list), text)],
    update,
    hits,
  };
}
