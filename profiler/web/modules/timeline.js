// Draws tracks of spans against time, with panning and zooming.

import { element, onKeys } from "./dom.js";
import { ROW_HEIGHT, ScrollCanvas } from "./scroll_canvas.js";
import { formatDuration } from "./units.js";
import { functionName, Tooltip } from "./widgets.js";

/** @import { Track } from "./report_types.js" */
/** @import { Session } from "./session.js" */

const AXIS_HEIGHT = 24;
const TRACK_HEADING = 26;
const TICK_SPACING = 110;
const SHORTEST_RANGE = 100;

/** @typedef {{track: Track, y: number, spans: number[]}} Lane One depth of one track. */

export class Timeline {
  #session;
  #tooltip = new Tooltip();
  #surface = new ScrollCanvas(
    "Timeline. Plus and minus zoom, left and right pan, and Escape shows everything.",
    (top, bottom) => this.#draw(top, bottom),
  );
  /** @type {Lane[]} */
  #lanes = [];
  /** @type {{name: string, y: number}[]} */
  #headings = [];
  #whole = { start: Infinity, end: -Infinity };
  #start = 0;
  #length = 1;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.elements = [this.#surface.element, this.#tooltip.element];
    let y = AXIS_HEIGHT;
    for (const track of session.report.timeline.tracks) {
      this.#headings.push({ name: track.name, y });
      y = this.#addLanes(track, y + TRACK_HEADING) + 6;
    }
    this.#surface.setHeight(y);
    this.#listen();
    this.showAll();
  }

  redraw() {
    this.#surface.redraw();
  }

  showAll() {
    this.#showRange(this.#whole.start, Infinity);
  }

  /**
   * @param {number} factor Below 1 zooms in.
   * @param {number} [anchor] The point that stays put, from 0 at the left to 1 at the right.
   */
  zoom(factor, anchor = 0.5) {
    const length = Math.max(this.#length * factor, SHORTEST_RANGE);
    this.#showRange(this.#start + (this.#length - length) * anchor, length);
  }

  /** @param {number} pixels */
  #pan(pixels) {
    this.#showRange(this.#start + (pixels * this.#length) / this.#surface.width, this.#length);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  #showRange(start, length) {
    this.#length = Math.max(Math.min(length, this.#whole.end - this.#whole.start), SHORTEST_RANGE);
    this.#start = Math.max(this.#whole.start, Math.min(start, this.#whole.end - this.#length));
    this.redraw();
  }

  /**
   * Returns where the track ends.
   * @param {Track} track
   * @param {number} top
   */
  #addLanes(track, top) {
    /** @type {Lane[]} */
    const lanes = [];
    track.depths.forEach((depth, span) => {
      while (lanes.length <= depth)
        lanes.push({ track, y: top + lanes.length * ROW_HEIGHT, spans: [] });
      lanes[depth].spans.push(span);
      this.#whole.start = Math.min(this.#whole.start, track.starts[span]);
      this.#whole.end = Math.max(this.#whole.end, track.starts[span] + track.durations[span]);
    });
    this.#lanes.push(...lanes);
    return top + lanes.length * ROW_HEIGHT;
  }

  /** @param {number} time */
  #xOf(time) {
    return ((time - this.#start) / this.#length) * this.#surface.width;
  }

  /**
   * The position in a lane of the first span that ends after `x`.
   * @param {Lane} lane
   * @param {number} x
   */
  #firstAfter({ track, spans }, x) {
    let low = 0;
    for (let high = spans.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.#xOf(track.starts[spans[middle]] + track.durations[spans[middle]]) > x)
        high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  #draw(top, bottom) {
    const { context, width } = this.#surface;
    const { palette } = this.#session;
    const ticks = this.#ticks();
    context.fillStyle = palette.raised;
    for (const { x } of ticks) context.fillRect(x, top, 1, bottom - top);
    context.font = `600 ${palette.font}`;
    for (const { name, y } of this.#headings) {
      context.fillStyle = palette.border;
      context.fillRect(0, y, width, 1);
      context.fillStyle = palette.text;
      context.fillText(name, 2, y + TRACK_HEADING / 2 + 1);
    }
    context.font = palette.font;
    for (const lane of this.#lanes)
      if (lane.y + ROW_HEIGHT > top && lane.y < bottom) this.#drawLane(lane);
    context.fillStyle = palette.surface;
    context.fillRect(0, top, width, AXIS_HEIGHT);
    context.fillStyle = palette.muted;
    for (const { x, text } of ticks) {
      context.fillRect(x, top + 4, 1, AXIS_HEIGHT - 8);
      context.fillText(text, x + 5, top + AXIS_HEIGHT / 2);
    }
  }

  /** Round times, with as many decimals as tell them apart. */
  #ticks() {
    const least = (this.#length * TICK_SPACING) / this.#surface.width;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const end = this.#start + this.#length;
    const [size, unit] = end >= 2e9 ? [1e9, "s"] : end >= 2e6 ? [1e6, "ms"] : [1e3, "µs"];
    const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
    const ticks = [];
    for (let i = Math.ceil(this.#start / step); i * step < end && ticks.length < 100; i++) {
      ticks.push({
        x: Math.round(this.#xOf(i * step)),
        text: `${((i * step) / size).toFixed(decimals)} ${unit}`,
      });
    }
    return ticks;
  }

  /** @param {Lane} lane */
  #drawLane(lane) {
    const { track, spans, y } = lane;
    const { palette, matches, report } = this.#session;
    for (let i = this.#firstAfter(lane, 0); i < spans.length;) {
      const span = spans[i];
      const subject = track.subjects[span];
      const x = Math.max(this.#xOf(track.starts[span]), 0);
      if (x > this.#surface.width) break;
      const right = Math.min(
        this.#xOf(track.starts[span] + track.durations[span]),
        this.#surface.width + 4,
      );
      const box = { x, y, width: Math.max(right - x, 1) };
      const name = (track.names ?? report.functions.names)[subject];
      const colour = track.names ? palette.frame(track.kind, name) : this.#session.colour(subject);
      const unmatched = matches && !track.names && !matches[subject];
      this.#surface.fillBox(box, unmatched ? palette.border : colour);
      this.#surface.labelBox(
        box,
        unmatched ? palette.muted : palette.ink,
        name,
        box.width > 60 ? formatDuration(track.durations[span]) : "",
      );
      // Many spans may share a pixel, and one of them is enough.
      i = Math.max(i + 1, this.#firstAfter(lane, x + box.width));
    }
  }

  /** @param {MouseEvent} event */
  #spanAt(event) {
    const { x, y } = this.#surface.pointAt(event);
    const lane = this.#lanes.find((candidate) => y >= candidate.y && y < candidate.y + ROW_HEIGHT);
    const span = lane?.spans[this.#firstAfter(lane, x - 1)];
    if (!lane || span === undefined || this.#xOf(lane.track.starts[span]) > x + 1) return undefined;
    const { starts, durations, subjects, names } = lane.track;
    return { start: starts[span], duration: durations[span], subject: subjects[span], names };
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    if (event.buttons === 1) this.#pan(-event.movementX);
    const span = event.buttons === 0 && this.#spanAt(event);
    if (!span) {
      this.#tooltip.hide();
      return;
    }
    const heading = span.names
      ? element("b", {}, span.names[span.subject])
      : functionName(this.#session, span.subject);
    this.#tooltip.show(event, heading, [
      ["Duration", formatDuration(span.duration)],
      ["Start", formatDuration(span.start)],
    ]);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    if (zooms)
      this.zoom(2 ** (event.deltaY / 150), this.#surface.pointAt(event).x / this.#surface.width);
    else this.#pan(event.deltaX);
  }

  #listen() {
    const { canvas } = this.#surface;
    canvas.style.cursor = "grab";
    canvas.addEventListener("mousemove", (event) => this.#hover(event));
    canvas.addEventListener("mouseleave", () => this.#tooltip.hide());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("dblclick", (event) => {
      const span = this.#spanAt(event);
      if (span) this.#showRange(span.start - 0.05 * span.duration, 1.1 * span.duration);
    });
    onKeys(canvas, {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      ArrowLeft: () => this.#pan(-TICK_SPACING),
      ArrowRight: () => this.#pan(TICK_SPACING),
      Escape: () => this.showAll(),
    });
  }
}
