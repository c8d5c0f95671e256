// The Frames tab of a report, which has the trees of its frames in the page.

import { choiceOfRange, FrameBoard } from "./frame_board.js";
import { formatCount } from "./units.js";

/** @import { Choice, CostTree } from "./frame_board.js" */
/** @import { Range } from "./plot.js" */
/** @import { FrameTree } from "./report_types.js" */
/** @import { Session, View } from "./session.js" */

/**
 * @param {FrameTree[]} trees
 * @param {number} weight
 * @returns {CostTree}
 */
function sumOfTrees(trees, weight) {
  const sum = { parents: [0], functions: [1], self: [0] };
  /** @type {Map<string, number>} */
  const nodes = new Map();
  for (const { parents, functions, costs } of trees) {
    const movedTo = [0];
    for (let i = 1; i < parents.length; i++) {
      const key = `${movedTo[parents[i]]} ${functions[i]}`;
      movedTo[i] = nodes.get(key) ?? sum.parents.length;
      if (!nodes.has(key)) {
        nodes.set(key, movedTo[i]);
        sum.parents.push(movedTo[parents[i]]);
        sum.functions.push(functions[i]);
        sum.self.push(0);
      }
      sum.self[movedTo[i]] += costs[weight][i];
    }
  }
  return sum;
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function framesView(session) {
  const { frames } = session.report;
  const { starts, durations } = frames;
  /** @type {Range} */
  const whole = [starts[0], Math.max(...starts.map((start, i) => start + durations[i]))];
  let range = whole;
  /** @type {Choice | undefined} */
  let chosen;

  const events = {
    /** @param {Range | undefined} zoomed */
    zoom(zoomed) {
      range = zoomed ?? whole;
      chosen = undefined;
      update();
    },
    /** @param {Choice} choice */
    choose(choice) {
      chosen = choice;
      update();
    },
  };
  const board = new FrameBoard(session, events, []);
  board.stackCard.hidden = session.report.costs.every((costs) => costs.whole === 0);

  /** @param {number} point */
  function isChosen(point) {
    if (chosen) return point === chosen.point;
    const middle = starts[point] + durations[point] / 2;
    return middle >= range[0] && middle <= range[1];
  }

  function update() {
    board.showPlots(frames, range, chosen?.range);
    const trees = frames.trees.filter(({ point }) => isChosen(point));
    const isPartial = chosen ? trees.length === 0 : frames.trees.length < frames.count;
    const remark = `This page has the stacks of ${formatCount(frames.trees.length)} of the slower frames; --from and --to give any others.`;
    board.showStacks(
      (chosen ?? choiceOfRange(range)).title,
      sumOfTrees(trees, session.choices.weight),
      isPartial ? remark : "",
    );
  }

  return { elements: board.elements, update };
}
