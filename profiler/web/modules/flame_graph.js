// Draws a tree of frames on a canvas, root at the top, and lets mouse and keyboard move about it.
// Only frames wide enough to see are visited, so the cost does not depend on the tree's size.

import { onKeys } from "./dom.js";
import { ROW_HEIGHT, ScrollCanvas } from "./scroll_canvas.js";
import { functionName, growthText, shortPlace, Tooltip } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Session } from "./session.js" */
/** @import { Frame } from "./stacks.js" */

const NARROWEST_FRAME = 0.5;
const SHOWN_CALLERS = 3;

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
   * @param {() => void} onChange Called when the zoom or the selection has changed.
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
   * Shows another tree, zoomed as far along the same stack as that tree has it.
   * @param {Frame} root
   */
  show(root) {
    if (root === this.root && this.#rows.length > 0) {
      this.#surface.redraw();
      return;
    }
    let frame = (this.root = root);
    for (const { id } of pathTo(this.zoomed).slice(1)) {
      const child = frame.children.find((candidate) => candidate.id === id);
      if (!child) break;
      frame = child;
    }
    this.zoom(frame);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.#layOut();
    this.selected = frame;
    this.#onChange();
    // What is under the frame matters now, and the last few of its callers.
    this.#surface.element.scrollTop = (frame.depth - SHOWN_CALLERS) * ROW_HEIGHT;
    this.#surface.redraw();
  }

  /**
   * What there is to say about a frame.
   * @param {Frame} frame
   * @returns {[string, Child][]}
   */
  facts(frame) {
    const session = this.#session;
    if (session.baseCosts) {
      return [
        ["Before", session.format(frame.baseTotal)],
        ["After", session.format(frame.total)],
        ["Change", growthText(frame.baseTotal, frame.total)],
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
    if (!pathTo(frame).includes(this.zoomed)) {
      this.zoom(frame);
      return;
    }
    this.selected = frame;
    this.#onChange();
    this.#surface.reveal(frame.depth * ROW_HEIGHT);
    this.#surface.redraw();
  }

  #layOut() {
    this.#laidOutFor = this.#surface.width || innerWidth;
    const narrowest = (this.zoomed.width * NARROWEST_FRAME) / this.#laidOutFor;
    this.#rows = pathTo(this.zoomed).map((frame) => [frame]);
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
    context.globalAlpha = 1;
    if (this.selected !== this.root) {
      this.#surface.outlineBox(this.#boxOf(this.selected), this.#session.palette.text);
    }
  }

  /** @param {Frame} frame */
  #drawFrame(frame) {
    const { palette, matches, baseCosts, report } = this.#session;
    const box = this.#boxOf(frame);
    const colour = baseCosts
      ? palette.change(frame.baseTotal, frame.total)
      : this.#session.colour(frame.id);
    const unmatched = matches && !matches[frame.id];
    this.#surface.context.globalAlpha = unmatched || frame.depth < this.zoomed.depth ? 0.55 : 1;
    this.#surface.fillBox(box, unmatched ? palette.border : colour);
    const ink = unmatched ? palette.text : palette.ink;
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
    this.#surface.context.globalAlpha = 1;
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
        this.#tooltip.show(event, functionName(this.#session, frame.id), this.facts(frame));
      else this.#tooltip.hide();
    });
    canvas.addEventListener("mouseleave", () => this.#tooltip.hide());
    canvas.addEventListener("click", (event) => {
      const frame = this.#frameAt(event);
      if (frame) this.zoom(frame);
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

/**
 * From the root down.
 * @param {Frame} frame
 */
function pathTo(frame) {
  const path = [frame];
  for (let above = frame.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}
