// Zooming and searching in a flame graph that is an .svg file. export/svg.cpp draws what this reads.

const PICTURE_LEFT = 12;
const PICTURE_WIDTH = 1176;
const CHARACTER_WIDTH = 6.7;
const SLACK = 1e-6;

/** @param {string} id */
const part = (id) => /** @type {Element} */ (document.getElementById(id));

const boxes = Array.from(part("frames").children, (group) => {
  const rect = /** @type {Element} */ (group.querySelector("rect"));
  const top = Number(rect.getAttribute("y"));
  const text =
    group.querySelector("text") ??
    group.appendChild(document.createElementNS(group.namespaceURI, "text"));
  text.setAttribute("y", String(top + 12));
  return {
    group,
    rect,
    text,
    top,
    label: (group.querySelector("title")?.textContent ?? "").replace(/ \([^(]*\)$/, ""),
    from: Number(group.getAttribute("data-from")),
    share: Number(group.getAttribute("data-share")),
    colour: rect.getAttribute("fill") ?? "",
  };
});

/** @param {(typeof boxes)[number]} target */
function zoomTo(target) {
  /** @type {(outer: typeof target, inner: typeof target) => boolean} */
  const holds = (outer, inner) =>
    outer.top <= inner.top &&
    inner.from >= outer.from - SLACK &&
    inner.from + inner.share <= outer.from + outer.share + SLACK;
  for (const box of boxes) {
    const isCaller = holds(box, target);
    box.group.setAttribute("display", isCaller || holds(target, box) ? "inline" : "none");
    const scale = PICTURE_WIDTH / target.share;
    const left = PICTURE_LEFT + (isCaller ? 0 : (box.from - target.from) * scale);
    const width = isCaller ? PICTURE_WIDTH : box.share * scale;
    box.rect.setAttribute("x", String(left));
    box.rect.setAttribute("width", String(width > 2 ? width - 0.6 : width));
    box.text.setAttribute("x", String(left + 4));
    const columns = Math.floor((width - 8) / CHARACTER_WIDTH);
    const cut = columns < 3 ? "" : `${box.label.slice(0, columns - 1)}…`;
    box.text.textContent = box.label.length <= columns ? box.label : cut;
  }
  part("reset").setAttribute("visibility", target === boxes[0] ? "hidden" : "visible");
}

function search() {
  const query = (prompt("Search for part of a name:") ?? "").toLowerCase();
  let matched = 0;
  let countedUntil = 0;
  // Callers come first, so a match inside another is not counted again.
  for (const { rect, label, from, share, colour } of boxes) {
    const matches = query !== "" && label.toLowerCase().includes(query);
    rect.setAttribute("fill", matches ? "#e896e8" : colour);
    if (!matches || from < countedUntil - SLACK) continue;
    matched += share;
    countedUntil = from + share;
  }
  part("matched").textContent = query && `Matched ${(100 * matched).toFixed(1)}%`;
}

for (const box of boxes) box.group.addEventListener("click", () => zoomTo(box));
part("reset").addEventListener("click", () => zoomTo(boxes[0]));
part("search").addEventListener("click", search);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && boxes.length > 0) zoomTo(boxes[0]);
  if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  search();
});
