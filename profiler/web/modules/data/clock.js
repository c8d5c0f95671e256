// Times as a page shows them: by the clock where a recording rotates, and else from the run's start.

import { formatMoment } from "./units.js";

/** @import { Range } from "./report_types.js" */

export class Clock {
  /**
   * @param {number} origin When time 0 was, in milliseconds since the Unix epoch.
   * @param {boolean} showsTimeOfDay
   */
  constructor(origin, showsTimeOfDay) {
    this.origin = origin;
    this.showsTimeOfDay = showsTimeOfDay;
  }

  /** @param {number} time */
  moment(time) {
    if (!this.showsTimeOfDay) return formatMoment(time);
    const date = new Date(Math.round(this.origin + time / 1e6));
    const fraction = String(date.getMilliseconds()).padStart(3, "0");
    return `${date.toTimeString().slice(0, 8)}.${fraction}`.replace(/\.000$/, "");
  }

  /** @param {Range} range */
  range([from, to]) {
    return `${this.moment(from)} to ${this.moment(to)}`;
  }

  /**
   * What gives `perilune-report` the same range, whenever and wherever it runs.
   * @param {Range} range
   */
  flags([from, to]) {
    const [first, last] = [Math.floor(from / 1e6), Math.ceil(to / 1e6) + 1].map((time) =>
      new Date(this.origin + time).toISOString(),
    );
    return `--from ${first} --to ${last}`;
  }
}
