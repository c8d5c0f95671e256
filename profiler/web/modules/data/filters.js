// The tree under the reader's filters, and the figures by function that follow from it.

import { childLists } from "./stacks.js";

/** @import { Costs, Moments, Range, Report } from "./report_types.js" */
/** @import { Stacks } from "./stacks.js" */

/**
 * Much quicker than `filter`, on lists as long as the tree.
 * @param {number[]} list
 * @param {number} value
 */
export function indicesOf(list, value) {
  const indices = [];
  for (let at = -1; (at = list.indexOf(value, at + 1)) >= 0;) indices.push(at);
  return indices;
}

/**
 * The wall time of each node within a range.
 * @param {Moments["samples"]} samples
 * @param {Range} range
 * @param {number} size Of the tree.
 */
export function timesInRange({ ends, times, nodes }, [from, to], size) {
  const self = new Array(size).fill(0);
  ends.forEach((end, i) => {
    self[nodes[i]] += Math.max(Math.min(end, to) - Math.max(end - times[i], from), 0);
  });
  return self;
}

/**
 * Leaves a cost only to the stacks that have such a function, or to those that have none.
 * @param {Stacks} stacks
 * @param {(id: number) => boolean} isWanted
 * @param {"with" | "without"} kept
 * @returns {Stacks}
 */
export function onlyStacks(stacks, kept, isWanted) {
  const { parents, functions } = stacks;
  const has = new Uint8Array(parents.length);
  for (let node = 1; node < parents.length; node++) {
    has[node] = has[parents[node]] || Number(isWanted(functions[node]));
  }
  /** @type {(cost: number, node: number) => number} */
  const keep = (cost, node) => (Boolean(has[node]) === (kept === "with") ? cost : 0);
  return { parents, functions, self: stacks.self.map(keep), baseSelf: stacks.baseSelf.map(keep) };
}

/**
 * A stack counts once toward a function's total, however often the function is in it.
 * @param {Report} report
 * @param {number[]} nodes Each node's own cost.
 * @returns {Costs}
 */
export function costsOfNodes({ tree: { parents, functions }, functions: { names } }, nodes) {
  const { firstChild, nextSibling, totals } = childLists(parents, nodes);
  const [self, total, open] = [0, 0, 0].map(() => names.map(() => 0));
  // A node is listed once to enter it, and then as its complement to leave it.
  const pending = [0];
  for (let node; (node = pending.pop()) !== undefined;) {
    if (node < 0) {
      open[functions[~node]]--;
      continue;
    }
    self[functions[node]] += nodes[node];
    if (open[functions[node]]++ === 0) total[functions[node]] += totals[node];
    pending.push(~node);
    for (let child = firstChild[node]; child !== 0; child = nextSibling[child]) pending.push(child);
  }
  return { whole: totals[0], nodes, self, total };
}

/**
 * The function that stands for the stacks that were too small for the page's tree.
 * @param {Report} report
 */
export function otherFunction({ functions: { names, kinds } }) {
  return names.findIndex((name, id) => name === "(other)" && kinds[id] === "synthetic");
}

/**
 * Gives what is in "(other)" back to the functions that it was spent in, and calls to their
 * callers too. Only the frames above those stay unknown, so the inverted tree starts out whole.
 * @param {Report} report
 * @param {number} weight
 * @param {Stacks} stacks Unfiltered.
 * @returns {Stacks}
 */
export function withCutLeaves(report, weight, stacks) {
  const other = otherFunction(report);
  const { name, byStack, byFunction } = report.weights[weight];
  if (byStack !== byFunction || !stacks.functions.includes(other)) return stacks;
  const own = report.costs[weight].self;
  const missing = [...own];
  const baseMissing = report.baseCosts?.[weight].self.slice() ?? own.map(() => 0);
  /** @type {Map<number, number>} */
  const byPair = new Map();
  const { parents, functions, self, baseSelf } = structuredClone(stacks);
  functions.forEach((id, node) => {
    if (id === other) self[node] = baseSelf[node] = 0;
    missing[id] -= self[node];
    baseMissing[id] -= baseSelf[node];
    const pair = functions[parents[node]] * own.length + id;
    if (name === "calls") byPair.set(pair, (byPair.get(pair) ?? 0) + self[node]);
  });
  /** @type {(parent: number, id: number, cost?: number, baseCost?: number) => number} */
  const add = (parent, id, cost = 0, baseCost = 0) => {
    functions.push(id);
    self.push(Math.max(cost, 0));
    baseSelf.push(Math.max(baseCost, 0));
    return parents.push(parent) - 1;
  };
  const unknown = add(0, other);
  const { callers, callees, counts } = report.calls;
  if (name === "calls" && !report.baseCosts) {
    callees.forEach((callee, i) => {
      const inTree = byPair.get(callers[i] * own.length + callee) ?? 0;
      const count = Math.min(counts[i] - inTree, missing[callee]);
      if (count <= 0) return;
      missing[callee] -= count;
      add(add(unknown, callers[i]), callee, count);
    });
  }
  missing.forEach((cost, id) => {
    if (cost > 0 || baseMissing[id] > 0) add(unknown, id, cost, baseMissing[id]);
  });
  return { parents, functions, self, baseSelf };
}
