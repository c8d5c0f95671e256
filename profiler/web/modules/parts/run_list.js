// The slowest runs of zones, as a table.

import { button, table, tableRow } from "./dom.js";
import { formatDuration } from "../data/units.js";

/** @import { Child } from "./dom.js" */
/** @import { Run } from "../data/report_types.js" */

/**
 * @typedef {object} RunCells
 * @property {string[]} names By function.
 * @property {(run: Run) => Child} moment
 * @property {(run: Run) => Child} place
 * @property {(run: Run) => void} open
 * @property {Run} [opened]
 */

const RUN_PARTS = /** @type {const} */ ([
  ["Running", "running"],
  ["Collecting", "collecting"],
  ["Suspended", "suspended"],
  ["Held up", "heldUp"],
]);

/**
 * @param {Run[]} runs
 * @param {RunCells} cells
 */
export function runTable(runs, { names, moment, place, open, opened }) {
  const parts = RUN_PARTS.filter(([, field]) => runs.some((run) => run[field] > 0));
  const columns = [
    { title: "Duration" },
    { title: "Zone", style: "wide" },
    { title: "Line", style: "left" },
    ...parts.map(([title]) => ({ title })),
    { title: "At" },
  ];
  const rows = runs.map((run) => {
    const times = parts.map(([, field]) => run[field] > 0 && formatDuration(run[field]));
    const text = run.text ? `${names[run.zone]}: ${run.text}` : names[run.zone];
    const name = button(
      { title: text, "aria-pressed": String(run === opened) },
      () => open(run),
      text,
    );
    const row = tableRow(columns, [
      formatDuration(run.duration),
      name,
      place(run),
      ...times,
      moment(run),
    ]);
    row.addEventListener("click", () => open(run));
    return row;
  });
  return table(columns, rows, { class: "pickable" });
}

/**
 * @param {Run} run
 * @param {string[]} names
 * @param {string} moment
 */
export function runStacksHeading({ zone, text, start, duration, suspended, place }, names, moment) {
  return {
    subject: `run ${start}`,
    title: `${text || names[zone]}: ${formatDuration(duration)} at ${moment}`,
    remark:
      suspended > duration / 2
        ? `It was suspended for ${formatDuration(suspended)}${place && `, longest at ${place}`}. The graph has only the time that it ran.`
        : "The stacks that were sampled while it ran, by wall time.",
  };
}
