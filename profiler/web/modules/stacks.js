// The flame tree under one weight, and the shapes that views give it.
//
// Turning a tree upside down can multiply its size by its depth, and a screen shows a few thousand
// frames at most. So views walk `Frame` objects, whose children are made when first asked for.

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

/** @param {Stacks} stacks */
export function callersFirst({ parents, functions, self, baseSelf }) {
  const totals = subtreeTotals(parents, self);
  const baseTotals = subtreeTotals(parents, baseSelf);
  const firstChild = new Int32Array(parents.length);
  const nextSibling = new Int32Array(parents.length);
  for (let node = parents.length - 1; node > 0; node--) {
    if (totals[node] + baseTotals[node] === 0) continue;
    nextSibling[node] = firstChild[parents[node]];
    firstChild[parents[node]] = node;
  }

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
 * The cost of the stacks that have a matching frame, each counted once however many it has.
 * @param {Stacks} stacks
 * @param {boolean[]} matches By function.
 */
export function matchedCost({ parents, functions, self }, matches) {
  const inside = new Uint8Array(parents.length);
  let cost = 0;
  for (let node = 1; node < parents.length; node++) {
    inside[node] = inside[parents[node]] || Number(matches[functions[node]]);
    if (inside[node]) cost += self[node];
  }
  return cost;
}
