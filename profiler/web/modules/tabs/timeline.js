// Draws tracks of spans against time, with panning, zooming and the choice of a range.

import { element, onKeys } from "../parts/dom.js";
import { openFunctionMenu } from "../parts/function_menu.js";
import { ROW_HEIGHT, ScrollCanvas } from "../parts/scroll_canvas.js";
import { formatDuration } from "../data/units.js";
import { timeTicks } from "../data/time_ticks.js";
import { functionName, Tooltip } from "../parts/widgets.js";

/** @import { Range, Track } from "../data/report_types.js" */
/** @import { Hits, Session } from "../data/session.js" */

const AXIS_HEIGHT = 24;
const TRACK_HEADING = 26;
const TICK_SPACING = 110;
const SHORTEST_RANGE = 100;
const SHORTEST_DRAG = 4;
// A wheel sends many events a second, and browsers limit how often the address may change.
const SETTLING_MILLISECONDS = 250;

/** @typedef {{track: Track, y: number, spans: number[]}} Level One depth of one track. */

/**
 * @param {Track} track
 * @param {number} span
 */
function spanLength({ durations, cut }, span) {
  const length = formatDuration(durations[span]);
  return cut.includes(span) ? `at least ${length}; its end is cut off` : length;
}

export class Timeline {
  #session;
  #tooltip = new Tooltip();
  #surface = new ScrollCanvas(
    "Timeline. Plus and minus zoom, left and right pan, Enter chooses what is shown as the range, and Escape shows everything.",
    (top, bottom) => this.#draw(top, bottom),
  );
  /** @type {Level[]} */
  #levels = [];
  /** @type {{name: string, y: number}[]} */
  #headings = [];
  #whole = { start: Infinity, end: -Infinity };
  #start = 0;
  #length = 1;
  /** @type {Range | undefined} In pixels, while the reader drags. */
  #dragged;
  /** @type {Range | undefined} The last that came from the session, or went to it. */
  #window;
  #settling = 0;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.elements = [this.#surface.element, this.#tooltip.element];
    let y = AXIS_HEIGHT;
    for (const track of session.report.timeline.tracks) {
      this.#headings.push({ name: track.name, y });
      y = this.#addLevels(track, y + TRACK_HEADING) + 6;
    }
    this.#surface.setHeight(y);
    this.#listen();
    this.#setRange(this.#whole.start, Infinity);
  }

  update() {
    const { window } = this.#session.choices;
    if (window !== this.#window) {
      this.#window = window;
      this.#setRange(window?.[0] ?? this.#whole.start, window ? window[1] - window[0] : Infinity);
    }
    this.#surface.redraw();
  }

  showAll() {
    this.#showRange(this.#whole.start, Infinity);
  }

  chooseShown() {
    this.#chooseRange([this.#start, this.#start + this.#length]);
  }

  /** @returns {Hits} The longest first. */
  hits() {
    const found = this.#levels.flatMap(({ track, spans, y }) =>
      spans.filter((span) => this.#matches(track, span)).map((span) => ({ track, span, y })),
    );
    found.sort((a, b) => b.track.durations[b.span] - a.track.durations[a.span]);
    const show = (/** @type {number} */ hit) => {
      const { track, span, y } = found[hit];
      this.#surface.reveal(y);
      this.#showRange(track.starts[span] - track.durations[span] / 2, 2 * track.durations[span]);
    };
    return { count: found.length, show };
  }

  /**
   * @param {Track} track
   * @param {number} span
   */
  #matches({ names, subjects }, span) {
    const session = this.#session;
    return names
      ? session.finds(names[subjects[span]])
      : (session.matches?.[subjects[span]] ?? true);
  }

  /** @param {Range} range */
  #chooseRange([from, to]) {
    const session = this.#session;
    const time = session.report.weights.findIndex(({ name }) => name === "time");
    session.choose({
      range: [Math.floor(from), Math.ceil(to)],
      ...(time >= 0 && { weight: time }),
    });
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
    this.#setRange(start, length);
    this.#surface.redraw();
    const isWhole = this.#length >= this.#whole.end - this.#whole.start;
    this.#window = isWhole
      ? undefined
      : [Math.floor(this.#start), Math.ceil(this.#start + this.#length)];
    this.#session.choices.window = this.#window;
    clearTimeout(this.#settling);
    const { view } = this.#session.choices;
    this.#settling = setTimeout(() => {
      // Leaving the tab has written the address, and the tab now open must not be drawn anew.
      if (this.#session.choices.view === view) this.#session.choose({}, false);
    }, SETTLING_MILLISECONDS);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  #setRange(start, length) {
    this.#length = Math.max(Math.min(length, this.#whole.end - this.#whole.start), SHORTEST_RANGE);
    this.#start = Math.max(this.#whole.start, Math.min(start, this.#whole.end - this.#length));
  }

  /**
   * Returns where the track ends.
   * @param {Track} track
   * @param {number} top
   */
  #addLevels(track, top) {
    /** @type {Level[]} */
    const levels = [];
    track.depths.forEach((depth, span) => {
      while (levels.length <= depth)
        levels.push({ track, y: top + levels.length * ROW_HEIGHT, spans: [] });
      levels[depth].spans.push(span);
      this.#whole.start = Math.min(this.#whole.start, track.starts[span]);
      this.#whole.end = Math.max(this.#whole.end, track.starts[span] + track.durations[span]);
    });
    this.#levels.push(...levels);
    return top + levels.length * ROW_HEIGHT;
  }

  /** @param {number} time */
  #xOf(time) {
    return ((time - this.#start) / this.#length) * this.#surface.width;
  }

  /**
   * The position in a level of the first span that ends after `x`.
   * @param {Level} level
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
    const ticks = timeTicks(this.#start, this.#length, width / TICK_SPACING).map(
      ({ time, text }) => ({ x: Math.round(this.#xOf(time)), text }),
    );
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
    for (const level of this.#levels)
      if (level.y + ROW_HEIGHT > top && level.y < bottom) this.#drawLevel(level);
    this.#drawMarks(top, bottom);
    context.fillStyle = palette.surface;
    context.fillRect(0, top, width, AXIS_HEIGHT);
    context.fillStyle = palette.muted;
    for (const { x, text } of ticks) {
      context.fillRect(x, top + 4, 1, AXIS_HEIGHT - 8);
      context.fillText(text, x + 5, top + AXIS_HEIGHT / 2);
    }
  }

  /**
   * The chosen range, and where the event ring begins.
   * @param {number} top
   * @param {number} bottom
   */
  #drawMarks(top, bottom) {
    const { context } = this.#surface;
    const { palette, choices, report } = this.#session;
    const shaded = this.#dragged ?? choices.range?.map((time) => this.#xOf(time));
    context.fillStyle = palette.shade;
    if (shaded) context.fillRect(shaded[0], top, shaded[1] - shaded[0], bottom - top);
    if (report.timeline.dropped === 0) return;
    const x = this.#xOf(report.timeline.ringStart);
    const text = "← the ring dropped these events";
    context.fillStyle = palette.text;
    for (let y = top; y < bottom; y += 8) context.fillRect(x, y, 1, 4);
    context.fillText(
      text,
      x - context.measureText(text).width - 6,
      AXIS_HEIGHT + TRACK_HEADING / 2 + 1,
    );
  }

  /** @param {Level} level */
  #drawLevel(level) {
    const { track, spans, y } = level;
    const { palette, report } = this.#session;
    for (let i = this.#firstAfter(level, 0); i < spans.length;) {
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
      const unmatched = !this.#matches(track, span);
      this.#surface.fillBox(box, unmatched ? palette.border : colour);
      this.#surface.labelBox(
        box,
        unmatched ? palette.text : palette.ink,
        name,
        box.width > 60 ? spanLength(track, span) : "",
      );
      // Many spans may share a pixel, and one of them is enough.
      i = Math.max(i + 1, this.#firstAfter(level, x + box.width));
    }
  }

  /** @param {MouseEvent} event */
  #spanAt(event) {
    const { x, y } = this.#surface.pointAt(event);
    const level = this.#levels.find(
      (candidate) => y >= candidate.y && y < candidate.y + ROW_HEIGHT,
    );
    const span = level?.spans[this.#firstAfter(level, x - 1)];
    if (!level || span === undefined || this.#xOf(level.track.starts[span]) > x + 1)
      return undefined;
    const { starts, durations, subjects, names } = level.track;
    const length = spanLength(level.track, span);
    return {
      start: starts[span],
      duration: durations[span],
      subject: subjects[span],
      names,
      length,
    };
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    if (event.buttons === 1 && event.shiftKey) this.#pan(-event.movementX);
    if (this.#dragged) {
      this.#dragged[1] = this.#surface.pointAt(event).x;
      this.#surface.redraw();
    }
    const span = event.buttons === 0 && this.#spanAt(event);
    if (!span) {
      this.#tooltip.hide();
      return;
    }
    const heading = span.names
      ? element("b", {}, span.names[span.subject])
      : functionName(this.#session, span.subject);
    this.#tooltip.show(event, heading, [
      ["Duration", span.length],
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

  /** @param {MouseEvent} event */
  #release(event) {
    if (!this.#dragged) return;
    const { width } = this.#surface;
    const [left, right] = this.#dragged
      .sort((a, b) => a - b)
      .map((x) => Math.min(Math.max(x, 0), width));
    this.#dragged = undefined;
    const span = this.#spanAt(event);
    /** @param {number} x */
    const timeAt = (x) => this.#start + (x * this.#length) / width;
    if (right - left >= SHORTEST_DRAG) this.#chooseRange([timeAt(left), timeAt(right)]);
    else if (span && !span.names) this.#session.choose({ selected: span.subject });
    else this.#surface.redraw();
  }

  #listen() {
    const { canvas } = this.#surface;
    canvas.classList.add("timeline");
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || event.shiftKey) return;
      const { x } = this.#surface.pointAt(event);
      this.#dragged = [x, x];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.#hover(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => (this.#dragged = undefined));
    canvas.addEventListener("contextmenu", (event) => {
      const span = this.#spanAt(event);
      if (span && !span.names) openFunctionMenu(this.#session, span.subject, event);
    });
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
      Enter: () => this.chooseShown(),
      Escape: () => this.showAll(),
    });
  }
}
