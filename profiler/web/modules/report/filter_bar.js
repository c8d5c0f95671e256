// The filters that are on, each with a way to take it off, and what the open tab makes of them.

import { button, element, fill, muted } from "../parts/dom.js";
import { formatDuration, formatMoment } from "../data/units.js";

/** @import { Choices, Session } from "../data/session.js" */

/** @typedef {"stacks" | "times" | "nothing"} Filtered What of a tab the filters change. */

/**
 * @param {Session} session
 * @param {Filtered} filtered
 */
function filterRemark(session, filtered) {
  const { range, focused, dropped } = session.choices;
  if (filtered === "nothing") return "This tab shows the whole run.";
  if (filtered === "times") {
    const others =
      focused !== undefined || dropped.length > 0 ? " Focus and drop don't apply here." : "";
    return (range ? "Here the range chooses only among what has a time." : "") + others;
  }
  if (range && !session.range)
    return "This weight is not known by time, so the range is not applied.";
  if (range) return `The samples that are left hold ${session.format(session.costs.whole)}.`;
  if (session.weight.byStack === "absent")
    return "This weight is not known by stack, so nothing is left.";
  return `${session.formatWithShare(session.costs.whole, session.wholeCosts.whole)} is left.`;
}

/** @param {Session} session */
export function filterBar(session) {
  const made = element("div", { class: "filters", id: "filters" });

  /** @param {Filtered} filtered */
  function update(filtered) {
    const { range, focused, dropped } = session.choices;
    const { names } = session.report.functions;
    /** @type {(text: string, undo: Partial<Choices>) => HTMLElement} */
    const chip = (text, undo) =>
      button(
        { class: "control clipped", title: "Remove this filter" },
        () => session.choose(undo),
        `${text} ×`,
      );
    const chips = [
      range &&
        chip(
          `${formatMoment(range[0])} to ${formatMoment(range[1])} (${formatDuration(range[1] - range[0])})`,
          { range: undefined },
        ),
      focused !== undefined && chip(`Only ${names[focused]}`, { focused: undefined }),
      ...dropped.map((id) =>
        chip(`Without ${names[id]}`, { dropped: dropped.filter((each) => each !== id) }),
      ),
    ];
    made.hidden = !chips.some(Boolean);
    fill(made, made.hidden ? [] : [...chips, muted(filterRemark(session, filtered))]);
  }

  return { element: made, update };
}
