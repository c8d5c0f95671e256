// The points of a report's frames: as frames that a reader can pick, and as the rows of plots.

/** @import { Row } from "./plot.js" */
/** @import { Column, FrameMark, Frames, Lane } from "../data/report_types.js" */

/** @param {Lane} lane */
export function laneName({ name, process }) {
  return process === 0 ? name : `${name} (process ${process})`;
}

/**
 * @param {Frames} frames
 * @param {number} [lane] All of them, if there is none.
 * @returns {FrameMark[]}
 */
export function frameMarks({ workers, indices, marked, starts, durations }, lane) {
  const marks = starts.map((start, i) => ({
    lane: workers[i],
    index: indices[i],
    marked: marked[i],
    start,
    duration: durations[i],
  }));
  return marks.filter((mark) => lane === undefined || mark.lane === lane);
}

/**
 * @param {FrameMark[]} marks Of one lane.
 * @param {number} start Of a frame.
 * @param {number} direction -1 or 1.
 */
export function neighbourOf(marks, start, direction) {
  const beyond = marks.filter((mark) => Math.sign(mark.start - start) === direction);
  return beyond.at(direction < 0 ? -1 : 0);
}

/**
 * @param {Frames} frames
 * @param {number[]} lanes Those to plot, each as a line.
 * @param {(point: number) => [time: number, value: number | null][]} valuesAt
 * @returns {Row[]}
 */
function plotRows({ workers, gaps, starts, durations }, lanes, valuesAt) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {number[]} By lane. */
  const ends = [];
  workers.forEach((lane, point) => {
    if (!lanes.includes(lane)) return;
    /** @type {(time: number, value: number | null) => void} */
    const add = (time, value) => {
      rows.push([time, ...lanes.map((each) => (each === lane ? (value ?? NaN) : null))]);
    };
    if (gaps[point] && lane in ends) add(ends[lane], NaN);
    for (const [time, value] of valuesAt(point)) add(time, value);
    ends[lane] = starts[point] + durations[point];
  });
  return rows.sort((a, b) => Number(a[0]) - Number(b[0]));
}

/**
 * @param {Frames} frames
 * @param {number[]} lanes
 */
export function frameTimeRows(frames, lanes) {
  const { starts, durations, workers } = frames;
  // A step lasts until the next, so the last of a lane is given its end.
  const lasts = new Set(lanes.map((lane) => workers.lastIndexOf(lane)));
  return plotRows(frames, lanes, (point) => {
    const times = [
      starts[point],
      ...(lasts.has(point) ? [starts[point] + durations[point] - 1] : []),
    ];
    return times.map((time) => [time, durations[point]]);
  });
}

/**
 * A value is that of its frame's last moment. A point of several frames is a stroke from their
 * least to their greatest.
 * @param {Frames} frames
 * @param {number[]} lanes
 * @param {Column} column
 */
export function metricRows(frames, lanes, { values, least, greatest }) {
  return plotRows(frames, lanes, (point) => {
    const end = frames.starts[point] + Math.max(frames.durations[point] - 1, 0);
    const extremes =
      least && greatest && least[point] !== greatest[point] ? [least[point], greatest[point]] : [];
    return [...extremes, values[point]].map((value, i) => [end - extremes.length + i, value]);
  });
}
