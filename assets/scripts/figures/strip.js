// Draws a frame on the unrolled circle of app/figures/circle.py.
import { CLASSES, TURN, guesses, missedParts, pointsOf, score } from "essay/figures/frames.js";
import { box, line, marks, outlined } from "essay/figures/shapes.js";

const degrees = (angle) => (angle * 360) / TURN;
const ANGLES = Array.from({ length: 49 }, (_, index) => (index * TURN) / 48);
const DEGREES = ANGLES.map(degrees);

export function drawStrip(figure, frame, { sample, inspected }) {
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
  for (const [from, to, bottom, top] of missedParts(frame, stacks)) {
    const span = [degrees(from), degrees(to)];
    shapes.push(box(...span, bottom, top, "paper", { alpha: 0.75 }));
    shapes.push(...outlined(span, span.map(() => rows.labels[0] - 1), "red", 3));
  }
  for (const label of CLASSES) {
    const [arrow, color, marker] = [frame.arrows[label], names[label], markers[label]];
    const peak = (Math.atan2(arrow[1], arrow[0]) + TURN) % TURN;
    const [angles, size] = pointsOf(label, sample, frame.pulls, 9);
    const row = rows.points[1] - ((label + 0.5) * (rows.points[1] - rows.points[0])) / 3;
    shapes.push(
      line(DEGREES, ANGLES.map((angle) => height(score(arrow, angle))), color, { width: 2 }),
      marks([degrees(peak)], [height(score(arrow, peak))], color, { marker, size: 8, edge: "paper" }),
      marks(angles.map(degrees), row, color, { marker, size, alpha: 0.6 }),
    );
  }
  if (inspected) shapes.push(...outlined([inspected.degrees, inspected.degrees], [0, 100], inspected.color, 1.5));
  figure.draw(shapes);
}
