// The timeline's tab.

import { button, element } from "./dom.js";
import { Timeline } from "./timeline.js";
import { formatCount } from "./units.js";

/** @import { Session, View } from "./session.js" */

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
    element(
      "span",
      { class: "muted push-right" },
      "Drag to pan. Ctrl and wheel, or a double click, to zoom.",
    ),
  );
  const { omitted } = session.report.timeline;
  const remark = `${formatCount(omitted)} short or deep spans are left out. A .trace.json export has them all.`;
  const status = omitted > 0 && element("div", { class: "status muted" }, remark);
  return {
    elements: [
      element("section", { class: "card filling" }, toolbar, ...timeline.elements, status),
    ],
    update: () => timeline.redraw(),
  };
}
