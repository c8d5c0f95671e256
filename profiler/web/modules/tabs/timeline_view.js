// The timeline's tab.

import { button, element } from "../parts/dom.js";
import { Timeline } from "./timeline.js";
import { formatCount, formatDuration } from "../data/units.js";

/** @import { Moments } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */

/** @param {Moments} moments */
function timelineLosses({ dropped, ringStart, hasOutline, omitted }) {
  const before = hasOutline
    ? "has only thinned samples, long pauses and the calls that ended later"
    : "is missing";
  const losses = [
    dropped > 0 &&
      `The event ring dropped ${formatCount(dropped)} events, so the first ${formatDuration(ringStart)} ${before}; --profile-max-events keeps more.`,
    omitted > 0 &&
      `${formatCount(omitted)} short or deep spans are left out of the page; a .trace.json export has them.`,
  ];
  return losses.filter(Boolean).join(" ");
}

/**
 * @param {Session} session
 * @returns {View}
 */
export function timelineView(session) {
  const timeline = new Timeline(session);
  const toolbar = element(
    "div",
    { class: "toolbar" },
    button({ class: "control" }, () => timeline.zoom(0.5), "Zoom in"),
    button({ class: "control" }, () => timeline.zoom(2), "Zoom out"),
    button({ class: "control" }, () => timeline.showAll(), "Show all"),
    button({ class: "control" }, () => timeline.chooseShown(), "Choose this range"),
    element(
      "span",
      { class: "muted push-right" },
      "Drag to choose a range, or with Shift to pan. Ctrl and wheel zooms. Click a span for its source.",
    ),
  );
  const losses = timelineLosses(session.report.timeline);
  const status = losses && element("div", { class: "status muted", id: "losses" }, losses);
  return {
    elements: [
      element("section", { class: "card filling" }, toolbar, ...timeline.elements, status),
    ],
    update: () => timeline.update(),
    hits: () => timeline.hits(),
  };
}
