// The page of `perilune-report --serve`, which follows a growing recording.
//
// Pause holds the whole page still. Pin holds only the flame graph, on the frame or range that it
// shows, while the plots move on.

import { button, element, fill, muted } from "./dom.js";
import { choiceOfRange, FrameBoard } from "./frame_board.js";
import { Session } from "./session.js";
import { capitalized, formatCount, formatDuration } from "./units.js";

/** @import { Choice } from "./frame_board.js" */
/** @import { Range } from "./plot.js" */
/** @import { Frames, Report } from "./report_types.js" */

/**
 * @typedef {object} Outline What /data/frames gives.
 * @property {Frames} frames
 * @property {number} from
 * @property {number} to
 * @property {number} age Of the newest data.
 * @property {boolean} isEmpty
 * @property {string} problem
 */

const POLL_MILLISECONDS = 500;
const STALE_AFTER = 3e9;
const LIVE_SPANS = { "Last 10 s": 10e9, "Last minute": 60e9, "Last 10 min": 600e9, All: 1e17 };

/** @param {Choice} choice */
function queryOf({ range: [from, to], point, worker = "" }) {
  if (point === undefined) return new URLSearchParams({ from: `${from}`, to: `${to}` });
  const middle = Math.floor((from + to) / 2);
  return new URLSearchParams({ from: `${middle}`, to: `${middle + 1}`, worker, frames: "" });
}

/**
 * @param {string} path
 * @param {URLSearchParams} query
 */
async function fetchData(path, query) {
  const response = await fetch(`data/${path}?${query}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

class LivePage {
  #session;
  #board;
  #isPaused = false;
  /** @type {Range | undefined} */
  #zoomed;
  /** @type {Choice | undefined} */
  #pinned;
  /** @type {Outline | undefined} */
  #outline;
  // An answer is dropped if the reader has done something since it was asked for.
  #request = 0;
  /** @type {Map<string, number>} */
  #functionIds = new Map();

  #heading = element("h1", { class: "clipped" }, "Recording");
  #method = muted();
  #state = element("span", { class: "live-state push-right", role: "status", id: "live-state" });
  #problem = element("p", { class: "note warning", hidden: "" });
  #pause = button({ class: "control" }, () => this.#togglePause(), "Pause");
  #pin = button({ class: "control" }, () => this.#togglePin(), "Pin");
  #link = element("a", { class: "link", target: "_blank" }, "Full report");
  #span = element(
    "select",
    { class: "control", "aria-label": "Time shown" },
    ...Object.keys(LIVE_SPANS).map((title) => element("option", {}, title)),
  );

  /** @param {Report} blank */
  constructor(blank) {
    this.#session = new Session(blank, () => {});
    blank.functions.names.forEach((_, id) => this.#functionIds.set(this.#keyOf(blank, id), id));
    const events = {
      /** @param {Range | undefined} range */
      zoom: (range) => {
        this.#zoomed = range;
        this.#pinned = undefined;
        this.refresh(true);
      },
      /** @param {Choice} choice */
      choose: (choice) => {
        this.#pinned = choice;
        this.refresh(false);
      },
    };
    this.#board = new FrameBoard(this.#session, events, [this.#pin, this.#link]);
    this.#span.selectedIndex = 1;
    this.#span.addEventListener("change", () => events.zoom(undefined));
    const moon = element("span", { class: "moon" });
    const controls = [this.#state, this.#span, this.#pause];
    const titleRow = element(
      "div",
      { class: "title-row" },
      moon,
      this.#heading,
      this.#method,
      ...controls,
    );
    fill(document.body, [
      element("header", { class: "live" }, titleRow, this.#problem),
      element("main", {}, element("div", { class: "live-board" }, ...this.#board.elements)),
    ]);
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.addEventListener("change", () =>
      this.#session.choose({ dark: prefersDark.matches }),
    );
    this.#session.choose({ dark: prefersDark.matches });
  }

  async follow() {
    for (;;) {
      if (!this.#isPaused && !this.#zoomed && !document.hidden) await this.refresh(true, true);
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  /**
   * @param {boolean} withPlots
   * @param {boolean} [isRoutine]
   */
  async refresh(withPlots, isRoutine = false) {
    const request = isRoutine ? this.#request : ++this.#request;
    try {
      const outline = withPlots ? await fetchData("frames", this.#plotQuery()) : this.#outline;
      if (request !== this.#request || !outline) return;
      this.#outline = outline;
      this.#board.showPlots(outline.frames, [outline.from, outline.to], this.#pinned?.range);
      this.#showState(outline.problem);
      if (isRoutine && this.#pinned) return;
      const choice = this.#pinned ?? choiceOfRange(this.#board.range);
      const report = await fetchData("stacks", queryOf(choice));
      if (request === this.#request) this.#showStacks(choice, report);
    } catch (error) {
      this.#showState(`the server does not answer (${error})`);
    }
  }

  #plotQuery() {
    if (this.#zoomed) return queryOf(choiceOfRange(this.#zoomed));
    return new URLSearchParams({ last: `${Object.values(LIVE_SPANS)[this.#span.selectedIndex]}` });
  }

  #togglePause() {
    this.#isPaused = !this.#isPaused && !this.#zoomed;
    if (this.#isPaused) {
      this.#request++;
      this.#showState("");
      return;
    }
    this.#zoomed = undefined;
    this.refresh(true);
  }

  #togglePin() {
    this.#pinned = this.#pinned ? undefined : choiceOfRange(this.#board.range);
    this.refresh(false);
  }

  /** @param {string} problem */
  #showState(problem) {
    const outline = this.#outline;
    const isStill = this.#isPaused || this.#zoomed !== undefined;
    const isLive = !isStill && outline !== undefined && outline.age < STALE_AFTER;
    let state = isLive ? "Live" : `No new data for ${formatDuration(outline?.age ?? 0)}`;
    if (outline?.isEmpty ?? true) state = "Waiting for a recording";
    if (isStill) state = "Paused";
    const count = muted(` · ${formatCount(outline?.frames.count ?? 0)} frames`);
    fill(this.#state, [state, count]);
    this.#state.classList.toggle("is-live", isLive);
    this.#pause.textContent = isStill ? "Resume" : "Pause";
    this.#pin.ariaPressed = String(this.#pinned !== undefined);
    this.#problem.hidden = !problem;
    this.#problem.textContent = capitalized(problem);
  }

  /**
   * @param {Report} report
   * @param {number} id
   */
  #keyOf({ functions: { names, places, kinds } }, id) {
    return JSON.stringify([names[id], places[id], kinds[id]]);
  }

  /**
   * Each answer numbers its functions afresh. Lasting numbers let the flame graph keep its zoom.
   * @param {Report} report
   * @param {number} id
   */
  #lastingId(report, id) {
    const key = this.#keyOf(report, id);
    const known = this.#functionIds.get(key);
    if (known !== undefined) return known;
    const { names, places, kinds, files } = this.#session.report.functions;
    this.#functionIds.set(key, names.length);
    places.push(report.functions.places[id]);
    kinds.push(report.functions.kinds[id]);
    files.push(-1);
    return names.push(report.functions.names[id]) - 1;
  }

  /**
   * @param {Choice} choice
   * @param {Report} report
   */
  #showStacks(choice, report) {
    if (report.method !== "empty") {
      document.title = `${report.title} – Perilune`;
      this.#heading.textContent = report.title;
      this.#method.textContent = report.method;
      this.#board.stackCard.hidden = report.weights[0].byStack === "absent";
    }
    const functions = report.tree.functions.map((id) => this.#lastingId(report, id));
    const tree = { parents: report.tree.parents, functions, self: report.costs[0].nodes };
    const warning = report.notes.find((note) => note.warning)?.text ?? "";
    this.#board.showStacks(choice.title, tree, capitalized(warning));
    this.#link.setAttribute("href", `report?${queryOf(choice)}`);
  }
}

/** @param {Report} blank The report of an empty profile. */
export function showLive(blank) {
  new LivePage(blank).follow();
}
