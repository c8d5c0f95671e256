// The call tree as rows that open and close. Calls of 5% or more start open. A search leaves only the
// stacks that it matches, opened as far as the match.

import { accuracyText, changeText, cutText } from "../parts/accuracy.js";
import { cardBody, element, fill, onKeys, table, tableRow } from "../parts/dom.js";
import {
  functionName,
  markFound,
  noStacksText,
  shapeSwitches,
  shareBar,
} from "../parts/widgets.js";

/** @import { Session, View } from "../data/session.js" */
/** @import { Frame } from "../data/stacks.js" */

const OPEN_SHARE = 0.05;
const OPEN_SHARE_OF_MATCHED = 0.005;
// A frame may have a hundred thousand children. The rest of them stand behind one more row.
const CHILD_PAGE = 100;
const DEEPEST_INDENT = 40;

/**
 * @param {Session} session
 * @returns {View}
 */
export function treeView(session) {
  const switches = shapeSwitches(session);
  const body = cardBody();
  const remark = element("span", { class: "muted" });
  const columns = [
    { title: "Share" },
    { title: "Total" },
    { title: session.baseCosts ? "Change" : "Self" },
    { title: "Function", style: "wide name-column" },
  ];
  /** @type {Map<Frame, number>} How many children each frame shows, where the reader has said. */
  const chosen = new Map();
  /** @type {HTMLTableRowElement[]} */
  let rows = [];
  /** @type {Map<Frame, HTMLElement>} */
  const rowOf = new Map();

  /** @param {Frame} frame */
  function shownChildren(frame) {
    const { matches } = session;
    const { width } = session.matchedShape.root;
    const startsOpen =
      matches && !frame.path.some(({ id }) => matches[id])
        ? frame.width >= OPEN_SHARE_OF_MATCHED * width
        : frame.width >= OPEN_SHARE * width && !(session.choices.inverted && frame.parent);
    return chosen.get(frame) ?? (startsOpen ? CHILD_PAGE : 0);
  }

  /**
   * @param {HTMLElement} row
   * @param {Frame} frame
   * @param {number} count
   */
  function showChildren(row, frame, count) {
    const position = rows.findIndex((candidate) => candidate === row);
    chosen.set(frame, count);
    update();
    rows[position].focus();
  }

  /** @param {number} depth */
  function indent(depth) {
    return element("span", {
      class: "twisty",
      style: `margin-left: ${14 * Math.min(depth - 1, DEEPEST_INDENT)}px`,
    });
  }

  /** @param {Frame} frame */
  function frameRow(frame) {
    const own = session.baseCosts
      ? changeText(session, frame.baseTotal, frame.total)
      : frame.self > 0 && session.format(frame.self);
    const name = element(
      "span",
      { class: "indented" },
      indent(frame.depth),
      functionName(session, frame.id),
    );
    const row = tableRow(columns, [
      shareBar(frame.total / session.shape.root.total),
      session.format(frame.total),
      own,
      name,
    ]);
    row.ariaLevel = String(frame.depth);
    if (session.matches?.[frame.id]) row.classList.add("matching");
    rowOf.set(frame, row);
    if (frame.children.length === 0) return row;
    const open = shownChildren(frame) > 0;
    const toggle = () => showChildren(row, frame, open ? 0 : CHILD_PAGE);
    row.ariaExpanded = String(open);
    row.addEventListener("click", toggle);
    onKeys(row, { " ": toggle, [open ? "ArrowLeft" : "ArrowRight"]: toggle });
    return row;
  }

  /** @param {Frame} frame */
  function moreRow(frame) {
    const count = shownChildren(frame);
    const text = element(
      "span",
      { class: "link" },
      indent(frame.depth + 1),
      `${frame.children.length - count} more`,
    );
    const row = tableRow(columns, ["", "", "", text]);
    const showMore = () => showChildren(row, frame, 4 * count);
    row.addEventListener("click", showMore);
    onKeys(row, { " ": showMore, ArrowRight: showMore });
    return row;
  }

  function update() {
    switches.update();
    const cut = cutText(session);
    remark.textContent = accuracyText(session, "byStack") + (cut && `, but cut. ${cut}`);
    rows = [];
    rowOf.clear();
    const pending = [{ frame: session.matchedShape.root, next: 0 }];
    while (pending.length > 0) {
      const top = pending[pending.length - 1];
      const { children } = top.frame;
      if (top.next < Math.min(children.length, shownChildren(top.frame))) {
        const frame = children[top.next++];
        rows.push(frameRow(frame));
        pending.push({ frame, next: 0 });
        continue;
      }
      if (top.next > 0 && top.next < children.length) rows.push(moreRow(top.frame));
      pending.pop();
    }
    rows.forEach((row, i) => {
      row.tabIndex = i === 0 ? 0 : -1;
      onKeys(row, { ArrowUp: () => rows[i - 1]?.focus(), ArrowDown: () => rows[i + 1]?.focus() });
    });
    const empty = element(
      "div",
      { class: "status" },
      session.shape.root.width > 0 ? "No stack matches." : noStacksText(session),
    );
    fill(body, [rows.length > 0 ? table(columns, rows, { role: "treegrid" }) : empty]);
  }

  function hits() {
    const frames = session.matchesUnder(session.matchedShape.root);
    /** @param {number} hit */
    function show(hit) {
      for (const frame of frames[hit].path) {
        const { parent } = frame;
        if (parent)
          chosen.set(
            parent,
            Math.max(shownChildren(parent), CHILD_PAGE, parent.children.indexOf(frame) + 1),
          );
      }
      update();
      markFound(rowOf.get(frames[hit]));
    }
    return { count: frames.length, show };
  }

  const toolbar = element("div", { class: "toolbar" }, ...switches.elements, remark);
  return { elements: [element("section", { class: "card filling" }, toolbar, body)], update, hits };
}
