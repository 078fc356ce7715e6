import { set, values, watch } from "essay/runtime/channel.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Handles } from "essay/figures/handles.js";
import { box } from "essay/figures/shapes.js";
import { number } from "essay/runtime/text.js";

/** @type {import("essay/runtime/messages.js").SectionScript} */
export default function () {
  let pushes;
  const chart = figure("ten-scores");
  const redraw = () => nextPaint(render);
  const names = values.scores.map((_, index) => ({ name: index ? `Score of rival ${index}` : "Score of the true class", look: index ? "start" : "start orange" }));
  const handles = new Handles(chart, names, {
    keyStep: 0.1,
    move(index, [, height]) {
      const { limit } = chart.layout;
      set({ scores: values.scores.with(index, Math.round(10 * Math.min(Math.max(height, -limit), limit)) / 10) });
      redraw(); // a move sideways or past the limit changes no score, and the handle must come back
    },
  });

  function render() {
    if (!pushes) return;
    const { width, limit } = chart.layout;
    const bars = values.scores.map((score, index) => box(index - width / 2, index + width / 2, 0, score, index ? "faint" : "orange"));
    chart.draw([...bars, ...pushes.cut]);
    handles.place(values.scores.map((score, index) => [index, score]));
    handles.elements.forEach((element, index) => {
      const score = values.scores[index];
      const attributes = { orientation: "vertical", valuemin: -limit, valuemax: limit, valuenow: score, valuetext: number(score, 1) };
      for (const name in attributes) element.setAttribute(`aria-${name}`, attributes[name]);
    });
    for (const [side, { shapes, words }] of Object.entries(pushes.sides)) {
      figure(`ten-pushes-${side}`).draw(shapes);
      figure(`ten-pushes-${side}`).describe(words);
    }
  }

  watch(["scores"], redraw);
  return {
    pushes(fresh) {
      pushes = fresh;
      redraw();
    },
  };
}
