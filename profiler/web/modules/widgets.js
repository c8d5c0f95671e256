// Small pieces that several views show.

import { button, element, fill } from "./dom.js";
import { formatGrowth, formatShare } from "./units.js";

/** @import { Child } from "./dom.js" */
/** @import { Place } from "./report_types.js" */
/** @import { Session } from "./session.js" */

/** @param {string} colour */
export function swatch(colour) {
  return element("span", { class: "swatch", style: `background: ${colour}` });
}

/** @param {number} share From 0 to 1. */
export function shareBar(share) {
  const text = formatShare(Math.min(share, 1));
  return element("span", { class: "share", style: `--share: ${text}` }, text);
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string} [text]
 */
export function growthText(before, after, text = formatGrowth(before, after)) {
  const style = after > before ? "grew" : "shrank";
  return element("span", { class: after === before ? "muted" : style }, text);
}

/**
 * A place without its folders.
 * @param {string} place
 */
export function shortPlace(place) {
  return place.startsWith("[") ? place : place.slice(place.lastIndexOf("/") + 1);
}

/**
 * A function's name and place. The place leads to its source, if the report has that.
 * @param {Session} session
 * @param {number} id
 * @param {{brief?: boolean}} [options]
 */
export function functionName(session, id, { brief = false } = {}) {
  const { names, places, files, firstLines } = session.report.functions;
  const text = brief ? shortPlace(places[id]) : places[id];
  const showSource = () => session.showSource(files[id], firstLines[id]);
  const place =
    files[id] < 0
      ? element("span", { class: "place" }, text)
      : button({ class: "place link" }, showSource, text);
  const name = element("span", { class: "name" }, names[id]);
  const attributes = { class: "function", title: session.label(id) };
  return element("span", attributes, swatch(session.colour(id)), name, places[id] && place);
}

/**
 * @param {Session} session
 * @param {Place} place
 */
export function placeLink(session, { file, line }) {
  const { name } = session.report.files[file];
  const text = `${shortPlace(name).slice(-32)}:${line}`;
  return button({ class: "link", title: name }, () => session.showSource(file, line), text);
}

/**
 * The switches that the flame graph and the call tree share.
 * @param {Session} session
 */
export function shapeSwitches(session) {
  /** @type {(choice: "inverted" | "folded", text: string, title: string) => HTMLElement} */
  const make = (choice, text, title) =>
    button(
      { class: "control", title },
      () => session.choose({ [choice]: !session.choices[choice] }),
      text,
    );
  const inverted = make(
    "inverted",
    "Inverted",
    "Start from where the cost is, and show who calls it",
  );
  const folded = make("folded", "Fold recursion", "Show each function once in a stack");
  const update = () => {
    inverted.ariaPressed = String(session.choices.inverted);
    folded.ariaPressed = String(session.choices.folded);
  };
  return { elements: [inverted, folded], update };
}

/**
 * Why a view of stacks is empty.
 * @param {Session} session
 */
export function noStacksText(session) {
  const { title, name, byStack } = session.weight;
  if (byStack !== "absent") return `No stack has any ${title}.`;
  const remedy = name === "calls" ? "--profile=trace" : "--profile";
  return `This profile has no ${title} by stack. Record it with ${remedy}.`;
}

export class Tooltip {
  element = element("div", { class: "tooltip", role: "tooltip", hidden: "" });

  /**
   * @param {MouseEvent} event
   * @param {Child} heading
   * @param {[string, Child][]} facts
   */
  show(event, heading, facts) {
    const list = facts.flatMap(([term, value]) => [
      element("dt", {}, term),
      element("dd", {}, value),
    ]);
    fill(this.element, [heading, element("dl", {}, ...list)]);
    Object.assign(this.element.style, { left: "0", top: "0" });
    this.element.hidden = false;
    const { width, height } = this.element.getBoundingClientRect();
    const below = event.clientY + 18 + height < innerHeight;
    this.element.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - width - 12))}px`;
    this.element.style.top = `${below ? event.clientY + 18 : event.clientY - height - 10}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
