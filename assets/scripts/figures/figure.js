// A Bokeh plot in a slot of the page. Shapes are those of app/figures/shapes.py: the server's stand
// as glyphs, and a script's move on the overlay canvas. The plot view's internals stay in this file.
import { paintShapes } from "essay/figures/painter.js";
import { discard } from "essay/runtime/bokeh.js";
import { color } from "essay/runtime/theme.js";

const COLOR_STYLES = new Set(["color", "edge", "halo"]);
const figures = new Map();
const renders = new Set();
const unpainted = new Set();

/** @returns {Figure} */
export function figure(name) {
  if (!figures.has(name)) figures.set(name, new Figure(document.querySelector(`[data-figure="${name}"]`)));
  return figures.get(name);
}

// Calls `render` once before the screen next refreshes, and paints what it drew in time for that refresh.
export function nextPaint(render) {
  if (!renders.size) requestAnimationFrame(renderNow);
  renders.add(render);
}

// Painting comes last, since text on a canvas makes the browser work out the page's styles.
export function renderNow() {
  const due = [...renders];
  renders.clear();
  for (const draw of due) draw();
  for (const waiting of unpainted) waiting.paint();
  unpainted.clear();
}

function columns(kind, defaults, shapes) {
  const data = Object.fromEntries(["x", "y", ...Object.keys(defaults)].map((name) => [name, []]));
  const isPath = kind === "area" || kind === "line";
  for (const shape of shapes) {
    const rows = isPath ? 1 : shape.x.length;
    for (const name in data) {
      let value = shape[name] ?? defaults[name];
      if (COLOR_STYLES.has(name)) value = color(value);
      const perPoint = !isPath && typeof value === "object";
      for (let row = 0; row < rows; row++) data[name].push(perPoint ? value[row] : value);
    }
  }
  return data;
}

export class Figure {
  /** @param {HTMLElement} slot */
  constructor(slot) {
    this.slot = slot;
    this.canvas = slot.querySelector(".canvas");
    this.overlay = slot.querySelector(".overlay"); // covers the ranges exactly, for handles and the pointer
    this.stills = [...slot.querySelectorAll(".still")];
    this.standing = [];
    this.moving = [];
    window.addEventListener("theme", () => this.restyle());
  }

  /** @param {import("essay/runtime/messages.js").Drawing} drawing */
  show({ axes, plot, shapes, description, layout }) {
    this.description = description;
    this.layout = layout;
    this.describe();
    this.standing = shapes;
    if (axes !== this.axes) {
      this.axes = axes;
      this.built = Promise.resolve(this.built).then(() => axes === this.axes && this.embed(plot));
    } else this.fill();
    this.slot.dispatchEvent(new Event("drawing"));
  }

  /**
   * Replaces the moving shapes. Call it from `nextPaint`.
   * @param {import("essay/runtime/messages.js").Shape[]} shapes
   */
  draw(shapes) {
    this.moving = shapes;
    unpainted.add(this);
  }

  paint(layer = this.view?.canvas_view.overlays) {
    if (!this.fitted || !this.view) return;
    const { left, top, width, height } = this.view.frame.bbox;
    const [[x0, y0], [x1, y1]] = [this.pixels([0, 0]), this.pixels([1, 1])];
    const scales = [(x) => left + x0 + x * (x1 - x0), (y) => top + y0 + y * (y1 - y0)];
    const context = layer.prepare();
    context.beginPath();
    context.rect(left - 0.5, top - 0.5, width + 1, height + 1); // on whole pixels, which clips far faster
    context.clip();
    paintShapes(context, this.moving, { ...this.look, scales });
    layer.finish();
    if (this.stills.length && this.hasCaughtUp()) this.hideStills();
  }

  // Whether the plot has all that its still shows. A drawing that more will follow says so in its layout.
  hasCaughtUp() {
    return !this.layout.isPending && (this.moving.length > 0 || !this.stills[0].hasAttribute("data-moving"));
  }

  // By an animation, which leaves no trace in the HTML: a saved page has no canvas, and shows them again.
  hideStills() {
    for (const still of this.stills.splice(0))
      still.animate([{ opacity: 1 }, { opacity: 0, visibility: "hidden" }], { duration: 60, fill: "forwards" });
  }

  // Adds what is moving to the text equivalent.
  describe(words = this.movingWords) {
    this.movingWords = words;
    this.canvas.setAttribute("aria-label", [this.description, words].filter(Boolean).join(" "));
  }

  // The pointer's position in the plot's coordinates.
  at({ clientX, clientY }) {
    const { left, bottom, width, height } = this.overlay.getBoundingClientRect();
    const { x_range: x, y_range: y } = this.view.model;
    return [x.start + ((clientX - left) / width) * x.span, y.start + ((bottom - clientY) / height) * y.span];
  }

  // A point in pixels from the overlay's top left corner.
  pixels([px, py]) {
    const { x_range: x, y_range: y } = this.view.model;
    const { width, height } = this.view.frame.bbox;
    return [((px - x.start) / x.span) * width, ((y.end - py) / y.span) * height];
  }

  toSvg() {
    const layer = this.view.export("svg");
    layer.clear = () => {}; // the glyphs are on it
    this.paint(layer);
    return new DOMParser().parseFromString(layer.ctx.get_serialized_svg(true), "image/svg+xml").documentElement;
  }

  async embed(plot) {
    if (this.view) discard(this.view);
    this.view = null;
    const [view] = (await Bokeh.embed.embed_item(plot, this.canvas)).roots;
    this.view = view;
    view.el.inert = true; // or Bokeh's event layer is a tab stop with no name
    this.fitted = null;
    const { renderers } = view.model;
    const styles = Object.fromEntries(renderers.map(({ name, tags }) => [name, tags[0]]));
    this.look = { styles, font: renderers.at(-1).glyph.text_font.value };
    view.repainted.connect(() => {
      this.fitOverlay();
      this.paint();
    });
    this.restyle();
    this.fitOverlay();
    this.slot.dataset.drawn = "";
  }

  fitOverlay() {
    if (!this.view || this.fitted?.equals(this.view.frame.bbox)) return;
    const { left, top, width, height } = (this.fitted = this.view.frame.bbox);
    this.overlay.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
    this.slot.dispatchEvent(new Event("fit"));
  }

  restyle() {
    if (!this.view) return;
    const [text, rule] = [color("muted"), color("faint")];
    for (const axis of [...this.view.model.below, ...this.view.model.left])
      axis.setv({
        axis_label_text_color: text,
        major_label_text_color: text,
        axis_line_color: rule,
        major_tick_line_color: rule,
      });
    this.fill();
    this.paint();
  }

  fill() {
    for (const { name: kind, tags, data_source: source } of this.view?.model.renderers ?? []) {
      const shapes = this.standing.filter((shape) => shape.kind === kind);
      if (shapes.length || source.get_length()) source.setv({ data: columns(kind, tags[0], shapes) }, { check_eq: false });
    }
  }
}
