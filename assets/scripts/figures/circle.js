// Draws a frame of any model inside the ring of app/figures/circle.py.
import { arrowShapes, describeArrows, hasArrows } from "essay/figures/arrows.js";
import { CLASSES, TURN, guesses, lostParts, missedParts, pointsOf } from "essay/figures/frames.js";
import { arc, area, line, marks, sector } from "essay/figures/shapes.js";
import { set } from "essay/runtime/channel.js";
import { className, number, percent } from "essay/runtime/text.js";

export const LAYERS = ["second", "first", "lost", "missed", "points"];
const STRIPES = [0.3, 0.45, 0.6];
const MOST_RED = 0.55; // of the disc's area in that direction, where every example is missed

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
      badge(0.375, stretch, { color: names[guess] });
    }
  if (layers.second)
    for (const stretch of guesses(frame, 1)) {
      const [from, to, guess] = stretch;
      for (const radius of STRIPES) shapes.push(line(...arc(radius, from, to), names[guess], { width: size / 80, alpha: 0.3 }));
      badge(STRIPES.at(-1), stretch, { color: "paper", edge: names[guess] });
    }
  return shapes;
}

// The area of red is in proportion to the accuracy lost.
const lostShapes = (frame) =>
  lostParts(frame).map(([from, to, lost]) => area(...sector(Math.sqrt(1 - MOST_RED * lost), 1, from, to), "red"));

// Empties the ring where it holds a label that the top 2 misses.
const missedShapes = (frame, { stacks }) =>
  missedParts(frame, stacks).map(([from, to, inner, outer]) => area(...sector(inner, outer, from, to), "paper", { alpha: 0.85 }));

function pointShapes(frame, sample, { names, markers }, largest) {
  return CLASSES.map((label) => {
    const [angles, size] = pointsOf(label, sample, frame.pulls, largest);
    const [x, y] = [Math.cos, Math.sin].map((along) => angles.map((angle) => (0.96 - 0.05 * label) * along(angle)));
    return marks(x, y, names[label], { marker: markers[label], size, alpha: 0.7 });
  });
}

/**
 * @param {import("essay/figures/figure.js").Figure} figure
 * @param {import("essay/figures/frames.js").Frame} frame
 * `layers` has the switches of LAYERS. `inspected` comes from frames.js, and `trail` is the frames so far.
 */
export function drawCircle(figure, frame, { layers, sample = null, inspected = null, trail = null }) {
  const { layout } = figure;
  const size = figure.fitted?.width ?? 300;
  const shapes = guessShapes(frame, layout, layers, size);
  if (layers.lost) shapes.push(...lostShapes(frame));
  if (layers.missed) shapes.push(...missedShapes(frame, layout));
  if (layers.points && sample) shapes.push(...pointShapes(frame, sample, layout, size / 36));
  if (hasArrows(frame)) shapes.push(...arrowShapes(frame, layout, { inspected, trail }));
  figure.draw(shapes);
}

export function describeFrame(frame, layout) {
  const accuracy = `Top-1 accuracy ${percent(frame.top[0])}, top-2 ${percent(frame.top[1])}.`;
  return hasArrows(frame) ? `${describeArrows(frame, layout)} ${accuracy}` : accuracy;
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
