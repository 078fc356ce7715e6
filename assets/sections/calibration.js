import { set, values, watch } from "essay/runtime/channel.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Handles } from "essay/figures/handles.js";
import { marks } from "essay/figures/shapes.js";

const NAMES = ["blue", "orange", "green"];
const sum = (numbers) => numbers.reduce((total, number) => total + number);

function shares() {
  const total = sum(values.mix);
  return values.mix.map((percent) => (total ? percent / total : 1 / 3));
}

// Whole percentages that add up to 100. A point outside the triangle goes to its edge.
function mixAt([x, y], [, , [topX, topY]]) {
  const green = Math.min(Math.max(y / topY, 0), 1);
  const rounded = Math.round(100 * green);
  const orange = Math.min(Math.max(Math.round(100 * x - rounded * topX), 0), 100 - rounded);
  return [100 - rounded - orange, orange, rounded];
}

function triangle(side) {
  const plot = figure(`mixes-${side}`);
  const move = (_, point) => set({ mix: mixAt(point, plot.layout.corners) });
  const handles = new Handles(plot, [{ name: `Mix, in triangle ${side.toUpperCase()}`, look: "start" }], { keyStep: 0.02, move });
  handles.pressAnywhere();

  function render() {
    if (!plot.layout) return;
    const mix = shares();
    const [x, y] = [0, 1].map((axis) => sum(plot.layout.corners.map((corner, index) => mix[index] * corner[axis])));
    plot.draw([marks([x], [y], "ink", { size: 10, edge: "paper" })]);
    handles.place([[x, y]]);
    handles.describe([[x, y]]);
    const words = NAMES.map((name, index) => `${name} ${Math.round(100 * mix[index])}%`).join(", ");
    handles.elements[0].setAttribute("aria-valuetext", words);
  }
  const redraw = () => nextPaint(render);
  watch(["mix"], redraw);
  for (const event of ["drawing", "fit"]) plot.slot.addEventListener(event, redraw);
}

/** @type {import("essay/runtime/messages.js").SectionScript} */
export default function () {
  let surfaces;
  const render = () => Object.entries(surfaces).forEach(([side, shapes]) => figure(`expected-${side}`).draw(shapes));
  ["a", "b"].forEach(triangle);
  return {
    surfaces(fresh) {
      surfaces = fresh;
      nextPaint(render);
    },
  };
}
