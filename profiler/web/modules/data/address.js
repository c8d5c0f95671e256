// The reader's choices, kept after the # of the page's address. So Back, reload and a copied link
// all give the same view. An address may have been typed, so nothing in it is trusted.

/** @import { Range, Report } from "./report_types.js" */
/** @import { Choices } from "./session.js" */

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {Record<string, string | number | boolean | number[] | undefined>} fields
 * @param {boolean} isStep Whether Back should undo it.
 */
export function writeAddress(fields, isStep) {
  const kept = Object.entries(fields).flatMap(([name, value]) => {
    const text = Array.isArray(value) ? value.join("_") : String(value ?? "");
    return value === false || text === "" ? [] : [[name, text]];
  });
  const hash = `#${new URLSearchParams(kept)}`;
  if (hash !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", hash);
}

/**
 * @param {URLSearchParams} address
 * @param {string} name
 */
export function numbersIn(address, name) {
  const numbers = (address.get(name) || undefined)?.split("_").map(Number) ?? [];
  return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * @param {URLSearchParams} address
 * @param {string} name
 * @returns {Range | undefined}
 */
export function rangeIn(address, name) {
  const [from, to] = numbersIn(address, name);
  return from < to ? [from, to] : undefined;
}

/**
 * @param {Report} report
 * @returns {Omit<Choices, "dark">}
 */
export function choicesInAddress({ weights, functions, files, runs }) {
  const address = readAddress();
  /** @type {(name: string, list: unknown[]) => number[]} */
  const indicesIn = (name, list) => numbersIn(address, name).filter((index) => index in list);
  const [file, line = 0] = numbersIn(address, "source");
  const weight = weights.findIndex(({ name }) => name === address.get("weight"));
  return {
    view: address.get("view") ?? "",
    weight: Math.max(weight, 0),
    query: address.get("search") ?? "",
    inverted: address.has("inverted"),
    folded: address.has("folded"),
    zoom: numbersIn(address, "zoom"),
    selected: indicesIn("function", functions.names).at(0),
    focused: indicesIn("focus", functions.names).at(0),
    dropped: indicesIn("drop", functions.names),
    place: file in files ? { file, line } : undefined,
    range: rangeIn(address, "range"),
    window: rangeIn(address, "window"),
    frame: numbersIn(address, "frame"),
    lane: numbersIn(address, "worker").at(0),
    run: indicesIn("run", runs).at(0),
  };
}

/**
 * @param {Report} report
 * @param {Choices} choices
 * @param {boolean} isStep
 */
export function putChoicesInAddress(report, choices, isStep) {
  const { view, inverted, folded, zoom, place, range, window, frame, run } = choices;
  const fields = {
    view,
    weight: choices.weight > 0 && report.weights[choices.weight].name,
    search: choices.query,
    function: choices.selected,
    focus: choices.focused,
    drop: choices.dropped,
    source: place && [place.file, place.line],
    worker: choices.lane,
  };
  writeAddress({ ...fields, inverted, folded, zoom, range, window, frame, run }, isStep);
}
