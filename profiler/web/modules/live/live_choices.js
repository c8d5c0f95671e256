// What the reader of the live page has chosen, in the page's address and as queries to the server.
//
// Times count from an origin that lasts as long as the server, so an address names its origin too.

import { numbersIn, rangeIn, readAddress, writeAddress } from "../data/address.js";

/** @import { Lane, Range } from "../data/report_types.js" */

/**
 * @typedef {object} LiveChoices
 * @property {number} origin
 * @property {number} last How much time the plots show while they follow the recording.
 * @property {Range} [paused] What they showed when the page was paused.
 * @property {Range} [zoomed]
 * @property {Range} [pinned] What the flame graph stays on.
 * @property {Lane} [frameOf] If that is a frame, its worker.
 * @property {Lane} [lane] The only worker shown.
 * @property {string} weight
 */

/** @type {Record<string, number>} */
export const LIVE_SPANS = {
  "Last 10 s": 10e9,
  "Last minute": 60e9,
  "Last 10 min": 600e9,
  All: 1e17,
};

/** @returns {LiveChoices} */
export function liveChoicesInAddress() {
  const address = readAddress();
  /** @param {string} name */
  const laneIn = (name) => {
    const [, process, text] = address.get(name)?.match(/^(\d+)_(.*)$/s) ?? [];
    return process ? { name: text, process: Number(process) } : undefined;
  };
  const [last] = numbersIn(address, "last");
  const pinned = rangeIn(address, "pinned");
  return {
    origin: numbersIn(address, "origin")[0] ?? 0,
    last: Object.values(LIVE_SPANS).includes(last) ? last : LIVE_SPANS["Last minute"],
    paused: rangeIn(address, "paused"),
    zoomed: rangeIn(address, "range"),
    pinned,
    frameOf: pinned && laneIn("frame"),
    lane: laneIn("worker"),
    weight: address.get("weight") ?? "",
  };
}

/**
 * @param {LiveChoices} choices
 * @param {boolean} isStep
 */
export function putLiveChoicesInAddress({ zoomed, frameOf, lane, ...others }, isStep) {
  const [frame, worker] = [frameOf, lane].map((each) => each && `${each.process}_${each.name}`);
  writeAddress({ ...others, range: zoomed, frame, worker }, isStep);
}

/**
 * Makes the times count from another origin. Says whether any of them moved.
 * @param {LiveChoices} choices
 * @param {number} origin
 */
export function moveOrigin(choices, origin) {
  const shift = choices.origin === 0 ? 0 : (choices.origin - origin) * 1e6;
  choices.origin = origin;
  const ranges = [choices.paused, choices.zoomed, choices.pinned].filter(
    (range) => range !== undefined,
  );
  for (const range of ranges) range.splice(0, 2, range[0] + shift, range[1] + shift);
  return shift !== 0 && ranges.length > 0;
}

/**
 * @param {Range} range
 * @param {Lane} [lane]
 */
export function rangeQuery([from, to], lane) {
  const query = new URLSearchParams({ from: `${from}`, to: `${to}` });
  if (lane) query.set("worker", lane.name);
  if (lane) query.set("process", `${lane.process}`);
  return query;
}

/**
 * @param {LiveChoices} choices
 * @param {Range} shown What the plots show.
 */
export function stacksQuery({ pinned, frameOf, lane }, shown) {
  if (!pinned || !frameOf) return rangeQuery(pinned ?? shown, lane);
  const middle = Math.floor((pinned[0] + pinned[1]) / 2);
  const query = rangeQuery([middle, middle + 1], frameOf);
  query.set("frames", "");
  return query;
}
