// Builds elements. Text only ever enters the page as text nodes, never as markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, children);
  return made;
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} onClick
 * @param {Child[]} children
 */
export function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick();
  });
  return made;
}

/** @param {Child[]} children */
export function muted(...children) {
  return element("span", { class: "muted" }, ...children);
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {Child[]} children
 */
export function card(title, remark, ...children) {
  const heading = element("h2", {}, title, muted(remark));
  return element(
    "section",
    { class: "card" },
    element("div", { class: "toolbar" }, heading),
    ...children,
  );
}

/**
 * A card's contents, which scroll, by keyboard too.
 * @param {string} [style]
 * @param {Child[]} children
 */
export function cardBody(style = "", ...children) {
  return element("div", { class: `card-body ${style}`, tabindex: "0" }, ...children);
}

/**
 * @param {string} label
 * @param {(value: string) => void} onChange
 */
export function picker(label, onChange) {
  const made = element("select", { class: "control", "aria-label": label });
  made.addEventListener("change", () => onChange(made.value));
  return made;
}

/**
 * Leaves the options alone while they are the same, since the list may be open.
 * @param {HTMLSelectElement} select
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 */
export function setOptions(select, options, chosen) {
  const key = JSON.stringify(options);
  if (select.dataset.options !== key) {
    select.dataset.options = key;
    fill(
      select,
      options.map(([value, text]) => element("option", { value }, text)),
    );
  }
  select.value = chosen;
}

/**
 * Runs an action when a key is pressed anywhere but in a field.
 * @param {string} key
 * @param {() => void} action
 */
export function onShortcut(key, action) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== key || event.ctrlKey || event.metaKey) return;
    if (event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    action();
  });
}

/** @typedef {{title: Child, style?: string}} Column `style` is the class of its cells. */

/**
 * @param {Column[]} columns
 * @param {Child[]} cells
 */
export function tableRow(columns, cells) {
  const made = columns.map((column, i) => element("td", { class: column.style ?? "" }, cells[i]));
  return element("tr", {}, ...made);
}

/**
 * @param {Column[]} columns
 * @param {HTMLElement[]} rows
 * @param {Record<string, string>} [attributes]
 */
export function table(columns, rows, attributes = {}) {
  const heads = columns.map(({ title, style = "" }) => {
    const alignment = style.includes("left")
      ? "left"
      : /wide|code/.test(style)
        ? "left stretched"
        : style;
    return element(title ? "th" : "td", { class: alignment }, title);
  });
  const body = element("tbody");
  fill(body, rows);
  const titled = columns.some((column) => column.title);
  return element(
    "table",
    attributes,
    titled && element("thead", {}, element("tr", {}, ...heads)),
    body,
  );
}

/**
 * Runs the action that `actions` has for a pressed key, instead of the browser's.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.key === " " && event.target !== target) return;
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key))
      return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key](event);
  });
}
