// Paints moving shapes on a canvas of Bokeh's, on screen or for SVG. As glyphs they would be indexed,
// styled and laid out again in every frame, which halves the frame rate.
import { TURN } from "essay/figures/frames.js";
import { color } from "essay/runtime/theme.js";

const SPECK = 1.25; // radius in pixels
const corners = (count, radiusOf) =>
  Array.from({ length: count }, (_, index) => [Math.sin, (angle) => -Math.cos(angle)].map((along) => radiusOf(index) * along((index * TURN) / count)));

// At a radius of 1, in the sizes of Bokeh's own. Any other marker is a circle.
const POLYGONS = {
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  triangle: corners(3, () => 2 / Math.sqrt(3)),
  star: corners(10, (index) => (index % 2 ? 0.4 : 1)),
};

function trace(context, { x, y }, [toX, toY]) {
  context.beginPath();
  for (let point = 0, isDown = false; point < x.length; point++) {
    const isGap = Number.isNaN(x[point] + y[point]);
    if (!isGap) context[isDown ? "lineTo" : "moveTo"](toX(x[point]), toY(y[point]));
    isDown = !isGap;
  }
}

const PAINTERS = {
  area(context, shape, scales) {
    trace(context, shape, scales);
    context.fillStyle = color(shape.color);
    context.fill();
  },

  line(context, shape, scales) {
    trace(context, shape, scales);
    Object.assign(context, { strokeStyle: color(shape.color), lineWidth: shape.width });
    context.setLineDash(Array.isArray(shape.dash) ? shape.dash : []);
    context.stroke();
  },

  mark(context, { x, y, size, marker, angle, edge, color: fill }, [toX, toY]) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const polygon = POLYGONS[marker]?.map(([right, down]) => [right * cos + down * sin, down * cos - right * sin]);
    Object.assign(context, { fillStyle: color(fill), strokeStyle: color(edge), lineWidth: 1 });
    context.setLineDash([]);
    for (let point = 0; point < x.length; point++) {
      const [left, top, radius] = [toX(x[point]), toY(y[point] ?? y), (size[point] ?? size) / 2];
      // Far quicker than a path, and a speck's shape does not show.
      if (edge === "none" && (radius < SPECK || (marker === "square" && !angle))) {
        context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
        continue;
      }
      context.beginPath();
      if (polygon) polygon.forEach(([right, down], corner) => context[corner ? "lineTo" : "moveTo"](left + radius * right, top + radius * down));
      else context.arc(left, top, radius, 0, TURN);
      context.closePath();
      if (fill !== "none") context.fill();
      if (edge !== "none") context.stroke();
    }
  },

  label(context, shape, [toX, toY], font) {
    const [left, top, height] = [toX(shape.x[0]) + shape.dx, toY(shape.y[0]) + shape.dy, parseFloat(shape.font_size) + 2];
    Object.assign(context, { font: `${shape.font_style} ${shape.font_size} ${font}`, textAlign: "left", textBaseline: "middle" });
    const { width } = context.measureText(shape.text);
    const start = left - width * { left: 0, center: 0.5, right: 1 }[shape.align];
    context.fillStyle = color(shape.halo);
    if (shape.halo !== "none") context.fillRect(start - 1, top - height / 2, width + 2, height);
    context.fillStyle = color(shape.color);
    context.fillText(shape.text, start, top);
  },
};

// `styles` has each kind's default style, in the order of painting. `scales` turn x and y into pixels.
export function paintShapes(context, shapes, { styles, scales, font }) {
  context.lineJoin = "round";
  for (const kind in styles)
    for (const own of shapes) {
      if (own.kind !== kind) continue;
      const shape = { ...styles[kind], ...own };
      context.globalAlpha = shape.alpha ?? 1;
      PAINTERS[kind](context, shape, scales, font);
    }
}
