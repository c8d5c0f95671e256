// The report, and the reader's choices that all views share.

import { Palette } from "./palette.js";
import { calleesFirst, callersFirst, withoutRecursion } from "./stacks.js";
import { formatAmount, formatShare } from "./units.js";

/** @import { Report } from "./report_types.js" */
/** @import { Frame, Stacks } from "./stacks.js" */

/**
 * @typedef {object} Choices
 * @property {string} view The title of the open tab.
 * @property {number} weight
 * @property {string} query
 * @property {boolean} inverted
 * @property {boolean} folded
 * @property {boolean} dark
 * @property {{file: number, line: number}} [place] What the source view shows.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement[]} elements
 * @property {() => void} update Called when it is shown, and after each choice while it is.
 */

export class Session {
  /** @type {{key: string, stacks: Stacks, root: Frame} | undefined} */
  #shape;
  /** @type {string[]} */
  #searchTexts = [];
  /** @type {string[]} By function, as they are first drawn. */
  #colours = [];

  /**
   * @param {Report} report
   * @param {() => void} onChange
   */
  constructor(report, onChange) {
    this.report = report;
    this.onChange = onChange;
    /** @type {Choices} */
    this.choices = { view: "", weight: 0, query: "", inverted: false, folded: false, dark: false };
    this.palette = new Palette();
    /** @type {boolean[] | undefined} By function, while there is a query. */
    this.matches = undefined;
  }

  /** @param {Partial<Choices>} changes */
  choose(changes) {
    Object.assign(this.choices, changes);
    if (changes.dark !== undefined) {
      document.documentElement.dataset.theme = changes.dark ? "dark" : "light";
      this.palette = new Palette();
      this.#colours = [];
    }
    if (changes.query !== undefined) this.matches = this.#search(changes.query.toLowerCase());
    this.onChange();
  }

  get weight() {
    return this.report.weights[this.choices.weight];
  }

  get costs() {
    return this.report.costs[this.choices.weight];
  }

  get baseCosts() {
    return this.report.baseCosts?.[this.choices.weight];
  }

  /** The tree under the chosen weight, folding and direction. */
  get shape() {
    const { weight, inverted, folded } = this.choices;
    const key = [weight, inverted, folded].join();
    if (this.#shape?.key !== key) {
      const self = this.costs.nodes;
      const baseSelf = this.baseCosts?.nodes ?? self.map(() => 0);
      const whole = { ...this.report.tree, self, baseSelf };
      const stacks = folded ? withoutRecursion(whole) : whole;
      this.#shape = { key, stacks, root: inverted ? calleesFirst(stacks) : callersFirst(stacks) };
    }
    return this.#shape;
  }

  /** @param {number} id */
  label(id) {
    const { names, places, kinds } = this.report.functions;
    if (!places[id]) return names[id];
    return kinds[id] === "script" ? `${names[id]} (${places[id]})` : `${names[id]} ${places[id]}`;
  }

  /** @param {number} id */
  colour(id) {
    const { kinds, names } = this.report.functions;
    return (this.#colours[id] ??= this.palette.frame(kinds[id], names[id]));
  }

  /** @param {number} amount */
  format(amount) {
    return formatAmount(this.weight, amount);
  }

  /** @param {number} change */
  formatChange(change) {
    return (change > 0 ? "+" : "") + this.format(change);
  }

  /**
   * @param {number} amount
   * @param {number} whole
   */
  formatWithShare(amount, whole) {
    return `${this.format(amount)} (${formatShare(amount / whole)})`;
  }

  /**
   * @param {number} file
   * @param {number} line
   */
  showSource(file, line) {
    this.choose({ view: "Source", place: { file, line } });
  }

  /** @param {string} query */
  #search(query) {
    if (!query) return undefined;
    if (this.#searchTexts.length === 0) {
      this.#searchTexts = this.report.functions.names.map((_, id) => this.label(id).toLowerCase());
    }
    return this.#searchTexts.map((text) => text.includes(query));
  }
}
