// What can be done with a function: as buttons, and as the menu that a right click opens.

import { button, element, onKeys } from "./dom.js";
import { ROOT_FUNCTION } from "../data/stacks.js";

/** @import { Session } from "../data/session.js" */

/**
 * @param {Session} session
 * @param {number} id
 * @returns {{text: string, title: string, run: () => void}[]}
 */
export function functionActions(session, id) {
  if (id === ROOT_FUNCTION || session.report.calls.callers.length === 0) return [];
  const dropped = [...new Set([...session.choices.dropped, id])];
  return [
    {
      text: "Focus",
      title: "Keep only the stacks with this function",
      run: () => session.choose({ focused: id }),
    },
    {
      text: "Drop",
      title: "Leave out the stacks with this function",
      run: () => session.choose({ dropped, selected: undefined }),
    },
  ];
}

/**
 * @param {Session} session
 * @param {number} id
 * @param {MouseEvent} event A `contextmenu` event.
 */
export function openFunctionMenu(session, id, event) {
  const actions = functionActions(session, id);
  if (actions.length === 0) return;
  event.preventDefault();
  actions.push({
    text: "Callers and callees",
    title: "",
    run: () => session.choose({ selected: id }),
  });
  if (session.report.functions.files[id] >= 0) {
    actions.push({ text: "Source", title: "", run: () => session.showFunction(id) });
  }
  const opener = /** @type {HTMLElement} */ (event.target);
  const menu = element("div", {
    class: "menu",
    role: "menu",
    "aria-label": session.label(id),
    tabindex: "-1",
  });
  const close = () => {
    opener.focus({ preventScroll: true });
    menu.remove();
  };
  const items = actions.map(({ text, title, run }) =>
    button(
      { role: "menuitem", title },
      () => {
        close();
        run();
      },
      text,
    ),
  );
  items.forEach((item, i) =>
    onKeys(item, {
      ArrowUp: () => items.at(i - 1)?.focus(),
      ArrowDown: () => items[(i + 1) % items.length].focus(),
      Escape: close,
    }),
  );
  menu.addEventListener("focusout", ({ relatedTarget }) => {
    if (!menu.contains(/** @type {Node} */ (relatedTarget))) setTimeout(() => menu.remove());
  });
  menu.append(...items);
  document.body.append(menu);
  menu.style.left = `${Math.min(event.clientX, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${Math.min(event.clientY, innerHeight - menu.offsetHeight)}px`;
  items[0].focus();
}
