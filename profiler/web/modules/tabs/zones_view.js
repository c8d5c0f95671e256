// Zones as requests: each name's figures, the slowest runs, and the stacks inside one of those.

import { button, card, cardBody, fill } from "../parts/dom.js";
import { runStacksHeading, runTable } from "../parts/run_list.js";
import { sectionView } from "./section_view.js";
import { Session } from "../data/session.js";
import { StackCard } from "../parts/stack_card.js";
import { sumOfTrees } from "../data/stacks.js";
import { formatMoment } from "../data/units.js";
import { momentLink, rowsAsHits, shortPlace } from "../parts/widgets.js";

/** @import { Run, Section } from "../data/report_types.js" */
/** @import { View } from "../data/session.js" */

/**
 * @param {Session} session
 * @param {Section} section
 * @returns {View}
 */
export function zonesView(session, section) {
  const { report } = session;
  const { names, files } = report.functions;
  const figures = sectionView(session, section);
  const list = cardBody("runs");
  // A run's stacks are in wall time, whichever weight is chosen.
  const inTime = new Session(
    { ...report, weights: [{ ...report.weights[0], unit: "nanoseconds" }], baseCosts: undefined },
    (changes) => "dark" in changes || session.choose(changes),
  );
  const stacks = new StackCard(inTime, "run", []);

  /** @param {Run} run */
  function place({ function: id, line, place: text }) {
    if (!text || files[id] < 0) return shortPlace(text);
    return button(
      { class: "link", title: text },
      () => session.showSource(files[id], line),
      shortPlace(text),
    );
  }

  function update() {
    const runs = report.runs.filter(
      ({ zone, text, place: line, start, duration }) =>
        session.finds(names[zone], text, line) && session.includes([start, start + duration]),
    );
    const opened = report.runs[session.choices.run ?? -1] ?? runs[0];
    figures.update();
    const made = runTable(runs, {
      names,
      place,
      opened,
      moment: ({ start, duration }) =>
        momentLink(session, [start, start + duration], formatMoment(start)),
      open: (run) => session.choose({ run: report.runs.indexOf(run) }),
    });
    fill(list, [made]);
    stacks.element.hidden = !opened;
    if (!opened) return;
    inTime.choose({ dark: session.choices.dark });
    stacks.show({
      ...runStacksHeading(opened, names, formatMoment(opened.start)),
      stacks: sumOfTrees([opened], 0),
    });
  }

  const runs = card(
    "Slowest runs",
    "each with the line at which it spent most; click one for its stacks",
    list,
  );
  return {
    elements: [...figures.elements, runs, stacks.element],
    update,
    hits: () => rowsAsHits(list),
  };
}
