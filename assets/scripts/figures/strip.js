// Draws a frame of any model on the unrolled circle of app/figures/circle.py.
import { CLASSES, TURN, guesses, lostParts, missedParts, pointsOf, score } from "essay/figures/frames.js";
import { box, line, marks, outlined } from "essay/figures/shapes.js";

const degrees = (angle) => (angle * 360) / TURN;
const POINTS_A_WAVE = 24;

export function drawStrip(figure, frame, { sample = null, inspected = null } = {}) {
  const { rows, names, markers, stacks } = figure.layout;
  const [low, high] = rows.scores;
  const height = (value) => (low + high) / 2 + (value / frame.reach) * ((high - low) / 2);
  const shapes = [];

  [rows["1st"], rows["2nd"]].forEach(([bottom, top], rank) => {
    for (const [from, to, guess] of guesses(frame, rank)) {
      shapes.push(box(degrees(from), degrees(to), bottom, top, names[guess], { alpha: rank ? 0.55 : 0.85 }));
      if (to - from > 0.2)
        shapes.push(marks([degrees(from + to) / 2], [(bottom + top) / 2], "paper", { marker: markers[guess], size: 6 }));
    }
  });
  for (const [from, to, bottom, top] of missedParts(frame, stacks))
    shapes.push(box(degrees(from), degrees(to), bottom, top, "paper", { alpha: 0.85 }));
  const [deepest, edge] = rows.lost;
  for (const [from, to, lost] of lostParts(frame)) shapes.push(box(degrees(from), degrees(to), edge - lost * (edge - deepest), edge, "red"));

  const pieces = POINTS_A_WAVE * (1 + Math.max(...frame.model.frequencies));
  const angles = Array.from({ length: pieces + 1 }, (_, index) => (index * TURN) / pieces);
  for (const label of CLASSES) {
    const [color, marker] = [names[label], markers[label]];
    const curve = angles.map((angle) => height(score(frame, label, angle)));
    const peak = curve.indexOf(Math.max(...curve));
    shapes.push(
      line(angles.map(degrees), curve, color, { width: 2 }),
      marks([degrees(angles[peak])], [curve[peak]], color, { marker, size: 8, edge: "paper" }),
    );
    if (!sample) continue;
    const [at, size] = pointsOf(label, sample, frame.pulls, 9);
    const row = rows.points[1] - ((label + 0.5) * (rows.points[1] - rows.points[0])) / 3;
    shapes.push(marks(at.map(degrees), row, color, { marker, size, alpha: 0.6 }));
  }
  if (inspected) shapes.push(...outlined([inspected.degrees, inspected.degrees], [0, 100], inspected.color, 1.5));
  figure.draw(shapes);
}
