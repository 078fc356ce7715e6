// Carries out what early.js held while a part of the page was not yet live.
import { settled } from "essay/runtime/channel.js";

const HANDLE_REACH = 22; // pixels, as a handle's own size
export const LEAST_DRAG = 3; // pixels; a shorter move is a click

const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

// A press that began on a handle drags it. Any other is a click where it ended.
function pressPlot({ target, from, to }) {
  const { left, top, width, height } = target.getBoundingClientRect();
  const [start, end] = [from, to].map(([x, y]) => ({ clientX: left + x * width, clientY: top + y * height, bubbles: true }));
  const handle = [...target.querySelectorAll(".handle")].find((handle) => distance(centreOf(handle), start) < HANDLE_REACH);
  if (handle && distance(start, end) >= LEAST_DRAG)
    for (const [type, at] of Object.entries({ pointerdown: start, pointermove: end, pointerup: end }))
      handle.dispatchEvent(new PointerEvent(type, at));
  else target.querySelector(".overlay").dispatchEvent(new MouseEvent("click", end));
}

const REPLAYS = {
  click({ target }) {
    target.ariaBusy = null;
    target.click();
  },
  change({ target, entered }) {
    Object.assign(target, entered);
    for (const type of ["input", "change"]) target.dispatchEvent(new Event(type, { bubbles: true }));
  },
  pointer: pressPlot,
};

// `part` is a section, or the root for the rest of the page.
export async function goLive(part) {
  delete part.dataset.waiting;
  for (const [key, press] of window.heldPresses) {
    if (press.part !== part) continue;
    window.heldPresses.delete(key);
    REPLAYS[press.type](press);
    await settled();
  }
}
