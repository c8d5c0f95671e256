// The flame tree under one weight, and the shapes that views give it.
//
// Turning a tree upside down can multiply its size by its depth, and a screen shows a few thousand
// frames at most. So views walk `Frame` objects, whose children are made when first asked for.

/** @import { Tree } from "./report_types.js" */

export const ROOT_FUNCTION = 1;

/**
 * @typedef {object} Stacks Node 0 is the root, and a node comes after its parent.
 * @property {number[]} parents
 * @property {number[]} functions
 * @property {number[]} self
 * @property {number[]} baseSelf All 0, except in a diff.
 */

export class Frame {
  /** @type {Frame[] | undefined} */
  #children;
  #expand;

  /**
   * @param {number} id The function.
   * @param {Frame | undefined} parent
   * @param {(frame: Frame) => Frame[]} expand
   */
  constructor(id, parent, expand) {
    this.id = id;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.total = 0;
    this.self = 0;
    this.baseTotal = 0;
    /** The widths of the frames to its left, at any depth. */
    this.offset = 0;
    this.#expand = expand;
  }

  /** In a diff a frame is as wide as it was and is together, so that removed code still shows. */
  get width() {
    return this.total + this.baseTotal;
  }

  /** The frames from the root down to it. */
  get path() {
    /** @type {Frame[]} */
    const path = [this];
    for (let above = this.parent; above; above = above.parent) path.push(above);
    return path.reverse();
  }

  /** Its stack's functions, without the root. */
  get stack() {
    return this.path.slice(1).map(({ id }) => id);
  }

  /**
   * The frame under it that has as much of a stack as any has.
   * @param {number[]} stack
   */
  follow(stack) {
    /** @type {Frame} */
    let frame = this;
    for (const id of stack) {
      const child = frame.children.find((candidate) => candidate.id === id);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /** Widest first. */
  get children() {
    if (!this.#children) {
      this.#children = this.#expand(this).sort((a, b) => b.width - a.width);
      let offset = this.offset;
      for (const child of this.#children) {
        child.offset = offset;
        offset += child.width;
      }
    }
    return this.#children;
  }
}

/**
 * @param {number[]} parents
 * @param {number[]} self
 */
function subtreeTotals(parents, self) {
  const totals = Float64Array.from(self);
  for (let node = totals.length - 1; node > 0; node--) totals[parents[node]] += totals[node];
  return totals;
}

/**
 * Links the nodes that have any cost under them. 0 ends a list.
 * @param {number[]} parents
 * @param {number[]} self
 * @param {Float64Array} [baseTotals]
 */
export function childLists(parents, self, baseTotals) {
  const totals = subtreeTotals(parents, self);
  const firstChild = new Int32Array(parents.length);
  const nextSibling = new Int32Array(parents.length);
  for (let node = parents.length - 1; node > 0; node--) {
    if (totals[node] === 0 && !baseTotals?.[node]) continue;
    nextSibling[node] = firstChild[parents[node]];
    firstChild[parents[node]] = node;
  }
  return { totals, firstChild, nextSibling };
}

/** @param {Stacks} stacks */
export function callersFirst({ parents, functions, self, baseSelf }) {
  const baseTotals = subtreeTotals(parents, baseSelf);
  const { totals, firstChild, nextSibling } = childLists(parents, self, baseTotals);

  /** @type {(node: number, parent?: Frame) => Frame} */
  const frameOf = (node, parent) => {
    /** @type {Frame} */
    const frame = new Frame(functions[node], parent, () => {
      const children = [];
      for (let child = firstChild[node]; child !== 0; child = nextSibling[child]) {
        children.push(frameOf(child, frame));
      }
      return children;
    });
    return Object.assign(frame, {
      total: totals[node],
      self: self[node],
      baseTotal: baseTotals[node],
    });
  };
  return frameOf(0);
}

/**
 * The inverted tree: functions by their own cost, and under each, its callers.
 * @param {Stacks} stacks
 */
export function calleesFirst({ parents, functions, self, baseSelf }) {
  /**
   * `leaves` are the stacks that the frame stands for, and `next` the node each continues with.
   * @type {(id: number, parent: Frame | undefined, leaves: number[], next: number[]) => Frame}
   */
  const frameOf = (id, parent, leaves, next) => {
    /** @type {Frame} */
    const frame = new Frame(id, parent, () => {
      /** @type {Map<number, {leaves: number[], next: number[]}>} */
      const groups = new Map();
      next.forEach((node, i) => {
        if (node === 0) return;
        let group = groups.get(functions[node]);
        if (!group) groups.set(functions[node], (group = { leaves: [], next: [] }));
        group.leaves.push(leaves[i]);
        group.next.push(parents[node]);
      });
      return Array.from(groups, ([caller, group]) =>
        frameOf(caller, frame, group.leaves, group.next),
      );
    });
    for (const leaf of leaves) {
      frame.total += self[leaf];
      frame.baseTotal += baseSelf[leaf];
    }
    if (frame.depth === 1) frame.self = frame.total;
    return frame;
  };
  const weighted = [...self.keys()].filter((node) => self[node] + baseSelf[node] > 0);
  return frameOf(functions[0], undefined, weighted, weighted);
}

/**
 * Each function once in a stack, without the frames between its outermost and innermost call.
 * @param {Stacks} stacks
 */
export function withoutRecursion({ parents, functions, self, baseSelf }) {
  /** @type {Stacks} */
  const folded = {
    parents: [0],
    functions: [functions[0]],
    self: [self[0]],
    baseSelf: [baseSelf[0]],
  };
  const movedTo = new Int32Array(parents.length);
  /** @type {Map<number, number>} */
  const children = new Map();
  for (let node = 1; node < parents.length; node++) {
    const parent = movedTo[parents[node]];
    const key = functions[node] * parents.length + parent;
    let target = parent;
    while (target !== 0 && folded.functions[target] !== functions[node])
      target = folded.parents[target];
    target ||= children.get(key) ?? 0;
    if (target === 0) {
      target = folded.parents.push(parent) - 1;
      folded.functions.push(functions[node]);
      folded.self.push(0);
      folded.baseSelf.push(0);
      children.set(key, target);
    }
    movedTo[node] = target;
    folded.self[target] += self[node];
    folded.baseSelf[target] += baseSelf[node];
  }
  return folded;
}

/**
 * The matching frames that are under no other, widest first.
 * @param {Frame} root
 * @param {boolean[]} matches By function.
 * @param {number} [leastShare] Narrower frames are not looked into.
 */
export function matchingFrames(root, matches, leastShare = 0) {
  const found = [];
  const pending = [root];
  for (let frame; (frame = pending.pop());) {
    for (const child of frame.children) {
      if (matches[child.id]) found.push(child);
      else if (child.width >= leastShare * root.width) pending.push(child);
    }
  }
  return found.sort((a, b) => b.width - a.width);
}

/**
 * @param {Tree[]} trees
 * @param {number} weight
 * @returns {Stacks}
 */
export function sumOfTrees(trees, weight) {
  const sum = { parents: [0], functions: [ROOT_FUNCTION], self: [0] };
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
  return { ...sum, baseSelf: sum.self.map(() => 0) };
}
