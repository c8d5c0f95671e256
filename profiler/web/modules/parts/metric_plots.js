// A small plot for each metric and reading, and a list of those that there are too many to plot.

import { card, cardBody, element, fill, table, tableRow } from "./dom.js";
import { metricRows } from "./frame_points.js";
import { Plot } from "./plot.js";
import { formatBytes, formatDuration, formatReading } from "../data/units.js";

/** @import { PlotEvents, PlotView } from "./plot.js" */
/** @import { Frames } from "../data/report_types.js" */

export class MetricPlots {
  /** @type {Map<string, Plot>} */
  #plots = new Map();
  #grid = element("div", { class: "plot-grid" });
  #others = cardBody("frame-list");
  #othersCard = card(
    "More metrics",
    "too many to plot; --view metrics has their figures",
    this.#others,
  );
  #events;

  /** @param {PlotEvents} events */
  constructor(events) {
    this.#events = events;
    this.elements = [this.#grid, this.#othersCard];
  }

  /**
   * @param {Frames} frames
   * @param {number[]} lanes
   * @param {PlotView} view
   */
  show(frames, lanes, view) {
    const wanted = this.#wanted(frames, lanes, view);
    for (const [key, plot] of this.#plots) {
      if (wanted.some((entry) => entry.key === key)) continue;
      plot.remove();
      this.#plots.delete(key);
    }
    // A plot takes its size when it is drawn, so all are placed first.
    const plots = wanted.map(({ key, make }, order) => {
      const plot = this.#plots.get(key) ?? make();
      this.#plots.set(key, plot);
      plot.element.style.order = String(order);
      if (!plot.element.isConnected) this.#grid.append(plot.element);
      return plot;
    });
    plots.forEach((plot, i) => plot.show(wanted[i].rows, wanted[i].view));

    const columns = [{ title: "Last" }, { title: "Metric", style: "wide" }];
    const rows = frames.unplotted.map(({ name, last }) =>
      tableRow(columns, [last !== null && formatReading(last), name]),
    );
    fill(this.#others, [table(columns, rows)]);
    this.#othersCard.hidden = rows.length === 0;
  }

  /**
   * @param {Frames} frames
   * @param {number[]} lanes
   * @param {PlotView} view
   */
  #wanted(frames, lanes, view) {
    const ofColumns = frames.columns.map((column) => {
      const { name, unit, isSystem } = column;
      const style = { remark: isSystem ? "" : unit, fromZero: isSystem, binary: unit === "bytes" };
      return {
        key: JSON.stringify([name, unit, isSystem]),
        isSystem,
        view,
        rows: metricRows(frames, lanes, column),
        make: () => new Plot(name, style.binary ? formatBytes : formatReading, this.#events, style),
      };
    });
    const { starts, durations } = frames.pauses;
    const pauses = {
      key: "pauses",
      view: { ...view, lines: [{ name: "", colour: "#a566d1" }] },
      rows: starts.map((start, i) => [start, durations[i]]),
      make: () =>
        new Plot("GC pauses", formatDuration, this.#events, { fromZero: true, dots: true }),
    };
    return [
      ...ofColumns.filter(({ isSystem }) => !isSystem),
      ...(starts.length > 0 ? [pauses] : []),
      ...ofColumns.filter(({ isSystem }) => isSystem),
    ];
  }
}
