// The bars beside a training circle: the points of top-2 accuracy lost in each segment, and to which class.
import { CLASSES } from "essay/figures/frames.js";
import { className, number, showHtml } from "essay/runtime/text.js";

/**
 * Returns the function that shows a frame.
 * @param {HTMLElement} root The `misses` macro of training.html.
 * @param {string} side
 */
export function bindMisses(root, side) {
  const rows = [...root.querySelectorAll(".bar")].map((bar) => [...bar.querySelectorAll("[data-bar]")]);
  const whole = 100 / rows.length; // the points that a segment holds

  /** @param {import("essay/figures/frames.js").Frame} frame */
  return ({ misses }, names) =>
    rows.forEach((parts, segment) => {
      const lost = CLASSES.map((label) => misses[3 * segment + label]);
      let total = 0;
      for (const label of CLASSES) {
        parts[label].style.transform = `translateX(${((100 * total) / whole).toFixed(1)}%) scaleX(${(lost[label] / whole).toFixed(3)})`;
        total += lost[label];
      }
      showHtml(`${side}-missed-s${segment + 1}`, number(total, 1));
      showHtml(`${side}-missed-most-s${segment + 1}`, total < 0.05 ? "" : className(names[lost.indexOf(Math.max(...lost))]));
    });
}
