// The tabs that a report has.

import { flameView } from "./flame_view.js";
import { framesView } from "./frames_view.js";
import { functionView } from "./function_view.js";
import { heapView } from "./heap_view.js";
import { patternView } from "./pattern_view.js";
import { sectionView } from "./section_view.js";
import { sourceView } from "./source_view.js";
import { timelineView } from "./timeline_view.js";
import { treeView } from "./tree_view.js";
import { zonesView } from "./zones_view.js";

/** @import { Filtered } from "../report/filter_bar.js" */
/** @import { Report, Section } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */

/**
 * @typedef {object} Tab
 * @property {string} title
 * @property {boolean} shown
 * @property {(session: Session) => View} build
 * @property {Filtered} filtered
 */

/**
 * @param {Report} report
 * @returns {(Tab & {group: string})[]}
 */
export function tabsOf(report) {
  const hasCosts = [...report.costs, ...(report.baseCosts ?? [])].some(({ whole }) => whole > 0);
  const { marked, columns } = report.frames;
  const hasFrames = marked.length > 1 || marked[0] || (marked.length > 0 && !columns[0]?.isSystem);
  const hasOthers = report.sections.length > 0 || report.heap !== undefined;
  /** @type {(title: string, shown: boolean, build: Tab["build"], filtered?: Filtered) => Tab} */
  const tab = (title, shown, build, filtered = "nothing") => ({ title, shown, build, filtered });
  /** @type {(title: string, filtered?: Filtered, view?: typeof sectionView) => Tab} */
  const section = (title, filtered, view = sectionView) => {
    const found = report.sections.find((each) => each.title === title);
    return tab(
      title,
      Boolean(found),
      (session) => view(session, /** @type {Section} */ (found)),
      filtered,
    );
  };
  const groups = {
    Code: [
      tab("Flame graph", hasCosts || !hasOthers, flameView, "stacks"),
      tab("Functions", hasCosts, functionView, "stacks"),
      tab("Call tree", hasCosts, treeView, "stacks"),
      tab("Hot paths", hasCosts, (session) => patternView(session, "hotPaths")),
      tab("Suffixes", hasCosts, (session) => patternView(session, "suffixes")),
      tab("Source", report.files.length > 0, sourceView),
    ],
    "Over time": [
      tab("Timeline", report.timeline.tracks.length > 0, timelineView, "times"),
      tab("Frames", hasFrames && !report.baseCosts, framesView, "times"),
      section("Metrics"),
    ],
    Requests: [
      section("Zones", "times", zonesView),
      section("Waits"),
      section("Tasks"),
      section("Workers"),
    ],
    Memory: [
      tab("Heap", report.heap !== undefined, heapView),
      section("Memory"),
      section("GC", "times"),
    ],
  };
  return Object.entries(groups).flatMap(([group, tabs]) =>
    tabs.filter(({ shown }) => shown).map((each) => ({ ...each, group })),
  );
}
