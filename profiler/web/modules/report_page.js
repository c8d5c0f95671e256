// Puts a report on the page. A view is built when its tab is first opened.

import { element } from "./dom.js";
import { flameView } from "./flame_view.js";
import { framesView } from "./frames_view.js";
import { functionView } from "./function_view.js";
import { pageHeader } from "./header.js";
import { heapView } from "./heap_view.js";
import { patternView } from "./pattern_view.js";
import { sectionView } from "./section_view.js";
import { Session } from "./session.js";
import { sourceView } from "./source_view.js";
import { timelineView } from "./timeline_view.js";
import { treeView } from "./tree_view.js";

/** @import { Report } from "./report_types.js" */
/** @import { View } from "./session.js" */

/** @typedef {{title: string, shown: boolean, build: (session: Session) => View}} Tab */

/**
 * @param {Report} report
 * @returns {Tab[]}
 */
function tabsOf(report) {
  const hasCosts = [...report.costs, ...(report.baseCosts ?? [])].some(({ whole }) => whole > 0);
  const { marked, columns } = report.frames;
  const hasFrames = marked.length > 1 || marked[0] || (marked.length > 0 && !columns[0]?.isSystem);
  const hasOthers = report.sections.length > 0 || report.heap !== undefined;
  /** @type {Tab[]} */
  const tabs = [
    { title: "Flame graph", shown: hasCosts || !hasOthers, build: flameView },
    { title: "Functions", shown: hasCosts, build: functionView },
    { title: "Call tree", shown: hasCosts, build: treeView },
    { title: "Hot paths", shown: hasCosts, build: (session) => patternView(session, "hotPaths") },
    { title: "Suffixes", shown: hasCosts, build: (session) => patternView(session, "suffixes") },
    { title: "Heap", shown: report.heap !== undefined, build: heapView },
    { title: "Source", shown: report.files.length > 0, build: sourceView },
    { title: "Timeline", shown: report.timeline.tracks.length > 0, build: timelineView },
    { title: "Frames", shown: hasFrames && !report.baseCosts, build: framesView },
  ];
  for (const section of report.sections) {
    tabs.push({
      title: section.title,
      shown: true,
      build: (session) => sectionView(session, section),
    });
  }
  return tabs.filter(({ shown }) => shown);
}

/** @param {Report} report */
export function showReport(report) {
  const tabs = tabsOf(report);
  const session = new Session(report, update);
  const header = pageHeader(
    session,
    tabs.map(({ title }) => title),
  );
  const main = element("main");
  /** @type {Map<string, {view: View, panel: HTMLElement}>} */
  const built = new Map();

  function update() {
    const { title, build } = tabs.find((tab) => tab.title === session.choices.view) ?? tabs[0];
    let entry = built.get(title);
    if (!entry) {
      const view = build(session);
      entry = {
        view,
        panel: element("div", { role: "tabpanel", "aria-label": title }, ...view.elements),
      };
      built.set(title, entry);
      main.append(entry.panel);
    }
    for (const { panel } of built.values()) panel.hidden = panel !== entry.panel;
    header.update();
    entry.view.update();
  }

  document.title = `${report.title} – Perilune`;
  document.body.append(header.element, main);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => session.choose({ dark: prefersDark.matches }));
  session.choose({ view: tabs[0].title, dark: prefersDark.matches });
}
