// Draws a tree of frames on a canvas, root at the top, and lets mouse and keyboard move about it.
// Only frames wide enough to see are visited, so the cost does not depend on the tree's size.

import { changeText, isWithinMargin } from "./accuracy.js";
import { element, muted, onKeys } from "./dom.js";
import { openFunctionMenu } from "./function_menu.js";
import { ROW_HEIGHT, ScrollCanvas } from "./scroll_canvas.js";
import { functionName, shortPlace, Tooltip } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Hits, Session } from "../data/session.js" */
/** @import { Frame } from "../data/stacks.js" */

const NARROWEST_FRAME = 0.5;
const SHOWN_CALLERS = 2;
// Frames that pass on this much of their caller's cost tell the reader nothing new.
const TRUNK_SHARE = 0.9;
const NARROWEST_HIT = 0.02;

export class FlameGraph {
  #session;
  #onChange;
  #tooltip = new Tooltip();
  #surface = new ScrollCanvas(
    "Flame graph. Arrow keys move, Enter zooms in and Escape zooms out.",
    (top, bottom) => this.#draw(top, bottom),
  );
  /** @type {Frame[][]} The frames that are wide enough to draw, by depth. */
  #rows = [];
  #laidOutFor = 0;

  /**
   * @param {Session} session
   * @param {Frame} root
   * @param {(isZoom: boolean) => void} onChange Called when the reader has zoomed or selected.
   */
  constructor(session, root, onChange) {
    this.#session = session;
    this.#onChange = onChange;
    this.root = this.zoomed = this.selected = root;
    this.elements = [this.#surface.element, this.#tooltip.element];
    this.#listen();
  }

  get height() {
    return this.#rows.length * ROW_HEIGHT;
  }

  /**
   * Shows a tree, zoomed as far along a stack as the tree has it. If that is the stack that was
   * shown, the selection and the scrolling stay too.
   * @param {Frame} root
   * @param {number[]} [stack]
   */
  show(root, stack = this.zoomed.stack) {
    const zoomed = root.follow(stack);
    const stays =
      this.root.width > 0 && this.#rows.length > 0 && `${zoomed.stack}` === `${this.zoomed.stack}`;
    if (zoomed !== this.zoomed || !stays) {
      this.selected = stays ? root.follow(this.selected.stack) : zoomed;
      [this.root, this.zoomed] = [root, zoomed];
      this.#layOut();
    }
    if (!stays) this.scrollPastTrunk();
    this.#surface.redraw();
  }

  /** Brings the first frames that differ into view, with the last few of their callers. */
  scrollPastTrunk() {
    let last = this.zoomed;
    const least = TRUNK_SHARE * last.width;
    while (last.children[0]?.width >= least && least > 0) last = last.children[0];
    this.#surface.scrollTo((last.depth - SHOWN_CALLERS) * ROW_HEIGHT);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.show(this.root, frame.stack);
    this.selected = frame;
    this.#onChange(true);
    this.#surface.redraw();
  }

  /** @returns {Hits} */
  hits() {
    const frames = this.#session.matchesUnder(this.root);
    const show = (/** @type {number} */ hit) => {
      const frame = frames[hit];
      const around = frame.path.find(({ width }) => frame.width >= NARROWEST_HIT * width);
      if (around) this.show(this.root, around.stack);
      this.#select(frame);
    };
    return { count: frames.length, show };
  }

  /** The selected frame's name and figures, for a status line. */
  describe() {
    const facts = this.#facts(this.selected).map(([term, value]) =>
      element("span", {}, muted(`${term} `), value),
    );
    return [functionName(this.#session, this.selected.id, { brief: true }), ...facts];
  }

  /**
   * What there is to say about a frame.
   * @param {Frame} frame
   * @returns {[string, Child][]}
   */
  #facts(frame) {
    const session = this.#session;
    if (session.report.baseCosts) {
      return [
        ["Before", session.format(frame.baseTotal)],
        ["After", session.format(frame.total)],
        ["Change", changeText(session, frame.baseTotal, frame.total)],
      ];
    }
    return [
      ["Total", session.formatWithShare(frame.total, this.root.total)],
      ["Self", session.formatWithShare(frame.self, this.root.total)],
    ];
  }

  /** @param {Frame | undefined} frame */
  #select(frame) {
    if (!frame) return;
    if (!frame.path.includes(this.zoomed)) {
      this.zoom(frame);
      return;
    }
    this.selected = frame;
    this.#onChange(false);
    this.#surface.reveal(frame.depth * ROW_HEIGHT);
    this.#surface.redraw();
  }

  #layOut() {
    this.#laidOutFor = this.#surface.width || innerWidth;
    const narrowest = (this.zoomed.width * NARROWEST_FRAME) / this.#laidOutFor;
    this.#rows = this.zoomed.path.map((frame) => [frame]);
    for (;;) {
      const row = [];
      for (const frame of this.#rows[this.#rows.length - 1]) {
        for (const child of frame.children) {
          if (child.width < narrowest) break;
          row.push(child);
        }
      }
      if (row.length === 0) break;
      this.#rows.push(row);
    }
    // The row below the last may hold frames too narrow to draw one by one.
    const crowded = this.#rows[this.#rows.length - 1].some((frame) => frame.children.length > 0);
    if (crowded) this.#rows.push([]);
    this.#surface.setHeight(this.height);
  }

  /** @param {{offset: number, width: number, depth: number}} frame */
  #boxOf({ offset, width, depth }) {
    const y = depth * ROW_HEIGHT;
    if (depth <= this.zoomed.depth) return { x: 0, y, width: this.#surface.width };
    const scale = this.#surface.width / this.zoomed.width;
    return { x: (offset - this.zoomed.offset) * scale, y, width: width * scale };
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  #draw(top, bottom) {
    const { context } = this.#surface;
    context.font = this.#session.palette.font;
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - 1);
    for (const row of this.#rows.slice(first, Math.ceil(bottom / ROW_HEIGHT))) {
      for (const frame of row) {
        this.#drawFrame(frame);
        if (frame.depth >= this.zoomed.depth) this.#drawCrowd(frame);
      }
    }
    if (this.selected !== this.root) {
      this.#surface.outlineBox(this.#boxOf(this.selected), this.#session.palette.text);
    }
  }

  /** @param {Frame} frame */
  #drawFrame(frame) {
    const { palette, matches, report } = this.#session;
    const { baseCosts } = report;
    const box = this.#boxOf(frame);
    const isChance = baseCosts && isWithinMargin(this.#session, frame.baseTotal, frame.total);
    const colour = baseCosts
      ? palette.change(isChance ? frame.total : frame.baseTotal, frame.total)
      : this.#session.colour(frame.id);
    const isPlain = matches ? !matches[frame.id] : frame.depth < this.zoomed.depth;
    this.#surface.fillBox(box, isPlain ? palette.border : colour);
    const ink = isPlain ? palette.text : palette.ink;
    this.#surface.labelBox(
      box,
      ink,
      report.functions.names[frame.id],
      shortPlace(report.functions.places[frame.id]),
    );
  }

  /**
   * One plain block for the children that are too narrow to draw, so they don't pass for self cost.
   * @param {Frame} frame
   */
  #drawCrowd({ children }) {
    const narrowest = (this.zoomed.width * NARROWEST_FRAME) / this.#laidOutFor;
    const first = children.find((child) => child.width < narrowest);
    if (!first) return;
    const last = children[children.length - 1];
    const width = last.offset + last.width - first.offset;
    const box = this.#boxOf({ offset: first.offset, width, depth: first.depth });
    this.#surface.fillBox(box, this.#session.palette.border);
  }

  /** @param {MouseEvent} event */
  #frameAt(event) {
    const { x, y } = this.#surface.pointAt(event);
    return this.#rows[Math.floor(y / ROW_HEIGHT)]?.find((frame) => {
      const box = this.#boxOf(frame);
      return x >= box.x && x < box.x + box.width;
    });
  }

  /** @param {number} step */
  #selectSibling(step) {
    const siblings = this.selected.parent?.children ?? [];
    this.#select(siblings[siblings.indexOf(this.selected) + step]);
  }

  #listen() {
    const { canvas } = this.#surface;
    canvas.addEventListener("mousemove", (event) => {
      const frame = this.#frameAt(event);
      canvas.style.cursor = frame ? "pointer" : "";
      if (frame)
        this.#tooltip.show(event, functionName(this.#session, frame.id), this.#facts(frame));
      else this.#tooltip.hide();
    });
    canvas.addEventListener("mouseleave", () => this.#tooltip.hide());
    canvas.addEventListener("click", (event) => {
      const frame = this.#frameAt(event);
      if (frame) this.zoom(frame);
    });
    canvas.addEventListener("contextmenu", (event) => {
      // The keyboard's menu key has no button.
      const frame = event.button === 2 ? this.#frameAt(event) : this.selected;
      this.#tooltip.hide();
      if (frame) openFunctionMenu(this.#session, frame.id, event);
    });
    onKeys(canvas, {
      ArrowUp: () => this.#select(this.selected.parent),
      ArrowDown: () => this.#select(this.selected.children[0]),
      ArrowLeft: () => this.#selectSibling(-1),
      ArrowRight: () => this.#selectSibling(1),
      Enter: () => this.zoom(this.selected),
      Escape: () => this.zoom(this.root),
    });
  }
}
