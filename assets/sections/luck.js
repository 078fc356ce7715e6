import { set, values, watch } from "essay/runtime/channel.js";
import { describeFrame, drawCircle } from "essay/figures/circle.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Track } from "essay/figures/frames.js";
import { keySteps } from "essay/figures/handles.js";
import { DOTTED, label, line, marks } from "essay/figures/shapes.js";
import { travel } from "essay/runtime/places.js";
import { number, percent, showHtml } from "essay/runtime/text.js";

const PICK_RADIUS = 24; // pixels within which the pointer picks a dot
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

async function openInTraining(opening, from) {
  const training = document.querySelector("#training figure");
  set({ ...opening, step: 0 });
  await travel("training", from);
  training.querySelector('[data-player="reset"]').click();
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) training.querySelector('[data-player="play"]').click();
}

// Lets the pointer or the keys pick one of the runs that some figures show, and open it. `runsOf()` lists them as
// { at, words, openings }, and `stepped(index, [dx, dy])` is the run that an arrow key leads to.
function bindPicking(readout, figures, { name, runsOf, stepped = (index, [dx, dy]) => index + dx + dy, open = openInTraining }) {
  const buttons = [...readout.querySelectorAll("button")];
  const cursors = figures.map(({ overlay }) => overlay.appendChild(Object.assign(document.createElement("div"), { className: "cursor" })));
  let runs = [], index = null;
  let isHeld = false; // then the pointer can cross other dots on its way to the buttons

  function pick(picked) {
    isHeld &&= picked === index;
    index = picked;
    const run = runs[index];
    readout.querySelector("p").textContent = run?.words ?? "";
    buttons.forEach((button, side) => {
      button.hidden = !run?.openings[side];
      button.textContent = run?.openings.length > 1 ? `Open ${"AB"[side]}’s start` : "Open in Training";
    });
    figures.forEach((plot, which) => {
      cursors[which].hidden = !run || !plot.view;
      if (!cursors[which].hidden) cursors[which].style.translate = plot.pixels(run.at).map((at) => `${at}px`).join(" ");
      const state = { min: 0, max: Math.max(runs.length - 1, 0), now: index ?? 0, text: run?.words ?? "none" };
      for (const key in state) plot.overlay.setAttribute(`aria-value${key}`, state[key]);
    });
  }

  function pickNear(plot, event) {
    if (!plot.view) return false;
    const [x, y] = plot.pixels(plot.at(event));
    const distances = runs.map((run) => plot.pixels(run.at)).map(([left, top]) => Math.hypot(left - x, top - y));
    const nearest = Math.min(...distances);
    if (nearest <= PICK_RADIUS) pick(distances.indexOf(nearest));
    return nearest <= PICK_RADIUS;
  }

  // Where A and B kept different starts, the reader chooses between them.
  function openPicked() {
    const openings = runs[index]?.openings ?? [];
    isHeld = openings.length > 1;
    if (isHeld) buttons[0].focus({ preventScroll: true });
    else if (openings.length) open(openings[0], readout);
  }

  function onKey(event) {
    if (event.altKey || event.metaKey || !runs.length) return;
    const direction = keySteps(event);
    if (direction) pick(index === null ? 0 : clamp(stepped(index, direction), 0, runs.length - 1));
    else if (event.key === "Home" || event.key === "End") pick(event.key === "Home" ? 0 : runs.length - 1);
    else if (event.key === "Enter") openPicked();
    else return;
    event.preventDefault();
  }

  figures.forEach((plot, which) => {
    const { overlay, slot } = plot;
    Object.assign(overlay, { role: "slider", tabIndex: 0, ariaLabel: name(which) });
    overlay.setAttribute("aria-describedby", "pick-help");
    overlay.addEventListener("pointermove", (event) => event.pointerType === "mouse" && !isHeld && pickNear(plot, event));
    overlay.addEventListener("click", (event) => (pickNear(plot, event) ? openPicked() : (isHeld = false)));
    overlay.addEventListener("focus", () => index === null && runs.length && pick(0));
    overlay.addEventListener("keydown", onKey);
    slot.addEventListener("fit", () => pick(index));
    slot.addEventListener("drawing", () => {
      runs = runsOf();
      pick(null);
    });
  });
  buttons.forEach((button, side) => (button.onclick = () => open(runs[index].openings[side], readout)));
}

const both = ([a, b]) => `A ${percent(a)}, B ${percent(b)}`;

function bindPaired(readout, plot, open = openInTraining) {
  const words = ({ seed, at, openings }) =>
    `Seed ${seed}: ${both(at)}${openings.length > 1 ? ", from different starts. Click the dot to hold it, then choose one." : ""}`;
  bindPicking(readout, [plot], {
    name: () => "Sample, from B’s worst to its best against A",
    runsOf: () => (plot.layout.runs ?? []).map((run) => ({ ...run, words: words(run) })),
    open,
  });
}

function bindMaps(readout, maps) {
  function runsOf() {
    if (!maps.every(({ layout }) => layout?.top2)) return [];
    const { axis, top2, moved, opening } = maps[0].layout;
    return Array.from(top2, (_, cell) => {
      const at = [axis[cell % axis.length], axis[Math.floor(cell / axis.length)]];
      const words = `From (${at.map((along) => number(along)).join(", ")}): ${both(maps.map(({ layout }) => layout.top2[cell]))}`;
      return { at, words, openings: [{ ...opening, start: opening.start.with(moved, at) }] };
    });
  }
  function stepped(cell, [dx, dy]) {
    const side = maps[0].layout.axis.length;
    return clamp((cell % side) + dx, 0, side - 1) + side * clamp(Math.floor(cell / side) + dy, 0, side - 1);
  }
  bindPicking(readout, maps, { name: (which) => `Start, on the map of ${"AB"[which]}`, runsOf, stepped });
}

function bindSegment(row, segment) {
  const length = row.querySelector("[data-length]");
  const cuts = [...row.querySelectorAll("[data-cut]")];
  const change = (name, value) => set({ [name]: values[name].with(segment, value) });
  length.oninput = () => change("luck_lengths", length.valueAsNumber);
  cuts.forEach((cut, which) => (cut.oninput = () => change("luck_cuts", values.luck_cuts[segment].with(which, cut.valueAsNumber))));

  function show() {
    const [low, high] = values.luck_cuts[segment].toSorted((one, other) => one - other);
    const shares = [low, high - low, 100 - high].map(Math.round);
    const words = [...row.querySelectorAll(".shares span")].map((slot, label) => {
      slot.textContent = shares[label];
      return `${shares[label]}% ${slot.classList[1]}`;
    });
    length.value = values.luck_lengths[segment];
    row.querySelector(".mix").style.cssText = `--low: ${low}%; --high: ${high}%`;
    cuts.forEach((cut, which) => Object.assign(cut, { value: values.luck_cuts[segment][which], ariaValueText: words.join(", ") }));
  }
  watch(["luck_lengths", "luck_cuts"], show);
  show();
}

export default function (root) {
  const readout = (question) => root.querySelector(`[data-picked="${question}"]`);
  const cost = figure("luck-cost");
  const rings = { a: figure("luck-ring-a"), b: figure("luck-ring-b") };
  let own, trained;

  function drawOwnArrows() {
    if (!own) return;
    const [[top1, top2], { left }] = [own, cost.layout];
    const x = Math.max(top2, left + 1);
    const words = `Your arrows have ${percent(top2)} top-2 and ${percent(top1)} top-1${top2 < left ? ", which is off the chart to the left" : ""}.`;
    // The label keeps to the foot of the chart, clear of the losses.
    const align = x < left + (100 - left) / 4 ? "left" : x > 100 - (100 - left) / 4 ? "right" : "center";
    const foot = top1 > 6 && top1 < 15 ? 19 : 11;
    cost.draw([
      line([x, x], [foot, top1], "ink", { dash: DOTTED }),
      marks([x], [top1], "ink", { marker: "star", size: 14, edge: "paper" }),
      label(x, foot, `${top2 < left ? "← " : ""}your arrows`, { color: "ink", halo: "paper", font_size: "11px", align }),
    ]);
    cost.describe(words);
    showHtml("luck-own-arrows", words);
  }

  function drawRings() {
    for (const [side, ring] of Object.entries(rings)) {
      const frame = trained && new Track(trained.model, trained.sides[side]).at(0);
      if (frame) drawCircle(ring, frame, { layers: { second: true, lost: true } });
      else ring.draw([]);
      ring.describe(frame ? describeFrame(frame, ring.layout) : "");
    }
  }

  bindPaired(readout("samples"), figure("luck-samples"));
  bindMaps(readout("traps"), [figure("luck-map-a"), figure("luck-map-b")]);
  bindPicking(readout("cost"), [cost], { name: () => "Loss, from the best top-2 down", runsOf: () => cost.layout.runs ?? [] });
  root.querySelector(".tradeoff tbody").addEventListener("click", ({ target }) => {
    const row = target.closest("[data-run]")?.dataset.run;
    if (row) openInTraining(cost.layout.runs[row].openings[0], cost.slot);
  });
  bindPaired(readout("data"), figure("luck-data"), async (opening) => set(opening));
  root.querySelectorAll(".segments tbody tr").forEach(bindSegment);
  cost.slot.addEventListener("drawing", () => nextPaint(drawOwnArrows));
  for (const ring of Object.values(rings)) ring.slot.addEventListener("fit", () => nextPaint(drawRings));

  return {
    ownArrows(accuracies) {
      own = accuracies;
      nextPaint(drawOwnArrows);
    },
    trained(ends) {
      trained = ends;
      nextPaint(drawRings);
    },
  };
}
