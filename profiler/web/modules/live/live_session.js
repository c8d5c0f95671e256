// A session whose report is replaced by each answer of the live server.

import { Session } from "../data/session.js";

/** @import { Functions, Report } from "../data/report_types.js" */

/**
 * @param {Pick<Functions, "names" | "places" | "kinds">} functions
 * @param {number} id
 */
function functionKey({ names, places, kinds }, id) {
  return JSON.stringify([names[id], places[id], kinds[id]]);
}

export class LiveSession extends Session {
  /** @type {Map<string, number>} */
  #ids = new Map();

  /** @param {Report} blank The report of an empty profile. */
  constructor(blank) {
    super(blank, () => {});
    blank.functions.names.forEach((_, id) => this.#ids.set(functionKey(blank.functions, id), id));
    this.choose({ dark: this.followSystemTheme() });
  }

  /**
   * Each answer numbers its functions afresh. Lasting numbers let the flame graph keep its zoom.
   * @param {Pick<Functions, "names" | "places" | "kinds">} functions An answer's.
   * @param {number[]} ids
   */
  lastingIds(functions, ids) {
    const { names, places, kinds, files } = this.report.functions;
    return ids.map((id) => {
      const key = functionKey(functions, id);
      const known = this.#ids.get(key);
      if (known !== undefined) return known;
      this.#ids.set(key, names.length);
      places.push(functions.places[id]);
      kinds.push(functions.kinds[id]);
      files.push(-1);
      return names.push(functions.names[id]) - 1;
    });
  }
}
