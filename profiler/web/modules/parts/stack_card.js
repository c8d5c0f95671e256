// The flame graph of one frame, range or run, in a card.

import { element, fill, muted } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { callersFirst, sumOfTrees } from "../data/stacks.js";

/** @import { Session } from "../data/session.js" */
/** @import { Stacks } from "../data/stacks.js" */

/**
 * @typedef {object} ShownStacks
 * @property {string} subject The zoom and the scrolling stay for as long as this does.
 * @property {string} title
 * @property {Stacks} [stacks]
 * @property {string} [remark]
 * @property {string} [whyEmpty]
 */

export class StackCard {
  #title = element("h2", { class: "chosen" });
  #status = element("div", { class: "status clipped" });
  #remark = element("p", { class: "muted remark" });
  /** @type {ShownStacks} */
  #shown = { subject: "", title: "" };

  /**
   * @param {Session} session
   * @param {string} id Of its title.
   * @param {HTMLElement[]} controls
   */
  constructor(session, id, controls) {
    this.#title.id = id;
    this.graph = new FlameGraph(session, callersFirst(sumOfTrees([], 0)), () => this.#describe());
    const buttons = element("span", { class: "buttons push-right" }, ...controls);
    const toolbar = element("div", { class: "toolbar" }, this.#title, buttons);
    const parts = [toolbar, ...this.graph.elements, this.#status, this.#remark];
    this.element = element("section", { class: "card frame-stacks" }, ...parts);
  }

  /** @param {ShownStacks} shown */
  show(shown) {
    const isNew = shown.subject !== this.#shown.subject;
    this.#shown = shown;
    this.#title.textContent = shown.title;
    this.#remark.textContent = shown.remark ?? "";
    this.graph.show(callersFirst(shown.stacks ?? sumOfTrees([], 0)), isNew ? [] : undefined);
    if (isNew) this.graph.scrollPastTrunk();
    this.#describe();
  }

  #describe() {
    const empty = muted(this.#shown.whyEmpty ?? "No stack was sampled.");
    fill(this.#status, this.graph.root.width > 0 ? this.graph.describe() : [empty]);
  }
}
