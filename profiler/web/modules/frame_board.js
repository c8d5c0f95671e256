// Frame times, the flame graph of a chosen frame or range, and a plot for each metric. The report's
// Frames tab and the live page are both this, with different sources.

import { element, fill, muted } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { formatMoment, lineColour, Plot } from "./plot.js";
import { callersFirst } from "./stacks.js";
import { formatBytes, formatDuration } from "./units.js";
import { functionName, swatch } from "./widgets.js";

/** @import { PlotEvents, Range, Row } from "./plot.js" */
/** @import { Column, Frames } from "./report_types.js" */
/** @import { Session } from "./session.js" */

/** @typedef {{range: Range, point?: number, worker?: string, title: string}} Choice */
/** @typedef {{parents: number[], functions: number[], self: number[]}} CostTree */

/** @type {CostTree} */
const NO_STACKS = { parents: [0], functions: [1], self: [0] };
const compactNumber = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 4,
});

/** @param {Column} column */
function readingFormat({ unit }) {
  if (unit === "bytes") return formatBytes;
  /** @param {number} value */
  return (value) =>
    value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(2) : compactNumber.format(value);
}

/**
 * @param {Frames} frames
 * @param {number[]} times By point, as are the values.
 * @param {(number | null)[]} values
 * @returns {Row[]}
 */
function rowsByWorker({ workers, workerNames }, times, values) {
  const rows = times.map((time, i) => [
    time,
    ...workerNames.map((_, worker) => (worker === workers[i] ? (values[i] ?? NaN) : null)),
  ]);
  return rows.sort((a, b) => Number(a[0]) - Number(b[0]));
}

/**
 * @param {Frames} frames
 * @param {number} point
 * @returns {Choice}
 */
function choiceOfFrame({ starts, durations, indices, marked, workers, workerNames }, point) {
  const worker = workerNames[workers[point]];
  const name = `${marked[point] ? "Frame" : "Slice"} ${indices[point]}`;
  const owner = workerNames.length > 1 ? ` of ${worker}` : "";
  const title = `${name}${owner}: ${formatDuration(durations[point])} at ${formatMoment(starts[point])}`;
  return { range: [starts[point], starts[point] + durations[point]], point, worker, title };
}

/**
 * @param {Range} range
 * @returns {Choice}
 */
export function choiceOfRange(range) {
  return { range, title: `${formatMoment(range[0])} to ${formatMoment(range[1])}` };
}

export class FrameBoard {
  #session;
  /** @type {PlotEvents} */
  #events;
  /** @type {Frames | undefined} */
  #frames;
  /** @type {Map<string, Plot>} */
  #plots = new Map();
  #grid = element("div", { class: "plot-grid" });
  #legend = element("span", { class: "legend" });
  #title = element("h2", { id: "chosen" });
  #status = element("div", { class: "status clipped" });
  #remark = "";
  #times;
  #graph;

  /**
   * @param {Session} session
   * @param {{zoom: PlotEvents["zoom"], choose: (choice: Choice) => void}} events
   * @param {HTMLElement[]} stackControls
   */
  constructor(session, { zoom, choose }, stackControls) {
    this.#session = session;
    /** @type {(point: number | undefined) => void} */
    const open = (point) => {
      if (this.#frames && point !== undefined) choose(choiceOfFrame(this.#frames, point));
    };
    this.#events = { zoom, pick: (time, line) => open(this.#nearest(time, line)) };
    const remark = "click a frame to open it, drag to zoom, double-click to zoom out";
    this.#times = new Plot("Frame time", formatDuration, this.#events, {
      remark,
      fromZero: true,
      steps: true,
    });
    this.#times.toolbar.lastChild?.before(this.#legend);
    this.#graph = new FlameGraph(session, this.#rootOf(NO_STACKS), () => this.#describe());
    const slowest = element(
      "button",
      { type: "button", class: "control push-right" },
      "Slowest frame",
    );
    slowest.addEventListener("click", () => open(this.#slowest()));
    const toolbar = element("div", { class: "toolbar" }, this.#title, slowest, ...stackControls);
    this.stackCard = element(
      "section",
      { class: "card frame-stacks" },
      toolbar,
      ...this.#graph.elements,
      this.#status,
    );
    this.elements = [this.#times.element, this.stackCard, this.#grid];
    /** @type {Range} */
    this.range = [0, 0];
  }

  /**
   * @param {Frames} frames
   * @param {Range} range
   * @param {Range | undefined} selected
   */
  showPlots(frames, range, selected) {
    this.#frames = frames;
    this.range = range;
    const names = frames.workerNames.length > 1 ? frames.workerNames.slice(0, 8) : [];
    fill(
      this.#legend,
      names.map((name, line) => element("span", {}, swatch(lineColour(line)), name)),
    );
    this.#times.show(rowsByWorker(frames, frames.starts, frames.durations), range, selected);
    const wanted = this.#smallPlots(frames);
    for (const [key, plot] of this.#plots) {
      if (wanted.some((entry) => entry.key === key)) continue;
      plot.remove();
      this.#plots.delete(key);
    }
    // A plot takes its size when it is drawn, so all are placed first.
    const plots = wanted.map(({ key, make }, order) => {
      const plot = this.#plots.get(key) ?? make();
      this.#plots.set(key, plot);
      plot.element.style.order = String(order);
      if (!plot.element.isConnected) this.#grid.append(plot.element);
      return plot;
    });
    plots.forEach((plot, i) => plot.show(wanted[i].rows, range, selected));
  }

  /**
   * @param {string} title
   * @param {CostTree} tree
   * @param {string} remark
   */
  showStacks(title, tree, remark) {
    this.#title.textContent = title;
    this.#remark = remark;
    this.#graph.show(this.#rootOf(tree));
    this.#describe();
  }

  /** @param {Frames} frames */
  #smallPlots(frames) {
    // A value is that of its frame's last moment.
    const ends = frames.starts.map((start, i) => start + Math.max(frames.durations[i] - 1, 0));
    const ofColumns = frames.columns.map((column) => ({
      key: JSON.stringify([column.name, column.unit, column.isSystem]),
      isSystem: column.isSystem,
      rows: rowsByWorker(frames, ends, column.values),
      make: () =>
        new Plot(column.name, readingFormat(column), this.#events, {
          remark: column.isSystem ? "" : column.unit,
          fromZero: column.isSystem,
          binary: column.unit === "bytes",
        }),
    }));
    const { starts, durations } = frames.pauses;
    const pauses = {
      key: "pauses",
      rows: starts.map((start, i) => [start, durations[i]]),
      make: () =>
        new Plot("GC pauses", formatDuration, this.#events, { fromZero: true, dots: true }),
    };
    return [
      ...ofColumns.filter(({ isSystem }) => !isSystem),
      ...(starts.length > 0 ? [pauses] : []),
      ...ofColumns.filter(({ isSystem }) => isSystem),
    ];
  }

  /** @param {CostTree} tree */
  #rootOf(tree) {
    return callersFirst({ ...tree, baseSelf: tree.self.map(() => 0) });
  }

  #describe() {
    const { selected, root } = this.#graph;
    const facts = this.#graph
      .facts(selected)
      .map(([term, value]) => element("span", {}, muted(`${term} `), value));
    const known = [functionName(this.#session, selected.id), ...facts];
    fill(this.#status, [
      ...(root.width > 0 ? known : ["No stack was sampled."]),
      muted(this.#remark),
    ]);
  }

  /**
   * The last frame of a worker that starts by `time`, or else its first.
   * @param {number} time
   * @param {number} worker
   */
  #nearest(time, worker) {
    if (!this.#frames) return undefined;
    const { starts, workers } = this.#frames;
    const own = [...starts.keys()].filter((point) => workers[point] === worker);
    return own.filter((point) => starts[point] <= time).at(-1) ?? own.at(0);
  }

  #slowest() {
    if (!this.#frames) return undefined;
    const { starts, durations } = this.#frames;
    const [from, to] = this.range;
    const shown = [...starts.keys()].filter(
      (i) => starts[i] + durations[i] >= from && starts[i] <= to,
    );
    return shown.sort((a, b) => durations[b] - durations[a]).at(0);
  }
}
