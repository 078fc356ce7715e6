// Points of a figure that the reader moves by mouse, touch or arrow keys. They follow the pointer here,
// without waiting for the server.
import { LEAST_DRAG } from "essay/runtime/presses.js";
import { number } from "essay/runtime/text.js";

const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const LEAST_APART = 14; // pixels

// The steps [x, y] that an arrow key asks for, five with Shift. Nothing for other keys, or the browser's shortcuts.
export function keySteps({ key, shiftKey, altKey, metaKey }) {
  return altKey || metaKey ? undefined : KEYS[key]?.map((along) => along * (shiftKey ? 5 : 1));
}

export class Handles {
  /**
   * @param {import("essay/figures/figure.js").Figure} figure
   * @param {{ name: string, look?: string }[]} handles Each one's label and CSS classes.
   * @param {object} options
   * @param {number} options.keyStep How far an arrow key moves one, in the plot's units. Shift makes it five times that.
   * @param {(index: number, point: number[]) => void} options.move
   * @param {(index: number) => void} [options.grab] Before the first move of a drag.
   * @param {() => void} [options.release] After its last.
   */
  constructor(figure, handles, { keyStep, move, grab, release }) {
    this.figure = figure;
    this.keyStep = keyStep;
    this.move = move;
    this.grab = grab;
    this.release = release;
    this.points = [];
    this.spots = [];
    this.held = null;
    this.elements = handles.map(({ name, look = "" }, index) => {
      const element = Object.assign(document.createElement("div"), { className: `handle ${look}`, tabIndex: 0 });
      element.setAttribute("role", "slider");
      element.setAttribute("aria-label", name);
      element.setAttribute("aria-describedby", "handle-help");
      element.setAttribute("aria-valuenow", "0");
      element.addEventListener("pointerdown", (event) => event.button || this.drag(event));
      element.addEventListener("keydown", (event) => this.nudge(event, index));
      element.addEventListener("click", (event) => event.stopPropagation());
      return element;
    });
    figure.overlay.append(...this.elements);
    figure.slot.addEventListener("fit", () => this.place(this.points));
  }

  // For a figure with one handle. A mouse drags it from anywhere. A finger elsewhere scrolls, and a tap moves it there.
  pressAnywhere() {
    const { overlay } = this.figure;
    overlay.classList.add("inspectable");
    overlay.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && !event.button && this.follow(event, 0, true));
    overlay.addEventListener("click", (event) => {
      this.grab?.(0);
      this.move(0, this.figure.at(event));
    });
    return this;
  }

  place(points) {
    this.points = points;
    if (!this.figure.view) return;
    this.spots = points.map((point) => this.figure.pixels(point));
    // Tips that coincide fan out, so that each can be grabbed. The held one stays under the pointer.
    const fixed = this.held ? [(this.spots[this.held.index] = this.held.shift(this.spots[this.held.index]))] : [];
    this.spots.forEach((spot, index) => {
      if (index === this.held?.index) return;
      const [x, y] = spot;
      const crowded = () => fixed.some((other) => Math.hypot(other[0] - spot[0], other[1] - spot[1]) < LEAST_APART);
      for (let turn = 0; turn < 6 && crowded(); turn++)
        spot.splice(0, 2, x + 1.2 * LEAST_APART * Math.cos(turn), y + 1.2 * LEAST_APART * Math.sin(turn));
      fixed.push(spot);
    });
    this.spots.forEach(([x, y], index) => (this.elements[index].style.translate = `${x}px ${y}px`));
  }

  // What a screen reader says of each, in the model's own units.
  describe(positions) {
    positions.forEach(([x, y], index) => {
      const element = this.elements[index];
      const span = Math.ceil(Math.max(Math.abs(x), 10));
      const attributes = { min: -span, max: span, now: x.toFixed(2), text: `x ${number(x)}, y ${number(y)}` };
      for (const name in attributes) element.setAttribute(`aria-value${name}`, attributes[name]);
    });
  }

  // Touch targets overlap, so a press takes the nearest handle, whichever is on top.
  drag(event) {
    const { left, top } = this.figure.overlay.getBoundingClientRect();
    const distances = this.spots.map(([x, y]) => Math.hypot(left + x - event.clientX, top + y - event.clientY));
    this.follow(event, distances.indexOf(Math.min(...distances)));
  }

  // Moves a handle with the pointer until it is let go. With `jump`, it first comes to the pointer.
  follow(event, index, jump = false) {
    if (this.held || index < 0) return;
    event.preventDefault();
    event.stopPropagation();
    const element = this.elements[index];
    const [tip, pressed] = [this.points[index], this.figure.at(event)];
    const offset = jump ? [0, 0] : [tip[0] - pressed[0], tip[1] - pressed[1]];
    const fan = jump ? [0, 0] : this.figure.pixels(tip).map((value, axis) => this.spots[index][axis] - value);
    const moveTo = (at) => this.move(index, this.figure.at(at).map((value, axis) => value + offset[axis]));
    const listening = new AbortController();
    const on = (type, listener) =>
      window.addEventListener(type, (at) => at.pointerId === event.pointerId && listener(at), { signal: listening.signal });
    const letGo = () => {
      listening.abort();
      this.held = null;
      element.classList.remove("held");
      this.release?.();
      this.place(this.points);
    };
    this.held = { index, shift: ([x, y]) => [x + fan[0], y + fan[1]] };
    element.classList.add("held");
    if (event.isTrusted) element.setPointerCapture(event.pointerId); // a replayed press has no pointer
    element.focus({ preventScroll: true, focusVisible: false });
    // A press alone changes nothing: the drag begins once the pointer has clearly moved.
    let isDragged = false;
    const dragTo = (at) => {
      if (!isDragged && !jump && Math.hypot(at.clientX - event.clientX, at.clientY - event.clientY) < LEAST_DRAG) return;
      if (!isDragged) this.grab?.(index);
      isDragged = true;
      moveTo(at);
    };
    on("pointermove", dragTo);
    on("pointerup", letGo);
    on("pointercancel", letGo);
    if (jump) dragTo(event);
  }

  nudge(event, index) {
    const steps = keySteps(event);
    if (!steps || this.held) return;
    event.preventDefault();
    event.stopPropagation();
    this.grab?.(index);
    this.points = this.points.with(index, this.points[index].map((value, axis) => value + this.keyStep * steps[axis]));
    this.move(index, this.points[index]);
    this.release?.();
  }
}

// Positions travel with three decimals, as links hold them.
export const rounded = (point) => point.map((value) => Math.round(1000 * value) / 1000);
