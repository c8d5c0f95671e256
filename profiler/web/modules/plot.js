// One plot against time, in a card. This is the only module that knows dygraphs.

import { element, fill, muted } from "./dom.js";

/** @typedef {[number, number]} Range In nanoseconds. */
/** @typedef {(number | null)[]} Row A time, then a value for each line: null for none, NaN for a gap. */

/**
 * @typedef {object} PlotEvents
 * @property {(range: Range | undefined) => void} zoom
 * @property {(time: number, line: number) => void} pick
 */

/**
 * @typedef {object} Graph
 * @property {(options: object) => void} updateOptions
 * @property {() => void} resize
 * @property {() => void} destroy
 * @property {() => Range} xAxisRange
 * @property {(time: number) => number} toDomXCoord
 * @property {(x: number) => number} toDataXCoord
 * @property {(event: MouseEvent) => [number, number]} eventToDomCoords
 * @property {(x: number, y: number) => {seriesName: string}} findClosestPoint
 */

const LINE_COLOURS = ["#e8762c", "#3584d6", "#3a9e63", "#a566d1", "#d2497a", "#1fa3a8"];
const SECOND = 1e9;

/** @param {number} line */
export function lineColour(line) {
  return LINE_COLOURS[line % LINE_COLOURS.length];
}

/** @param {number} time */
export function formatMoment(time) {
  return `${Number((time / SECOND).toFixed(3))} s`;
}

export class Plot {
  #readout = element("span", { class: "readout push-right" });
  #area = element("div", { class: "plot-area" });
  /** @type {Graph | undefined} */
  #graph;
  /** @type {Range | undefined} */
  #selected;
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
   * @param {Range} range
   * @param {Range | undefined} selected
   */
  show(rows, range, selected) {
    this.#rows = rows;
    this.#selected = selected;
    const file = rows.length > 0 ? rows : [[range[0], null]];
    const lines = file[0].slice(1).map((_, line) => String(line));
    const options = {
      labels: ["time", ...lines],
      colors: lines.map((_, line) => lineColour(line)),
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
    /** @param {number} value */
    const labelOf = (value) => (binary && !Number.isInteger(value) ? "" : this.#format(value));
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
        x: { axisLabelFormatter: formatMoment, drawGrid: false, pixelsPerLabel: 70 },
        y: {
          axisLabelFormatter: labelOf,
          axisLabelWidth: 62,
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
    if (!this.#selected) return;
    const [left, right] = this.#selected.map((time) => graph.toDomXCoord(time));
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
    const value = row?.slice(1).find(Number.isFinite);
    const time = withTime && row && muted(`${formatMoment(Number(row[0]))}  `);
    fill(this.#readout, typeof value === "number" ? [time, this.#format(value)] : []);
  }
}
