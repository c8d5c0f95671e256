// Numbers as the terminal views print them.

/** @import { Weight } from "./report_types.js" */

const groupedDigits = new Intl.NumberFormat("en-US", { maximumFractionDigits: 9 });

/**
 * @param {number} amount
 * @param {number} step
 * @param {string[]} units
 */
function inFittingUnit(amount, step, units) {
  let value = amount;
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; unit++) value /= step;
  const decimals = Number(Math.abs(value) < 99.95) + Number(Math.abs(value) < 9.995);
  return `${value.toFixed(unit === 0 ? 0 : decimals)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export function formatDuration(nanoseconds) {
  return inFittingUnit(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  return inFittingUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/** @param {number} count */
export function formatCount(count) {
  return groupedDigits.format(count);
}

/**
 * @param {Weight} weight
 * @param {number} amount
 */
export function formatAmount(weight, amount) {
  if (weight.unit === "nanoseconds") return formatDuration(amount);
  if (weight.unit === "bytes") return formatBytes(amount);
  return formatCount(amount / weight.scale);
}

/** @param {number} share From 0 to 1. */
export function formatShare(share) {
  return `${(100 * (share || 0)).toFixed(1)}%`;
}

/**
 * @param {number} before
 * @param {number} after
 */
export function formatGrowth(before, after) {
  if (before === 0 && after > 0) return "new";
  return (after > before ? "+" : "") + formatShare((after - before) / before);
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
