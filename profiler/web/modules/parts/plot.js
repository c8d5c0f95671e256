// One plot against time, in a card. This is the only module that knows dygraphs.

import { element, fill, muted } from "./dom.js";
import { timeTicks } from "../data/time_ticks.js";

/** @import { Clock } from "../data/clock.js" */
/** @import { Range } from "../data/report_types.js" */

/** @typedef {(number | null)[]} Row A time, then a value for each line: null for none, NaN for a gap. */

/**
 * @typedef {object} PlotEvents
 * @property {(range: Range | undefined) => void} zoom
 * @property {(time: number, line: number) => void} pick
 */

/**
 * @typedef {object} PlotView
 * @property {{name: string, colour: string}[]} lines
 * @property {Range} range
 * @property {Range} [selected]
 * @property {number[]} restarts
 * @property {Clock} clock
 */

/**
 * @typedef {object} Graph
 * @property {(options: object) => void} updateOptions
 * @property {() => void} resize
 * @property {() => void} destroy
 * @property {() => Range} yAxisRange
 * @property {(time: number) => number} toDomXCoord
 * @property {(x: number) => number} toDataXCoord
 * @property {(event: MouseEvent) => [number, number]} eventToDomCoords
 * @property {(x: number, y: number) => {seriesName: string}} findClosestPoint
 */

const LINE_COLOURS = ["#e8762c", "#3584d6", "#3a9e63", "#a566d1", "#d2497a", "#1fa3a8"];
const AXIS_STEPS = 5;
const TIME_LABEL_WIDTH = 76;

/** @param {number} line */
export function lineColour(line) {
  return LINE_COLOURS[line % LINE_COLOURS.length];
}

/**
 * A label in the plot's own format, or with more digits if that would make them all alike.
 * @param {number} value
 * @param {Range} shown The least and the greatest value on the axis.
 * @param {(value: number) => string} format
 */
function axisLabel(value, [least, greatest], format) {
  const step = (greatest - least) / AXIS_STEPS;
  const labels = Array.from({ length: AXIS_STEPS + 1 }, (_, i) => format(least + i * step));
  if (new Set(labels).size > AXIS_STEPS || !(step > 0)) return format(value);
  const maximumFractionDigits = Math.min(Math.max(Math.ceil(-Math.log10(step)), 0), 20);
  return value.toLocaleString("en-US", { maximumFractionDigits });
}

export class Plot {
  #readout = element("span", { class: "readout push-right" });
  #area = element("div", { class: "plot-area" });
  /** @type {Graph | undefined} */
  #graph;
  /** @type {PlotView | undefined} */
  #view;
  /** @type {Row[]} */
  #rows = [];
  #format;
  #events;
  #style;

  /**
   * @param {string} title
   * @param {(value: number) => string} format
   * @param {PlotEvents} events
   * @param {{remark?: string, fromZero?: boolean, dots?: boolean, steps?: boolean, binary?: boolean}} style
   */
  constructor(title, format, events, style) {
    this.#format = format;
    this.#events = events;
    this.#style = style;
    this.toolbar = element(
      "div",
      { class: "toolbar" },
      element("h2", { class: "clipped" }, title, muted(style.remark)),
      this.#readout,
    );
    const attributes = { class: "card plot", "aria-label": title };
    this.element = element("section", attributes, this.toolbar, this.#area);
  }

  /**
   * The plot must be on the page.
   * @param {Row[]} rows
   * @param {PlotView} view
   */
  show(rows, view) {
    this.#rows = rows;
    this.#view = view;
    const { range, lines } = view;
    const file = rows.length > 0 ? rows : [[range[0], null]];
    const options = {
      labels: ["time", ...file[0].slice(1).map((_, line) => String(line))],
      colors: lines.map(({ colour }) => colour),
      dateWindow: range,
    };
    const Dygraph = Reflect.get(globalThis, "Dygraph");
    if (!Dygraph) {
      fill(this.#area, [muted("No plot: Perilune was built without dygraphs.")]);
    } else if (this.#graph) {
      this.#graph.resize();
      this.#graph.updateOptions({ ...options, file });
    } else {
      this.#graph = new Dygraph(this.#area, file, { ...this.#fixedOptions(), ...options });
    }
    this.#readLast();
  }

  remove() {
    this.#graph?.destroy();
    this.element.remove();
  }

  #fixedOptions() {
    const { fromZero = false, dots = false, steps = false, binary = false } = this.#style;
    /** @type {(value: number, granularity: unknown, options: unknown, graph: Graph) => string} */
    const labelOf = (value, _granularity, _options, graph) =>
      binary && !Number.isInteger(value) ? "" : axisLabel(value, graph.yAxisRange(), this.#format);
    const faint = "rgb(128 138 155 / 22%)";
    return {
      legend: "never",
      includeZero: fromZero,
      strokeWidth: dots ? 0 : 1.4,
      drawPoints: dots,
      stepPlot: steps,
      pointSize: 1.6,
      connectSeparatedPoints: true,
      xRangePad: 4,
      yRangePad: 4,
      gridLineColor: "#808a9b",
      gridLineWidth: 0.15,
      axisLineColor: faint,
      axisLabelFontSize: 11,
      axes: {
        x: {
          drawGrid: false,
          axisLabelWidth: TIME_LABEL_WIDTH,
          ticker: this.#timeTicker.bind(this),
        },
        y: {
          axisLabelFormatter: labelOf,
          axisLabelWidth: 76,
          pixelsPerLabel: 20,
          labelsKMG2: binary,
        },
      },
      underlayCallback: this.#shade.bind(this),
      /** @type {(event: Event, time: number, points: unknown, row: number) => void} */
      highlightCallback: (_event, _time, _points, row) => this.#read(this.#rows[row], true),
      unhighlightCallback: () => this.#readLast(),
      clickCallback: this.#pick.bind(this),
      /** @type {(from: number, to: number) => void} */
      zoomCallback: (from, to) => this.#events.zoom([from, to]),
      interactionModel: {
        ...Reflect.get(globalThis, "Dygraph").defaultInteractionModel,
        dblclick: () => this.#events.zoom(undefined),
      },
    };
  }

  /**
   * Marks at round times of the clock that is shown.
   * @param {number} from
   * @param {number} to
   * @param {number} pixels
   */
  #timeTicker(from, to, pixels) {
    const clock = this.#view?.clock;
    const shift = clock?.showsTimeOfDay ? (clock.origin % 100_000) * 1e6 : 0;
    return timeTicks(
      from + shift,
      Math.max(to - from, 1),
      Math.max(pixels / (clock?.showsTimeOfDay ? 1.7 : 1) / TIME_LABEL_WIDTH, 1),
    ).map(({ time }) => ({
      v: time - shift,
      label: clock?.moment(time - shift),
    }));
  }

  /** @param {MouseEvent} event */
  #pick(event) {
    if (!this.#graph) return;
    const [x, y] = this.#graph.eventToDomCoords(event);
    const { seriesName } = this.#graph.findClosestPoint(x, y);
    const line = Number(seriesName);
    // A spike is narrower than a click is accurate, so the tallest point near it wins.
    const [from, to] = [this.#graph.toDataXCoord(x - 4), this.#graph.toDataXCoord(x + 4)];
    const near = this.#rows.filter(([time]) => Number(time) >= from && Number(time) <= to);
    near.sort((a, b) => (b[line + 1] || 0) - (a[line + 1] || 0));
    this.#events.pick(near[0]?.[0] ?? (from + to) / 2, line);
  }

  /**
   * @param {CanvasRenderingContext2D} canvas
   * @param {{y: number, h: number}} area
   * @param {Graph} graph
   */
  #shade(canvas, area, graph) {
    canvas.fillStyle = "#808a9b";
    for (const time of this.#view?.restarts ?? []) {
      const x = graph.toDomXCoord(time);
      for (let y = area.y; y < area.y + area.h; y += 6) canvas.fillRect(x, y, 1, 3);
      canvas.fillText("restart", x + 4, area.y + 10);
    }
    if (!this.#view?.selected) return;
    const [left, right] = this.#view.selected.map((time) => graph.toDomXCoord(time));
    canvas.fillStyle = "rgb(53 132 214 / 22%)";
    canvas.fillRect(left - 1, area.y, right - left + 2, area.h);
  }

  #readLast() {
    const known = this.#rows.filter((row) => row.slice(1).some(Number.isFinite));
    this.#read(known.at(-1), false);
  }

  /**
   * @param {Row | undefined} row
   * @param {boolean} withTime
   */
  #read(row, withTime) {
    const line = row?.slice(1).findIndex(Number.isFinite) ?? -1;
    if (!row || line < 0 || !this.#view) return fill(this.#readout, []);
    const { lines, clock } = this.#view;
    const where = [lines[line].name, withTime && clock.moment(Number(row[0]))].filter(Boolean);
    fill(this.#readout, [
      where.length > 0 && muted(`${where.join("  ")}  `),
      this.#format(Number(row[line + 1])),
    ]);
  }
}
