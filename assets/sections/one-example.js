import { Descent } from "essay/figures/descent.js";
import { figure } from "essay/figures/figure.js";
import { ordinal } from "essay/runtime/text.js";

/** @type {import("essay/runtime/messages.js").SectionScript} */
export default function (root) {
  const plane = (side) => ({
    figure: figure(`plane-${side}`),
    name: `Start, in plane ${side.toUpperCase()}`,
    pushes: [`${side}-blue`, `${side}-green`],
    words: (trace, step) => ({ [`rank-${side}`]: ordinal(trace.rank[step]) }),
  });
  const descent = new Descent(root, { a: plane("a"), b: plane("b") }, { param: "gaps", keyStep: 0.1, arrowScale: 1 });

  root.addEventListener("click", ({ target }) => {
    const plays = target.closest("[data-set]") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (plays) setTimeout(() => descent.replay()); // once the preset's own listener has sent the new start
  });
  return { descent: (traces) => descent.load(traces) };
}
