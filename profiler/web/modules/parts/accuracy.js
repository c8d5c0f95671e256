// What the page says beside a figure about how well it is known.

import { element } from "./dom.js";
import { indicesOf, otherFunction } from "../data/filters.js";
import { formatGrowth, formatShare } from "../data/units.js";

/** @import { Session } from "../data/session.js" */

// These two are those of analysis/margins.h.
const DEVIATIONS = 1.96;
const FEWEST_SAMPLES = 10;

/**
 * Such as "exact", or "sampled, shares ±1.2 points".
 * @param {Session} session
 * @param {"byStack" | "byFunction"} kind
 */
export function accuracyText({ weight, costs, range, isFiltered }, kind) {
  const accuracy = range ? "sampled" : weight[isFiltered ? "byStack" : kind];
  if (range && weight.byStack === "exact") return "sampled, with the cost of the probes left in";
  if (accuracy !== "sampled" || weight.sample === 0) return accuracy;
  const samples = costs.whole / weight.sample;
  if (samples < FEWEST_SAMPLES) return "too few samples";
  return `sampled, shares ±${((50 * DEVIATIONS) / Math.sqrt(samples)).toFixed(1)} points`;
}

/**
 * What the page's tree lacks, or nothing if it is whole.
 * @param {Session} session
 */
export function cutText({ report, costs, wholeCosts, choices }) {
  // Any stack that was cut may have had the focused function.
  const isFocused = choices.focused !== undefined;
  const { nodes } = isFocused ? wholeCosts : costs;
  const cutNodes = indicesOf(report.tree.functions, otherFunction(report));
  const cut = cutNodes.reduce((sum, node) => sum + nodes[node], 0);
  if (cut === 0) return "";
  const whole = nodes.reduce((sum, cost) => sum + cost, 0);
  const share = cut < whole / 1000 ? "Under 0.1%" : formatShare(cut / whole);
  return `${share}${isFocused ? " of the whole run" : ""} is in stacks too small for this page, which are cut short at (other), so a frame may lack some of its cost; --max-stacks 0 keeps them.`;
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string} [text]
 */
export function growthText(before, after, text = formatGrowth(before, after)) {
  const style = after > before ? "grew" : "shrank";
  return element("span", { class: after === before ? "muted" : style }, text);
}

/**
 * Whether chance alone could explain a change in the chosen weight.
 * @param {Session} session
 * @param {number} before
 * @param {number} after
 */
export function isWithinMargin({ weight }, before, after) {
  const margin = DEVIATIONS * Math.sqrt(before * weight.baseSample + after * weight.sample);
  return before !== after && Math.abs(after - before) < margin;
}

/**
 * A change in the chosen weight, with a ~ if it is within the margin.
 * @param {Session} session
 * @param {number} before
 * @param {number} after
 * @param {string} [text]
 */
export function changeText(session, before, after, text = formatGrowth(before, after)) {
  if (!isWithinMargin(session, before, after)) return growthText(before, after, text);
  return element("span", { class: "muted", title: "Within the margin of sampling" }, `~${text}`);
}
