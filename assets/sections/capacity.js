import { describeFrame, drawCircle } from "essay/figures/circle.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Track } from "essay/figures/frames.js";
import { box, marks } from "essay/figures/shapes.js";
import { drawStrip } from "essay/figures/strip.js";
import { values, watch } from "essay/runtime/channel.js";
import { showHtml } from "essay/runtime/text.js";

const SIDES = ["a", "b"];

/** @type {import("essay/runtime/messages.js").SectionScript} */
export default function (root) {
  const redraw = () => nextPaint(render);
  let rungs;

  function render() {
    if (!rungs) return;
    const { capacity } = values;
    const { frames, text } = rungs[capacity];
    SIDES.forEach((side, index) => {
      const [circle, strip] = [figure(`capacity-circle-${side}`), figure(`capacity-strip-${side}`)];
      drawCircle(circle, frames[index], { layers: { second: true, lost: true } });
      drawStrip(strip, frames[index]);
      for (const plot of [circle, strip]) plot.describe(describeFrame(frames[index], circle.layout));
    });
    for (const k of [1, 2]) {
      const [a, b] = frames.map(({ top }) => [top[k - 1]]);
      figure(`capacity-top-${k}`).draw([
        box(capacity - 0.3, capacity + 0.3, 0, 120, "ink", { alpha: 0.07 }),
        marks([capacity - 0.1], a, "side-a", { size: 8, edge: "paper" }),
        marks([capacity + 0.1], b, "paper", { size: 8, edge: "side-b" }),
      ]);
    }
    for (const name in text) showHtml(name, text[name]);
  }

  watch(["capacity"], redraw);
  for (const side of SIDES) figure(`capacity-circle-${side}`).slot.addEventListener("fit", redraw);
  return {
    outdated: () => (root.ariaBusy = "true"),
    rungs(fresh) {
      rungs = fresh.map(({ model, sides, text }) => ({ text, frames: SIDES.map((side) => new Track(model, sides[side]).at(0)) }));
      root.ariaBusy = null;
      redraw();
    },
  };
}
