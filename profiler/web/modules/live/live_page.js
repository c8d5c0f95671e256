// The page of `perilune-report --serve`, which follows a growing recording.
//
// Pause holds the whole page still. Pin holds only the flame graph, on the frame, range or run that
// it shows, while the plots move on.

import { Clock } from "../data/clock.js";
import { button, card, cardBody, element, fill } from "../parts/dom.js";
import { FrameBoard, frameTitle } from "../parts/frame_board.js";
import { frameMarks, laneName, neighbourOf } from "../parts/frame_points.js";
import {
  liveChoicesInAddress,
  moveOrigin,
  putLiveChoicesInAddress,
  rangeQuery,
  stacksQuery,
} from "./live_choices.js";
import { LiveHeader } from "./live_header.js";
import { LiveSession } from "./live_session.js";
import { runStacksHeading, runTable } from "../parts/run_list.js";
import { sumOfTrees } from "../data/stacks.js";
import { capitalized } from "../data/units.js";
import { shortPlace } from "../parts/widgets.js";

/** @import { BoardEvents } from "../parts/frame_board.js" */
/** @import { LiveChoices } from "./live_choices.js" */
/** @import { FrameMark, Frames, Functions, Lane, Range, Report, Run } from "../data/report_types.js" */

/**
 * @typedef {object} Outline What /data/frames gives.
 * @property {Frames} frames
 * @property {Run[]} runs
 * @property {Pick<Functions, "names" | "places" | "kinds">} functions Those of the runs.
 * @property {number} origin
 * @property {number} from
 * @property {number} to
 * @property {number} age Of the newest data.
 * @property {boolean} isEmpty
 * @property {string} problem
 */

const POLL_MILLISECONDS = 500;
const LISTED_RUNS = 10;
// How far to look for a frame's neighbours, at least.
const NEIGHBOURHOOD = 2e9;

/**
 * @param {string} path
 * @param {URLSearchParams} query
 */
async function fetchData(path, query) {
  const response = await fetch(`data/${path}?${query}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * The lanes of a worker are told apart by process only while two of its name run at once.
 * @param {Frames} frames
 * @param {Lane} lane
 */
function laneIndex({ lanes }, { name, process }) {
  return lanes.findIndex(
    (each) => each.name === name && (each.process === process || !each.process || !process),
  );
}

class LivePage {
  #choices = liveChoicesInAddress();
  #clock = new Clock(0, true);
  /** @type {Outline | undefined} */
  #outline;
  /** @type {Run | undefined} */
  #run;
  #frameTitle = "";
  // An answer is dropped if the reader has done something since it was asked for.
  #request = 0;
  #hasFailed = false;

  #header = new LiveHeader(
    (changes) => this.#choose(changes),
    () => this.#togglePause(),
  );
  #pin = button({ class: "control" }, () => this.#togglePin(), "Pin");
  #link = element("a", { class: "link", target: "_blank", href: "report" }, "Full report");
  #runs = cardBody("frame-list");
  #runsCard = card("Slowest zones", "", this.#runs);
  #session;
  #board;

  /** @param {Report} blank */
  constructor(blank) {
    this.#session = new LiveSession(blank);
    /** @type {BoardEvents} */
    const events = {
      zoom: (range) =>
        this.#choose({
          zoomed: range && [Math.floor(range[0]), Math.ceil(range[1])],
          pinned: undefined,
        }),
      open: (frame) => this.#open(frame, this.#outline?.frames),
      step: (direction) => this.#attempt(() => this.#step(direction)),
      pickLane: (lane) =>
        this.#choose({ lane: this.#outline?.frames.lanes[lane ?? -1], pinned: undefined }),
    };
    this.#board = new FrameBoard(this.#session, events, [this.#pin, this.#link]);
    this.#board.lists.append(this.#runsCard);
    const board = element("div", { class: "live-board" }, ...this.#board.elements);
    fill(document.body, [this.#header.element, element("main", {}, board)]);
    addEventListener("popstate", () => {
      this.#frameTitle = "";
      this.#choose(liveChoicesInAddress(), false);
    });
  }

  async follow() {
    for (;;) {
      const { paused, zoomed } = this.#choices;
      const isDue = !this.#outline || this.#hasFailed || !(paused ?? zoomed);
      if (isDue && !document.hidden)
        await this.#attempt(() => this.#refresh(this.#outline !== undefined));
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  /** @returns {Range} */
  get #shown() {
    return [this.#outline?.from ?? 0, this.#outline?.to ?? 0];
  }

  /** @param {() => Promise<void>} work */
  async #attempt(work) {
    try {
      await work();
      this.#hasFailed = false;
    } catch (error) {
      this.#hasFailed = true;
      this.#header.showState(this.#choices, this.#outline, String(error));
    }
  }

  /**
   * @param {Partial<LiveChoices>} changes
   * @param {boolean} [isStep]
   * @param {Run} [run] The one that is pinned.
   */
  #choose(changes, isStep = true, run = undefined) {
    if ("pinned" in changes) this.#run = run;
    Object.assign(this.#choices, "pinned" in changes && { frameOf: undefined }, changes);
    putLiveChoicesInAddress(this.#choices, isStep);
    this.#request++;
    this.#header.showState(this.#choices, this.#outline);
    this.#attempt(() => this.#refresh(false));
  }

  /** @param {boolean} isRoutine */
  async #refresh(isRoutine) {
    const request = this.#request;
    const choices = this.#choices;
    const still = choices.zoomed ?? choices.paused;
    const isShown = still && !isRoutine && this.#outline && `${still}` === `${this.#shown}`;
    const query = still ? rangeQuery(still) : new URLSearchParams({ last: `${choices.last}` });
    /** @type {Outline} */
    const outline = isShown ? this.#outline : await fetchData("frames", query);
    if (request !== this.#request) return;
    if (!outline.isEmpty && moveOrigin(choices, outline.origin)) return this.#choose({}, false);
    this.#showOutline(outline);
    if (isRoutine && choices.pinned) return;
    const stacks = stacksQuery(choices, this.#shown);
    this.#link.setAttribute("href", `report?${stacks}`);
    if (this.#run) return this.#showRun(this.#run);
    const report = await fetchData("stacks", stacks);
    if (request === this.#request) this.#showStacks(report);
  }

  /** @param {Outline} outline */
  #showOutline(outline) {
    const { frames, functions } = (this.#outline = outline);
    const { pinned, lane } = this.#choices;
    const clock = (this.#clock = new Clock(outline.origin, true));
    const index = lane ? laneIndex(frames, lane) : -1;
    this.#board.show({
      frames,
      clock,
      range: this.#shown,
      selected: pinned,
      lane: index < 0 ? undefined : index,
    });
    this.#header.showState(this.#choices, outline);
    this.#pin.ariaPressed = String(pinned !== undefined);
    this.#runsCard.hidden = outline.runs.length === 0;
    if (this.#runs.querySelector(":focus-visible")) return;
    const table = runTable(outline.runs.slice(0, LISTED_RUNS), {
      names: functions.names,
      moment: ({ start }) => clock.moment(start),
      place: ({ place }) => shortPlace(place),
      open: (run) => {
        const [zone, ...ids] = this.#session.lastingIds(functions, [run.zone, ...run.functions]);
        this.#choose({ pinned: [run.start, run.start + run.duration] }, true, {
          ...run,
          zone,
          functions: ids,
        });
      },
    });
    fill(this.#runs, [table]);
  }

  /**
   * @param {FrameMark} frame
   * @param {Frames | undefined} frames Those that it is among.
   * @param {boolean} [isStep]
   */
  #open(frame, frames, isStep = true) {
    if (!frames) return;
    const lane = frames.lanes[frame.lane];
    this.#frameTitle = frameTitle(frame, frames.lanes.length > 1 && laneName(lane), this.#clock);
    this.#choose({ pinned: [frame.start, frame.start + frame.duration], frameOf: lane }, isStep);
  }

  /**
   * A point of the plots may stand for several frames, so this asks for those nearby.
   * @param {number} direction
   */
  async #step(direction) {
    const { pinned, frameOf } = this.#choices;
    if (!pinned || !frameOf) return this.#board.openSlowest();
    const reach = Math.max(NEIGHBOURHOOD, pinned[1] - pinned[0]);
    /** @type {Outline} */
    const { frames } = await fetchData(
      "frames",
      rangeQuery([pinned[0] - reach, pinned[1] + reach]),
    );
    const next = neighbourOf(frameMarks(frames, laneIndex(frames, frameOf)), pinned[0], direction);
    if (next) this.#open(next, frames, false);
  }

  #togglePause() {
    const { paused, zoomed } = this.#choices;
    this.#choose({ paused: (paused ?? zoomed) ? undefined : this.#shown, zoomed: undefined });
  }

  #togglePin() {
    this.#choose({ pinned: this.#choices.pinned ? undefined : this.#shown });
  }

  /** @param {Run} run */
  #showRun(run) {
    const { report, choices } = this.#session;
    choices.weight = Math.max(
      report.weights.findIndex(({ name }) => name === "time"),
      0,
    );
    const heading = runStacksHeading(run, report.functions.names, this.#clock.moment(run.start));
    this.#board.stacks.show({ ...heading, stacks: sumOfTrees([run], 0) });
  }

  /** @param {Report | {isDeleted: true}} answer */
  #showStacks(answer) {
    const { pinned, frameOf } = this.#choices;
    const range = pinned ?? this.#shown;
    const heading = {
      subject: frameOf ? `${pinned}` : "range",
      title:
        (frameOf && this.#frameTitle) ||
        (this.#outline?.isEmpty ? "Stacks" : this.#clock.range(range)),
    };
    if ("isDeleted" in answer) {
      const whyEmpty =
        "Deleted: the recording no longer has this time; --profile-max-total-size keeps more.";
      return this.#board.stacks.show({ ...heading, whyEmpty });
    }
    if (answer.method === "empty") return this.#board.stacks.show(heading);
    const weight = Math.max(
      answer.weights.findIndex(({ name }) => name === this.#choices.weight),
      0,
    );
    this.#session.report.weights = answer.weights;
    this.#session.choices.weight = weight;
    this.#header.showProgram(answer, weight);
    this.#board.stacks.element.hidden = answer.weights[0].byStack === "absent";
    const functions = this.#session.lastingIds(answer.functions, answer.tree.functions);
    const self = answer.costs[weight].nodes;
    const covered = new Clock(answer.origin, true);
    const remarks = [
      capitalized(answer.notes.find((note) => note.warning)?.text ?? ""),
      answer.covers[0] < answer.covers[1] && `The stacks cover ${covered.range(answer.covers)}`,
      `In a terminal: ${this.#clock.flags(range)}`,
    ];
    const stacks = { parents: answer.tree.parents, functions, self, baseSelf: self.map(() => 0) };
    this.#board.stacks.show({ ...heading, stacks, remark: remarks.filter(Boolean).join(". ") });
  }
}

/** @param {Report} blank The report of an empty profile. */
export function showLive(blank) {
  new LivePage(blank).follow();
}
