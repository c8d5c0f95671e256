// The top of the live page: what is recorded, whether it is still coming, and the controls.

import { button, element, fill, muted, picker, setOptions } from "../parts/dom.js";
import { LIVE_SPANS } from "./live_choices.js";
import { capitalized, formatCountOf, formatDuration } from "../data/units.js";

/** @import { LiveChoices } from "./live_choices.js" */
/** @import { Outline } from "./live_page.js" */
/** @import { Report } from "../data/report_types.js" */

const STALE_AFTER = 3e9;

export class LiveHeader {
  #heading = element("h1", { class: "clipped" }, "Recording");
  #method = element("span", { class: "muted clipped method" });
  #state = element("span", { class: "live-state", role: "status", id: "live-state" });
  #problem = element("p", { class: "note warning", hidden: "" });
  #weight;
  #span;
  #pause;

  /**
   * @param {(changes: Partial<LiveChoices>) => void} choose
   * @param {() => void} togglePause
   */
  constructor(choose, togglePause) {
    this.#weight = picker("Weight", (weight) => choose({ weight }));
    this.#weight.hidden = true;
    this.#span = picker("Time shown", (last) =>
      choose({ last: Number(last), paused: undefined, zoomed: undefined, pinned: undefined }),
    );
    this.#pause = button({ class: "control" }, togglePause, "Pause");
    const controls = element(
      "span",
      { class: "buttons push-right" },
      this.#state,
      this.#weight,
      this.#span,
      this.#pause,
    );
    const moon = element("span", { class: "moon" });
    const titleRow = element(
      "div",
      { class: "title-row" },
      moon,
      this.#heading,
      this.#method,
      controls,
    );
    this.element = element("header", { class: "live" }, titleRow, this.#problem);
  }

  /**
   * @param {LiveChoices} choices
   * @param {Outline | undefined} outline
   * @param {string} [failure] Why the server gave no answer.
   */
  showState({ paused, zoomed, last }, outline, failure) {
    const isStill = Boolean(paused ?? zoomed);
    let state = "Live";
    if (outline && outline.age >= STALE_AFTER)
      state = `No new data for ${formatDuration(outline.age)}`;
    if (outline?.isEmpty ?? true) state = "Waiting for a recording";
    if (isStill) state = "Paused";
    if (failure) state = "Disconnected";
    fill(this.#state, [state, muted(` · ${formatCountOf(outline?.frames.count ?? 0, "frame")}`)]);
    this.#state.classList.toggle("is-live", state === "Live");
    this.#pause.textContent = isStill ? "Resume" : "Pause";
    setOptions(
      this.#span,
      Object.entries(LIVE_SPANS).map(([title, span]) => [`${span}`, title]),
      `${last}`,
    );
    this.#problem.textContent = failure
      ? `The server does not answer (${failure})`
      : (outline?.problem ?? "");
    this.#problem.hidden = !this.#problem.textContent;
  }

  /**
   * @param {Report} report
   * @param {number} weight
   */
  showProgram({ title, method, weights }, weight) {
    document.title = `${title} – Perilune`;
    this.#heading.textContent = title;
    this.#method.textContent = method;
    const known = weights.filter(({ byStack }) => byStack !== "absent");
    setOptions(
      this.#weight,
      known.map(({ name, title: text }) => [name, capitalized(text)]),
      weights[weight].name,
    );
    this.#weight.hidden = known.length < 2;
  }
}
