// The report, and the reader's choices that all views share.

import { costsOfNodes, onlyStacks, timesInRange, withCutLeaves } from "./filters.js";
import { Palette } from "./palette.js";
import { calleesFirst, callersFirst, matchingFrames, withoutRecursion } from "./stacks.js";
import { formatAmount, formatShare } from "./units.js";

/** @import { Costs, Place, Range, Report } from "./report_types.js" */
/** @import { Frame, Stacks } from "./stacks.js" */

/**
 * @typedef {object} Choices
 * @property {string} view The title of the open tab.
 * @property {number} weight
 * @property {string} query
 * @property {boolean} inverted
 * @property {boolean} folded
 * @property {boolean} dark
 * @property {number[]} zoom The stack that the flame graph is zoomed to.
 * @property {number} [selected] The function whose callers and callees are shown.
 * @property {number} [focused] Only stacks with this function count.
 * @property {number[]} dropped Stacks with these don't.
 * @property {Range} [range] Only this time counts.
 * @property {Range} [window] What the timeline shows.
 * @property {Place} [place] What the source view shows.
 * @property {number[]} frame The lane and the start of the open frame, if one is.
 * @property {number} [lane]
 * @property {number} [run] The open run of a zone.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement[]} elements
 * @property {() => void} update Called when it is shown, and after each choice while it is.
 * @property {() => Hits} [hits] What the query finds; by default, the rows of its tables.
 * @property {HTMLElement} [callsPlace] Where callers and callees go; by default, under it.
 */

/** @typedef {{count: number, show: (hit: number) => void}} Hits */

// Inverting multiplies a tree's size by its depth, so a search leaves out what is under a pixel.
const LEAST_INVERTED_HIT = 1 / 2000;

export class Session {
  /** @type {Map<string, {key: string, value: unknown}>} */
  #derived = new Map();
  /** @type {string[]} */
  #searchTexts = [];
  /** @type {string[]} By function, as they are first drawn. */
  #colours = [];

  /**
   * @param {Report} report
   * @param {(changes: Partial<Choices>, isStep: boolean) => void} onChange
   */
  constructor(report, onChange) {
    this.report = report;
    this.onChange = onChange;
    /** @type {Choices} */
    this.choices = {
      ...{ view: "", weight: 0, query: "", inverted: false, folded: false, dark: false },
      ...{ zoom: [], dropped: [], frame: [] },
    };
    this.palette = new Palette();
    /** @type {boolean[] | undefined} By function, while there is a query. */
    this.matches = undefined;
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {boolean} [isStep] False for one that is too small for Back to undo by itself.
   */
  choose(changes, isStep = true) {
    Object.assign(this.choices, changes);
    if (changes.dark !== undefined) {
      document.documentElement.dataset.theme = changes.dark ? "dark" : "light";
      this.palette = new Palette();
      this.#colours = [];
    }
    if (changes.query !== undefined) this.matches = this.#search(changes.query.toLowerCase());
    this.onChange(changes, isStep);
  }

  followSystemTheme() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.addEventListener("change", () => this.choose({ dark: prefersDark.matches }, false));
    return prefersDark.matches;
  }

  get weight() {
    return this.report.weights[this.choices.weight];
  }

  /** The chosen range, if the chosen weight is known by time. Samples have only wall time. */
  get range() {
    const { timeline, baseCosts } = this.report;
    const isKnown = this.weight.name === "time" && timeline.samples.ends.length > 0 && !baseCosts;
    return isKnown ? this.choices.range : undefined;
  }

  get isFiltered() {
    const { focused, dropped } = this.choices;
    return this.range !== undefined || focused !== undefined || dropped.length > 0;
  }

  /** Without the filters. */
  get wholeCosts() {
    return this.report.costs[this.choices.weight];
  }

  get costs() {
    return this.#filtered.costs;
  }

  get baseCosts() {
    return this.#filtered.baseCosts;
  }

  /** The tree under the chosen weight, filters, folding and direction. */
  get shape() {
    const { weight, inverted, folded } = this.choices;
    return this.#derive("shape", [this.#filterKey, inverted, folded], () => {
      let { stacks } = this.#filtered;
      if (inverted && !this.isFiltered) stacks = withCutLeaves(this.report, weight, stacks);
      if (folded) stacks = withoutRecursion(stacks);
      return { stacks, root: this.#rootOf(stacks) };
    });
  }

  /** The same, with only the stacks that the query matches. */
  get matchedShape() {
    const { matches } = this;
    const { query, inverted, folded } = this.choices;
    if (!matches) return this.shape;
    return this.#derive("matched", [this.#filterKey, inverted, folded, query], () => {
      const stacks = onlyStacks(this.shape.stacks, "with", (id) => matches[id]);
      return { stacks, root: this.#rootOf(stacks) };
    });
  }

  /** @param {Frame} root */
  matchesUnder(root) {
    const leastShare = this.choices.inverted ? LEAST_INVERTED_HIT : 0;
    return this.matches ? matchingFrames(root, this.matches, leastShare) : [];
  }

  /**
   * Whether the query, if there is one, is in any of the texts.
   * @param {string[]} texts
   */
  finds(...texts) {
    const query = this.choices.query.toLowerCase();
    return texts.some((text) => text.toLowerCase().includes(query));
  }

  /**
   * Whether a time lies in the chosen range, if there is one.
   * @param {Range} span
   */
  includes([from, to]) {
    const { range } = this.choices;
    return !range || (to >= range[0] && from <= range[1]);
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

  /**
   * Opens a function's source at its costliest line.
   * @param {number} id
   */
  showFunction(id) {
    const { files, firstLines } = this.report.functions;
    const { weight } = this.choices;
    const [hottest] = this.report.files[files[id]].measured
      .filter((entry) => entry.function === id && entry.costs[weight] > 0)
      .sort((a, b) => b.costs[weight] - a.costs[weight]);
    this.showSource(files[id], hottest?.line ?? firstLines[id]);
  }

  /** @param {Range} span */
  showOnTimeline([from, to]) {
    const margin = Math.ceil((to - from) / 2) + 1;
    this.choose({ view: "Timeline", window: [from - margin, to + margin] });
  }

  /** @param {Stacks} stacks */
  #rootOf(stacks) {
    return this.choices.inverted ? calleesFirst(stacks) : callersFirst(stacks);
  }

  get #filterKey() {
    const { weight, focused, dropped } = this.choices;
    return JSON.stringify([weight, this.range, focused, dropped]);
  }

  /** @returns {{stacks: Stacks, costs: Costs, baseCosts?: Costs}} */
  get #filtered() {
    return this.#derive("filtered", [this.#filterKey], () => {
      const { report, range, wholeCosts } = this;
      const { weight, focused, dropped } = this.choices;
      const base = report.baseCosts?.[weight];
      const size = wholeCosts.nodes.length;
      const self = range ? timesInRange(report.timeline.samples, range, size) : wholeCosts.nodes;
      let stacks = { ...report.tree, self, baseSelf: base?.nodes ?? self.map(() => 0) };
      if (!this.isFiltered) return { stacks, costs: wholeCosts, baseCosts: base };
      if (focused !== undefined) stacks = onlyStacks(stacks, "with", (id) => id === focused);
      stacks = onlyStacks(stacks, "without", (id) => dropped.includes(id));
      const costs = costsOfNodes(report, stacks.self);
      return { stacks, costs, baseCosts: base && costsOfNodes(report, stacks.baseSelf) };
    });
  }

  /**
   * Keeps a value for as long as what it was made from stays the same.
   * @template Value
   * @param {string} name
   * @param {unknown[]} inputs
   * @param {() => Value} make
   */
  #derive(name, inputs, make) {
    const key = inputs.join();
    if (this.#derived.get(name)?.key !== key) this.#derived.set(name, { key, value: make() });
    return /** @type {Value} */ (this.#derived.get(name)?.value);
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
