// Moving shapes, with the kinds and styles of app/figures/plot.py. A dash is a list of lengths.

export const DOTTED = [2, 1];

export const area = (x, y, color, style) => ({ kind: "area", x, y, color, ...style });
export const line = (x, y, color, style) => ({ kind: "line", x, y, color, ...style });
export const marks = (x, y, color, style) => ({ kind: "mark", x, y, color, ...style });
export const label = (x, y, text, style) => ({ kind: "label", x: [x], y: [y], text, ...style });

export const box = (left, right, bottom, top, color, style) =>
  area([left, right, right, left], [bottom, bottom, top, top], color, style);

// A line that stands out on any background.
export const outlined = (x, y, color, width) => [line(x, y, "paper", { width: width + 2.5 }), line(x, y, color, { width })];

// For axes of equal scale.
export function arrow([x0, y0], [x1, y1], color, { width = 2.5, head = 11 } = {}) {
  const angle = Math.atan2(y1 - y0, x1 - x0) - Math.PI / 2;
  const tip = marks([x1], [y1], color, { marker: "triangle", size: head, angle, edge: "paper" });
  return [...outlined([x0, x1], [y0, y1], color, width), tip];
}

// Points along a circle about the origin, as [xs, ys].
export function arc(radius, from, to) {
  const pieces = Math.ceil(Math.abs(to - from) / 0.09) || 1;
  const [x, y] = [[], []];
  for (let piece = 0; piece <= pieces; piece++) {
    const angle = from + ((to - from) * piece) / pieces;
    x.push(radius * Math.cos(angle));
    y.push(radius * Math.sin(angle));
  }
  return [x, y];
}

// The outline of the part of a ring between two radii and two angles.
export function sector(inner, outer, from, to) {
  const [[x, y], [backX, backY]] = [arc(outer, from, to), inner ? arc(inner, to, from) : [[0], [0]]];
  return [x.concat(backX), y.concat(backY)];
}
