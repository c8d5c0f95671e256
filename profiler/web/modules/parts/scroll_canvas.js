// A drawing that may be far taller than a canvas can be. The canvas covers only what is visible,
// and is drawn again as its container scrolls.

import { element } from "./dom.js";

export const ROW_HEIGHT = 20;
const TEXT_INSET = 5;
const NARROWEST_LABEL = 26;

export class ScrollCanvas {
  #draw;
  #content;
  #drawnView = "";
  #isStale = false;

  /**
   * @param {string} label What a screen reader calls it.
   * @param {(top: number, bottom: number) => void} draw Paints the rows between these heights.
   */
  constructor(label, draw) {
    this.#draw = draw;
    this.canvas = element("canvas", { tabindex: "0", role: "application", "aria-label": label });
    this.#content = element("div", {}, this.canvas);
    this.element = element("div", { class: "scroller" }, this.#content);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.width = 0;
    this.element.addEventListener("scroll", () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(this.element);
  }

  /** @param {number} height */
  setHeight(height) {
    this.#content.style.height = `${height}px`;
  }

  /** One action may ask several times, so it is drawn once that has ended. */
  redraw() {
    this.#isStale = true;
    queueMicrotask(() => this.#paint());
  }

  #paint() {
    const height = this.element.clientHeight;
    const top = this.element.scrollTop;
    this.width = this.#content.clientWidth;
    const view = `${this.width} ${height} ${top} ${devicePixelRatio}`;
    if (this.width === 0 || (view === this.#drawnView && !this.#isStale)) return;
    [this.#drawnView, this.#isStale] = [view, false];
    this.canvas.style.height = `${height}px`;
    const size = {
      width: Math.round(this.width * devicePixelRatio),
      height: Math.round(height * devicePixelRatio),
    };
    // Setting a size allocates a new bitmap, even if the size is the same.
    if (this.canvas.width !== size.width || this.canvas.height !== size.height)
      Object.assign(this.canvas, size);
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, -top * devicePixelRatio);
    this.context.clearRect(0, top, this.width + 1, height + 1);
    this.context.textBaseline = "middle";
    this.#draw(top, top + height);
  }

  /** @param {number} y */
  scrollTo(y) {
    this.element.scrollTop = y;
  }

  /**
   * Scrolls as little as it takes to show the row at `y`.
   * @param {number} y
   */
  reveal(y) {
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(y, Math.max(scrollTop, y + ROW_HEIGHT - clientHeight));
  }

  /** @param {MouseEvent} event */
  pointAt(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + this.element.scrollTop };
  }

  /**
   * @param {{x: number, y: number, width: number}} box
   * @param {string} colour
   */
  fillBox({ x, y, width }, colour) {
    this.context.fillStyle = colour;
    if (width < 8) {
      this.context.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
      return;
    }
    this.context.beginPath();
    this.context.roundRect(x, y, width - 1, ROW_HEIGHT - 1, 3);
    this.context.fill();
  }

  /**
   * @param {{x: number, y: number, width: number}} box
   * @param {string} colour
   */
  outlineBox({ x, y, width }, colour) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = 1.5;
    this.context.beginPath();
    this.context.roundRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 1), ROW_HEIGHT - 2.5, 2.5);
    this.context.stroke();
  }

  /**
   * Writes as much of `name` as fits in a box, and `detail` after it if all of that fits too.
   * @param {{x: number, y: number, width: number}} box
   * @param {string} colour
   * @param {string} name
   * @param {string} detail
   */
  labelBox({ x, y, width }, colour, name, detail) {
    if (width < NARROWEST_LABEL) return;
    const { context } = this;
    const room = width - 2 * TEXT_INSET;
    const used = context.measureText(name).width;
    let text = name;
    let length = Math.floor((name.length * room) / used);
    while (length > 0 && length < name.length) {
      text = `${name.slice(0, --length)}…`;
      if (context.measureText(text).width <= room) break;
    }
    if (length < Math.min(2, name.length)) return;
    context.fillStyle = colour;
    context.fillText(text, x + TEXT_INSET, y + ROW_HEIGHT / 2);
    if (!detail || used + 8 + context.measureText(detail).width > room) return;
    const opacity = context.globalAlpha;
    context.globalAlpha *= 0.85;
    context.fillText(detail, x + TEXT_INSET + used + 8, y + ROW_HEIGHT / 2);
    context.globalAlpha = opacity;
  }
}
