// The layer that only the model of three arrows has: the arrows, their scale, trails and shadows, and their handles.
import { CLASSES, TURN } from "essay/figures/frames.js";
import { Handles, rounded } from "essay/figures/handles.js";
import { DOTTED, arc, arrow, label, line, marks, outlined } from "essay/figures/shapes.js";
import { set, settled, values } from "essay/runtime/channel.js";
import { number } from "essay/runtime/text.js";

const TRAIL_POINTS = 80;

export const hasArrows = ({ weights }) => weights[0].length === 2;
export const tipsOf = ({ weights, reach }) => weights.map(([x, y]) => [x / reach, y / reach]);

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
      kept.map(({ weights }) => (Math.hypot(...weights[label]) > reach ? NaN : weights[label][axis] / reach));
    return line(along(0), along(1), names[label], { alpha: 0.5 });
  });
}

export function arrowShapes(frame, layout, { inspected, trail }) {
  const tips = tipsOf(frame);
  return [
    ...unitMark(frame.reach),
    ...(trail ? trailShapes(trail, frame.reach, layout) : []),
    ...(inspected ? shadowShapes(inspected, tips, frame.reach, layout) : []),
    ...CLASSES.flatMap((label) => arrow([0, 0], tips[label], layout.names[label])),
  ];
}

export function describeArrows({ weights }, { names }) {
  const words = weights.map(([x, y], label) => {
    const degrees = Math.round((Math.atan2(y, x) * 360) / TURN + 360) % 360;
    return `${names[label]} is ${number(Math.hypot(x, y))} long at ${degrees}°`;
  });
  return `Arrows: ${words.join(", ")}.`;
}

// Lets the reader drag the three arrows in values[name]. From the first move until the server has answered the
// last, `scale.held` is the reach that the circles keep, or the tip would slide from under the pointer. `grab` returns the frame on screen.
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
