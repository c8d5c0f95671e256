// The Frames tab of a report, which has the trees of its frames in the page.

import { Clock } from "../data/clock.js";
import { FrameBoard, frameTitle } from "../parts/frame_board.js";
import { frameMarks, laneName, neighbourOf } from "../parts/frame_points.js";
import { sumOfTrees } from "../data/stacks.js";

/** @import { BoardEvents } from "../parts/frame_board.js" */
/** @import { FrameMark, Range } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */
/** @import { ShownStacks } from "../parts/stack_card.js" */

/**
 * @param {{from: number, to: number}[]} spans
 * @returns {Range}
 */
function hullOf(spans) {
  return [
    spans.reduce((least, { from }) => Math.min(least, from), Infinity),
    spans.reduce((most, { to }) => Math.max(most, to), -Infinity),
  ];
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function framesView(session) {
  const { frames, origin } = session.report;
  const clock = new Clock(origin, false);
  const marks = frameMarks(frames);
  const whole = hullOf(marks.map(({ start, duration }) => ({ from: start, to: start + duration })));

  function openFrame() {
    const [lane, start] = session.choices.frame;
    return [...marks, ...frames.busiest, ...frames.slowest].find(
      (mark) => mark.lane === lane && mark.start === start,
    );
  }

  /** @type {BoardEvents} */
  const events = {
    zoom: (range) =>
      session.choose({ range: range && [Math.floor(range[0]), Math.ceil(range[1])], frame: [] }),
    open: ({ lane, start }) => session.choose({ frame: [lane, start] }),
    pickLane: (lane) => session.choose({ lane, frame: [] }),
    step(direction) {
      const frame = openFrame();
      const next = frame && neighbourOf(frameMarks(frames, frame.lane), frame.start, direction);
      if (next) session.choose({ frame: [next.lane, next.start] }, false);
      if (!frame) board.openSlowest();
    },
  };
  const board = new FrameBoard(session, events, []);
  board.stacks.element.hidden = session.report.costs.every((costs) => costs.whole === 0);

  /**
   * @param {FrameMark} frame
   * @returns {ShownStacks}
   */
  function stacksOfFrame(frame) {
    const { lane, start, duration } = frame;
    const trees = frames.trees.filter((tree) => tree.lane === lane && tree.from === start);
    const flags = clock.flags([start, start + duration]);
    return {
      subject: `${lane} ${start}`,
      title: frameTitle(frame, frames.lanes.length > 1 && laneName(frames.lanes[lane]), clock),
      stacks: sumOfTrees(trees, session.choices.weight),
      whyEmpty:
        trees.length > 0 ? undefined : `The page has no room for its stacks; ${flags} gives them.`,
    };
  }

  /**
   * @param {Range} range
   * @param {number | undefined} lane
   * @returns {ShownStacks}
   */
  function stacksOfRange(range, lane) {
    /** @param {{from: number, to: number}} span */
    const overlaps = ({ from, to }) => to > range[0] && from < range[1];
    const stretches = frames.stretches?.filter(overlaps);
    const trees =
      stretches ??
      frames.trees.filter((tree) => overlaps(tree) && (lane ?? tree.lane) === tree.lane);
    const ofWhom = stretches && lane !== undefined ? ", for all workers" : "";
    return {
      subject: "range",
      title: clock.range(range),
      stacks: sumOfTrees(trees, session.choices.weight),
      remark:
        trees.length > 0
          ? `The stacks cover ${clock.range(hullOf(trees))}${ofWhom}. For exactly this range: ${clock.flags(range)}`
          : "",
    };
  }

  function update() {
    const { range = whole } = session.choices;
    const lane = (session.choices.lane ?? -1) in frames.lanes ? session.choices.lane : undefined;
    const frame = openFrame();
    board.show({
      frames,
      clock,
      range,
      lane,
      selected: frame && [frame.start, frame.start + frame.duration],
    });
    board.stacks.show(frame ? stacksOfFrame(frame) : stacksOfRange(range, lane));
  }

  return { elements: board.elements, update, hits: () => board.stacks.graph.hits() };
}
