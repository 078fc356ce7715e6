// Draws a frame inside the ring of app/figures/circle.py, and lets the reader drag its arrows.
import { set, settled, values } from "essay/runtime/channel.js";
import { CLASSES, TURN, guesses, missedParts, pointsOf } from "essay/figures/frames.js";
import { Handles, rounded } from "essay/figures/handles.js";
import { DOTTED, arc, area, arrow, label, line, marks, outlined, sector } from "essay/figures/shapes.js";
import { className, number, percent } from "essay/runtime/text.js";

export const LAYERS = ["second", "first", "missed", "points"];
const STRIPES = [0.24, 0.4, 0.56, 0.72, 0.88];
const TRAIL_POINTS = 80;

function guessShapes(frame, { names, markers }, layers, size) {
  const shapes = [];
  const badge = (radius, [from, to, guess], style) => {
    const [x, y] = [Math.cos, Math.sin].map((along) => [radius * along((from + to) / 2)]);
    if ((to - from) * radius * size > 110) shapes.push(marks(x, y, style.color, { marker: markers[guess], size: 8, ...style }));
  };
  if (layers.first)
    for (const stretch of guesses(frame, 0)) {
      const [from, to, guess] = stretch;
      shapes.push(area(...sector(0, 1, from, to), names[guess], { alpha: 0.22 }));
      badge(0.48, stretch, { color: names[guess] });
    }
  if (layers.second)
    for (const stretch of guesses(frame, 1)) {
      const [from, to, guess] = stretch;
      for (const radius of STRIPES) shapes.push(line(...arc(radius, from, to), names[guess], { width: size / 44, alpha: 0.33 }));
      badge(0.88, stretch, { color: "paper", edge: names[guess] });
    }
  return shapes;
}

function missedShapes(frame, { stacks }) {
  return missedParts(frame, stacks).flatMap(([from, to, inner, outer]) => [
    area(...sector(inner, outer, from, to), "paper", { alpha: 0.75 }),
    ...outlined(...arc(stacks[0].at(-1), from, to), "red", 3),
  ]);
}

function pointShapes(frame, sample, { names, markers }, largest) {
  return CLASSES.map((label) => {
    const [angles, size] = pointsOf(label, sample, frame.pulls, largest);
    const [x, y] = [Math.cos, Math.sin].map((along) => angles.map((angle) => (0.96 - 0.05 * label) * along(angle)));
    return marks(x, y, names[label], { marker: markers[label], size, alpha: 0.7 });
  });
}

// The unit circle, or where that would not be legible, one of a round length that is.
function unitMark(reach) {
  const power = 10 ** Math.floor(Math.log10(reach));
  const unit = reach >= 1 && reach < 10 ? 1 : power * [5, 2, 1].find((digit) => digit * power <= reach * 1.0001);
  const radius = unit / reach;
  return [
    line(...arc(radius, 0, TURN), "muted", { dash: DOTTED, alpha: 0.8 }),
    label(0, -radius, String(Number(unit.toPrecision(1))), { font_size: "11px", halo: "paper" }),
  ];
}

function shadowShapes({ angle, scores, color }, tips, reach, { names, markers }) {
  const [x, y] = [Math.cos(angle), Math.sin(angle)];
  const shapes = [
    line([-x, 0], [-y, 0], "muted", { dash: [3, 2] }),
    ...outlined([0, 1.22 * x], [0, 1.22 * y], color, 1.5),
    marks([1.22 * x], [1.22 * y], color, { size: 9, edge: "paper" }),
  ];
  for (const label of CLASSES) {
    const [footX, footY] = [(scores[label] / reach) * x, (scores[label] / reach) * y];
    const side = 0.028 * (label - 1);
    shapes.push(
      line([tips[label][0], footX], [tips[label][1], footY], names[label], { dash: DOTTED, width: 1.5 }),
      line([-side * y, footX - side * y], [side * x, footY + side * x], names[label], { width: 4, alpha: 0.55 }),
      marks([footX], [footY], names[label], { marker: markers[label], size: 9, edge: "paper" }),
    );
  }
  return shapes;
}

function trailShapes(trail, reach, { names }) {
  const stride = Math.ceil(trail.length / TRAIL_POINTS);
  const kept = trail.filter((_, index) => index < 40 || index % stride === 0 || index === trail.length - 1);
  return CLASSES.map((label) => {
    const along = (axis) =>
      kept.map(({ arrows }) => (Math.hypot(...arrows[label]) > reach ? NaN : arrows[label][axis] / reach));
    return line(along(0), along(1), names[label], { alpha: 0.5 });
  });
}

// `layers` has the switches of LAYERS. `inspected` comes from frames.js, and `trail` is the frames so far.
export function drawCircle(figure, frame, { layers, sample = null, inspected = null, trail = null }) {
  const { layout } = figure;
  const { arrows, reach } = frame;
  const tips = arrows.map(([x, y]) => [x / reach, y / reach]);
  const size = figure.fitted?.width ?? 300;
  const shapes = [...guessShapes(frame, layout, layers, size), ...unitMark(reach)];
  if (layers.missed) shapes.push(...missedShapes(frame, layout));
  if (layers.points && sample) shapes.push(...pointShapes(frame, sample, layout, size / 36));
  if (trail) shapes.push(...trailShapes(trail, reach, layout));
  if (inspected) shapes.push(...shadowShapes(inspected, tips, reach, layout));
  for (const label of CLASSES) shapes.push(...arrow([0, 0], tips[label], layout.names[label]));
  figure.draw(shapes);
  return tips;
}

export function describeFrame({ arrows, top }, { names }) {
  const words = arrows.map(([x, y], label) => {
    const degrees = Math.round((Math.atan2(y, x) * 360) / TURN + 360) % 360;
    return `${names[label]} is ${number(Math.hypot(x, y))} long at ${degrees}°`;
  });
  return `Arrows: ${words.join(", ")}. Top-1 accuracy ${percent(top[0])}, top-2 ${percent(top[1])}.`;
}

// The scores in order, and the labels that are missed there.
export function inspectionHtml({ degrees, scores, missed }, { names }) {
  const order = CLASSES.toSorted((one, other) => scores[other] - scores[one]);
  const ranking = order.map((label, place) => {
    const sign = place === 0 ? "" : scores[label] === scores[order[place - 1]] ? " = " : " > ";
    return `${sign}${className(names[label])}&nbsp;${number(scores[label])}`;
  });
  const lost = missed.map((label) => names[label]).join(" and ");
  const verdict = missed.length
    ? `<strong class="miss">Missed: ${lost} ${missed.length > 1 ? "occur here but are" : "occurs here but is"} outside the top 2.</strong>`
    : "Every label here is in the top 2.";
  return `At ${degrees}°: ${ranking.join("")}. ${verdict}`;
}

// A click pins the direction that `degreesAt(point)` gives, and `hover` hears of a mouse passing over.
export function bindDirection(figure, degreesAt, hover = undefined) {
  const at = (event) => (Math.round(degreesAt(figure.at(event))) + 360) % 360;
  const { overlay } = figure;
  overlay.classList.add("inspectable");
  overlay.addEventListener("click", (event) => set({ pin: at(event) }));
  overlay.addEventListener("pointerleave", () => hover?.(null));
  overlay.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") hover?.(event.target === overlay ? at(event) : null);
  });
}

export const degreesAround = (point) => (Math.atan2(point[1], point[0]) * 360) / TURN;

// Lets the reader drag the three arrows in values[name]. `scale.held` keeps the circles that share it from
// rescaling until the server has answered the drag's last move. `grab` returns the frame on screen.
export function dragArrows(figure, name, scale, { suffix = "", grab, redraw }) {
  const tips = figure.layout.names.map((color) => ({
    name: `${color[0].toUpperCase()}${color.slice(1)} arrow tip${suffix}`,
    look: color,
  }));
  return new Handles(figure, tips, {
    keyStep: 0.04,
    grab() {
      scale.held = grab().reach;
      scale.grip = Symbol();
    },
    move(index, [x, y]) {
      const length = scale.held / Math.max(1, Math.hypot(x, y));
      set({ [name]: values[name].with(index, rounded([x * length, y * length])) });
    },
    async release() {
      const { grip } = scale;
      await settled();
      if (grip === scale.grip) scale.held = null;
      redraw();
    },
  });
}
