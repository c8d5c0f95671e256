// Numbers as the terminal views print them.

/** @import { Weight } from "./report_types.js" */

const groupedDigits = new Intl.NumberFormat("en-US", { maximumFractionDigits: 9 });

/**
 * As `printf` does, it rounds a number that is exactly halfway to the even digit.
 * @param {number} value
 * @param {number} decimals
 */
function withDecimals(value, decimals) {
  const isHalfway = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const evenStep = 2 / 10 ** decimals;
  return (isHalfway ? evenStep * Math.round(value / evenStep) : value).toFixed(decimals);
}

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
  return `${withDecimals(value, unit === 0 ? 0 : decimals)} ${units[unit]}`;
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

const significantDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/**
 * A metric's value, with its whole part in full.
 * @param {number} value
 */
export function formatReading(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return value.toExponential(2);
  return size >= 1000 ? formatCount(Math.round(value)) : significantDigits.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCountOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A time since the run began.
 * @param {number} time
 */
export function formatMoment(time) {
  return `${Number(withDecimals(time / 1e9, 3))} s`;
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
  return `${withDecimals(100 * (share || 0), 1)}%`;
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
