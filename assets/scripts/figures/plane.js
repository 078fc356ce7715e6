// A point that the reader places on a plane of app/figures/plane.py, with its path of descent.
import { set, values } from "essay/runtime/channel.js";
import { Handles, rounded } from "essay/figures/handles.js";
import { arrow, line, marks } from "essay/figures/shapes.js";

export class Plane {
  // The start is values[param]. The red arrow is `arrowScale` times the move that descent makes.
  constructor(figure, { param, name, keyStep, arrowScale, grab }) {
    this.figure = figure;
    this.param = param;
    this.arrowScale = arrowScale;
    const move = (_, point) => {
      const ranges = [figure.view.model.x_range, figure.view.model.y_range];
      set({ [param]: rounded(point.map((value, axis) => Math.min(Math.max(value, ranges[axis].start), ranges[axis].end))) });
    };
    this.handles = new Handles(figure, [{ name, look: "start" }], { keyStep, move, grab }).pressAnywhere();
  }

  // `path` and `moves` hold x, y for each step.
  draw({ path, moves }, step) {
    const start = values[this.param];
    const [x, y] = [0, 1].map((axis) => path.filter((_, index) => index % 2 === axis));
    const point = step ? [x[step], y[step]] : start;
    const tip = point.map((value, axis) => value + this.arrowScale * moves[2 * step + axis]);
    const isPushed = Math.hypot(tip[0] - point[0], tip[1] - point[1]) > this.figure.view?.model.x_range.span / 120;
    this.figure.draw([
      line(x, y, "ink", { width: 1.5, alpha: step ? 0.3 : 0.8 }),
      line(x.subarray(0, step + 1), y.subarray(0, step + 1), "ink", { width: 2 }),
      marks([x.at(-1)], [y.at(-1)], "paper", { size: 7, edge: "ink" }),
      ...(isPushed ? arrow(point, tip, "red", { width: 3 }) : []),
      marks([point[0]], [point[1]], "ink", { size: 10, edge: "paper" }),
    ]);
    this.handles.place([start]);
    this.handles.describe([start]);
  }
}
