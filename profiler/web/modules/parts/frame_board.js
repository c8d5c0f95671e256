// Frame times, the flame graph of a chosen frame or range, the slowest frames, and a plot for each
// metric. The report's Frames tab and the live page are both this, with different sources.

import { button, element, fill, onShortcut, picker, setOptions } from "./dom.js";
import { FrameList } from "./frame_list.js";
import { frameMarks, frameTimeRows, laneName } from "./frame_points.js";
import { MetricPlots } from "./metric_plots.js";
import { lineColour, Plot } from "./plot.js";
import { StackCard } from "./stack_card.js";
import { formatDuration } from "../data/units.js";
import { swatch } from "./widgets.js";

/** @import { Clock } from "../data/clock.js" */
/** @import { PlotEvents } from "./plot.js" */
/** @import { FrameMark, Frames, Range } from "../data/report_types.js" */
/** @import { Session } from "../data/session.js" */

/**
 * @typedef {object} BoardEvents
 * @property {PlotEvents["zoom"]} zoom
 * @property {(frame: FrameMark) => void} open
 * @property {(direction: number) => void} step To the frame before or after the open one.
 * @property {(lane: number | undefined) => void} pickLane
 */

/**
 * @typedef {object} BoardContents
 * @property {Frames} frames
 * @property {Clock} clock
 * @property {Range} range
 * @property {Range} [selected]
 * @property {number} [lane] The only one to show.
 */

const NAMED_LANES = 8;

/**
 * @param {FrameMark} frame
 * @param {string | false} worker
 * @param {Clock} clock
 */
export function frameTitle({ marked, index, duration, start }, worker, clock) {
  const name = `${marked ? "Frame" : "Slice"} ${index}${worker ? ` of ${worker}` : ""}`;
  return `${name}: ${formatDuration(duration)} at ${clock.moment(start)}`;
}

export class FrameBoard {
  /** @type {BoardContents | undefined} */
  #contents;
  /** @type {number[]} The lane of each line. */
  #lanes = [];
  /** @type {Map<string, string>} Lanes are numbered afresh each time, so colours go by name. */
  #colours = new Map();
  #legend = element("span", { class: "legend clipped" });
  #events;
  #worker;
  #times;
  #list;
  #metrics;

  /**
   * @param {Session} session
   * @param {BoardEvents} events
   * @param {HTMLElement[]} stackControls
   */
  constructor(session, events, stackControls) {
    this.#events = events;
    /** @type {PlotEvents} */
    const plotEvents = { zoom: events.zoom, pick: (time, line) => this.#pick(time, line) };
    const remark = "click a frame to open it, drag to zoom, double-click to zoom out";
    this.#times = new Plot("Frame time", formatDuration, plotEvents, {
      remark,
      fromZero: true,
      steps: true,
    });
    this.#worker = picker("Worker", (name) => {
      const lane = this.#contents?.frames.lanes.map(laneName).indexOf(name) ?? -1;
      events.pickLane(lane < 0 ? undefined : lane);
    });
    this.#times.toolbar.lastChild?.before(this.#worker, this.#legend);
    /** @type {(key: string, name: string, direction: number) => HTMLElement} */
    const stepper = (key, name, direction) => {
      const made = button(
        { class: "control", title: `${name} frame: the ${key} key` },
        () => events.step(direction),
        name,
      );
      onShortcut(key, () => made.offsetParent && made.click());
      return made;
    };
    const slowest = button({ class: "control" }, () => this.openSlowest(), "Slowest frame");
    const controls = [
      stepper("p", "Previous", -1),
      stepper("n", "Next", 1),
      slowest,
      ...stackControls,
    ];
    this.stacks = new StackCard(session, "chosen", controls);
    this.#list = new FrameList(events.open);
    this.lists = element("div", { class: "card-row" }, this.#list.element);
    this.#metrics = new MetricPlots(plotEvents);
    this.elements = [
      this.#times.element,
      this.stacks.element,
      this.lists,
      ...this.#metrics.elements,
    ];
  }

  /** @param {BoardContents} contents */
  show(contents) {
    const { frames, clock, range, selected, lane } = (this.#contents = contents);
    const names = frames.lanes.map(laneName);
    const sorted = [...names].sort();
    for (const name of sorted) {
      if (!this.#colours.has(name)) this.#colours.set(name, lineColour(this.#colours.size));
    }
    this.#lanes = lane === undefined ? sorted.map((name) => names.indexOf(name)) : [lane];
    const lines = this.#lanes.map((each) => ({
      name: names.length > 1 ? names[each] : "",
      colour: this.#colours.get(names[each]) ?? "",
    }));
    this.#worker.hidden = this.#legend.hidden = names.length < 2;
    const options = sorted.map((name) => /** @type {[string, string]} */ ([name, name]));
    setOptions(this.#worker, [["", "All workers"], ...options], names[lane ?? -1] ?? "");
    fill(
      this.#legend,
      lines
        .slice(0, NAMED_LANES)
        .map(({ name, colour }) => element("span", {}, swatch(colour), name)),
    );
    const view = { lines, range, selected, clock, restarts: frames.restarts };
    this.#times.show(frameTimeRows(frames, this.#lanes), view);
    this.#list.show(frames, clock, (frame) => this.#isShown(frame));
    this.#metrics.show(frames, this.#lanes, view);
  }

  openSlowest() {
    const marks = this.#contents ? frameMarks(this.#contents.frames) : [];
    const [slowest] = marks
      .filter((mark) => this.#isShown(mark))
      .sort((a, b) => b.duration - a.duration);
    if (slowest) this.#events.open(slowest);
  }

  /** @param {FrameMark} frame */
  #isShown({ lane, start, duration }) {
    const [from, to] = this.#contents?.range ?? [0, 0];
    return this.#lanes.includes(lane) && start + duration >= from && start <= to;
  }

  /**
   * Opens the last frame of a line that starts by `time`, or else its first.
   * @param {number} time
   * @param {number} line
   */
  #pick(time, line) {
    const marks = this.#contents ? frameMarks(this.#contents.frames, this.#lanes[line]) : [];
    const mark = marks.filter(({ start }) => start <= time).at(-1) ?? marks.at(0);
    if (mark) this.#events.open(mark);
  }
}
