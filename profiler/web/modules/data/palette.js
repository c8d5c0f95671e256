// The colours of frames. A frame's kind picks the family, and its name a shade that stays the same
// in every view and every run.

/** Hue, how far a name may move it, and saturation. */
const COLOUR_FAMILIES = /** @type {Record<string, number[]>} */ ({
  script: [10, 38, 90],
  foreign: [10, 38, 90],
  builtin: [200, 20, 68],
  native: [168, 14, 48],
  zone: [95, 35, 48],
  collector: [272, 0, 52],
  synthetic: [220, 0, 13],
});

export class Palette {
  /** Reads the page's current theme. */
  constructor() {
    const style = getComputedStyle(document.documentElement);
    this.dark = document.documentElement.dataset.theme === "dark";
    this.text = style.getPropertyValue("--text");
    /** For text on a frame, whose colour is light in both themes. */
    this.ink = "#151a22";
    this.muted = style.getPropertyValue("--muted");
    this.border = style.getPropertyValue("--border");
    this.raised = style.getPropertyValue("--raised");
    this.surface = style.getPropertyValue("--surface");
    this.shade = "rgb(53 132 214 / 22%)";
    this.font = `12px ${style.getPropertyValue("--sans")}`;
  }

  /**
   * @param {string} kind
   * @param {string} name
   */
  frame(kind, name) {
    let hash = 0;
    for (let i = 0; i < name.length; i++)
      hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193) >>> 0;
    const [firstHue, spread, saturation] = COLOUR_FAMILIES[kind] ?? COLOUR_FAMILIES.synthetic;
    const along = (hash % 101) / 100;
    const hue = firstHue + spread * along;
    const lightness = (spread > 30 ? 76 : 80) - 6 * along;
    if (this.dark) return `hsl(${hue} ${saturation * 0.74}% ${lightness - 12}%)`;
    return `hsl(${hue} ${saturation}% ${lightness}%)`;
  }

  /**
   * Red for growth and blue for shrinkage, at full strength for a doubling or a halving.
   * @param {number} before
   * @param {number} after
   */
  change(before, after) {
    const strength = Math.sqrt(
      Math.min(1, (2 * Math.abs(after - before)) / Math.max(before, after, 1)),
    );
    const hue = after > before ? 4 : 213;
    if (this.dark) return `hsl(${hue} ${74 * strength}% ${68 - 3 * strength}%)`;
    return `hsl(${hue} ${86 * strength}% ${88 - 17 * strength}%)`;
  }
}
