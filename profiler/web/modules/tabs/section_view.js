// Shows a terminal view's tables as cards, so that the two always have the same figures.

import { button, card, cardBody, element, fill, table, tableRow } from "../parts/dom.js";
import { functionName, momentLink, shareBar, shortPlace } from "../parts/widgets.js";

/** @import { Block, Cell, Section } from "../data/report_types.js" */
/** @import { Session, View } from "../data/session.js" */

// A table with more gets the whole width.
const MOST_COLUMNS_OF_HALF = 5;

/**
 * @param {Session} session
 * @param {Cell} cell
 */
function sectionCell(session, { text, tone, share, function: id, line, span }) {
  if (span) return momentLink(session, span, text);
  if (share !== undefined) return shareBar(share);
  if (id !== undefined && line === undefined) return functionName(session, id, { brief: true });
  const file = id === undefined ? -1 : session.report.functions.files[id];
  if (file < 0) return element("span", { class: `tone-${tone}` }, text);
  const place = shortPlace(text);
  return button({ class: "link", title: text }, () => session.showSource(file, line ?? 0), place);
}

/**
 * @param {Session} session
 * @param {Block} block
 */
function sectionTable(session, { columns = [], rows = [] }) {
  const styled = columns.map(({ title, left }, i) => {
    const style = i + 1 === columns.length ? "wide name-column" : "left";
    return { title, style: left ? style : "" };
  });
  const made = rows
    .filter((cells) => session.finds(...cells.map(({ text }) => text)))
    .filter((cells) => cells.every(({ span }) => !span || session.includes(span)))
    .map((cells) =>
      tableRow(
        styled,
        cells.map((cell) => sectionCell(session, cell)),
      ),
    );
  return cardBody(columns.length > MOST_COLUMNS_OF_HALF ? "broad" : "", table(styled, made));
}

/**
 * @param {Session} session
 * @param {Section} section
 * @returns {View}
 */
export function sectionView(session, { title, blocks }) {
  const cards = element("div", { class: "sections" });

  function update() {
    /** @type {HTMLElement[]} */
    const made = [];
    for (const block of blocks) {
      if (block.title || made.length === 0)
        made.push(card(block.title ?? title, block.title ? (block.text ?? "") : ""));
      if (block.title) continue;
      made[made.length - 1].append(
        block.rows ? sectionTable(session, block) : element("p", { class: "muted" }, block.text),
      );
    }
    fill(cards, made);
  }

  return { elements: [cards], update };
}
