// The marks on an axis of time.

/**
 * Round times, with as many decimals as tell them apart.
 * @param {number} start
 * @param {number} length
 * @param {number} most How many there is room for.
 */
export function timeTicks(start, length, most) {
  const least = length / most;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const end = start + length;
  const [size, unit] = end >= 2e9 ? [1e9, "s"] : end >= 2e6 ? [1e6, "ms"] : [1e3, "µs"];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const ticks = [];
  for (let i = Math.ceil(start / step); i * step < end && ticks.length < 100; i++) {
    ticks.push({ time: i * step, text: `${((i * step) / size).toFixed(decimals)} ${unit}` });
  }
  return ticks;
}
