// Runs in the head, as a plain script. What the reader does to a part of the page that is still data-waiting is held
// here, and presses.js carries it out once that part is live.
{
  const root = document.documentElement;
  const held = (window.heldPresses = new Map());
  const hold = (key, press) => {
    held.delete(key); // an impatient second press on Play must not pause
    held.set(key, press);
  };
  const listen = (type, listener) => window.addEventListener(type, listener, true);

  listen("click", (event) => {
    const target = event.target.closest("button:not([popovertarget])");
    const part = target?.matches("[data-copy]") ? root : target?.closest("[data-waiting]");
    if (!part?.matches("[data-waiting]")) return;
    event.stopPropagation();
    target.ariaBusy = "true";
    hold(target.matches('[data-player="step"]') ? event : target, { part, target, type: "click" });
  });

  for (const type of ["input", "change"])
    listen(type, (event) => {
      const target = /** @type {HTMLInputElement} */ (event.target);
      const part = target.matches("[data-param]") ? root : target.closest("[data-waiting]");
      if (!part?.matches("[data-waiting]")) return;
      event.stopPropagation();
      const { value, checked } = target;
      hold(target, { part, target, type: "change", entered: target.type === "file" ? {} : { value, checked } });
    });

  // On a plot: where the pointer went down and up, as shares of its size. A scroll by touch has no pointerup.
  let down;
  const within = (plot, { clientX, clientY }) => {
    const { left, top, width, height } = plot.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  };
  listen("pointerdown", (event) => {
    const target = event.target.closest("section[data-waiting] [data-figure]");
    down = target && !event.button && { part: target.closest("section"), target, from: within(target, event) };
    if (down) event.stopPropagation();
  });
  listen("pointerup", (event) => down && hold(down.target, { ...down, type: "pointer", to: within(down.target, event) }));

  if (!root.dataset.theme) {
    root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    try {
      if (localStorage.theme) root.dataset.theme = localStorage.theme;
    } catch {} // storage is closed to some iframes
  }
}
