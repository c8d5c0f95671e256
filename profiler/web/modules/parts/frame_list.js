// The slowest frames, with their metrics, by wall time or by CPU time.

import { button, card, cardBody, fill, picker, setOptions, table, tableRow } from "./dom.js";
import { laneName } from "./frame_points.js";
import { formatCount, formatDuration, formatReading } from "../data/units.js";

/** @import { Clock } from "../data/clock.js" */
/** @import { FrameMark, Frames, ListedFrame } from "../data/report_types.js" */

const LISTED_FRAMES = 10;

export class FrameList {
  #body = cardBody("frame-list");
  #ranking = picker("Rank by", () => this.#draw());
  #draw = () => {};
  #open;

  /** @param {(frame: FrameMark) => void} open */
  constructor(open) {
    this.#open = open;
    setOptions(
      this.#ranking,
      [
        ["slowest", "By wall time"],
        ["busiest", "By CPU time"],
      ],
      "slowest",
    );
    this.#ranking.classList.add("push-right");
    this.element = card("Slowest frames", "", this.#body);
    this.element.firstElementChild?.append(this.#ranking);
  }

  /**
   * @param {Frames} frames
   * @param {Clock} clock
   * @param {(frame: FrameMark) => boolean} isShown
   */
  show(frames, clock, isShown) {
    const hasLanes = frames.lanes.length > 1;
    const columns = [
      ...["Frame", "Duration", "CPU", "At"].map((title) => ({ title })),
      ...(hasLanes ? [{ title: "Worker", style: "left" }] : []),
      { title: "Metrics", style: "wide name-column" },
    ];
    /** @param {ListedFrame} frame */
    const rowOf = (frame) => {
      const metrics = frame.metrics
        .map(({ name, value }) => `${name} ${formatReading(value)}`)
        .join(", ");
      const row = tableRow(columns, [
        button({ class: "link" }, () => this.#open(frame), formatCount(frame.index)),
        formatDuration(frame.duration),
        frame.cpu > 0 && formatDuration(frame.cpu),
        clock.moment(frame.start),
        ...(hasLanes ? [laneName(frames.lanes[frame.lane])] : []),
        metrics,
      ]);
      row.title = metrics;
      row.addEventListener("click", () => this.#open(frame));
      return row;
    };
    this.#draw = () => {
      const ranked = this.#ranking.value === "busiest" ? frames.busiest : frames.slowest;
      const rows = ranked.filter(isShown).slice(0, LISTED_FRAMES).map(rowOf);
      fill(this.#body, [table(columns, rows, { class: "pickable" })]);
    };
    // The keyboard would lose its place.
    if (!this.#body.querySelector(":focus-visible")) this.#draw();
  }
}
