import { set, values, watch } from "essay/runtime/channel.js";
import { dragArrows, tipsOf } from "essay/figures/arrows.js";
import { LAYERS, bindDirection, degreesAround, describeFrame, drawCircle, inspectionHtml } from "essay/figures/circle.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Track, inspect } from "essay/figures/frames.js";
import { rounded } from "essay/figures/handles.js";
import { bindMisses } from "essay/figures/misses.js";
import { Player, bindTransport } from "essay/figures/player.js";
import { label, line, marks } from "essay/figures/shapes.js";
import { drawStrip } from "essay/figures/strip.js";
import { percent, showHtml } from "essay/runtime/text.js";

const SECONDS = 8;
const LABEL_GAP = 9; // points of accuracy between two labels of the chart

/** @type {import("essay/runtime/messages.js").SectionScript} */
export default function (root) {
  const redraw = () => nextPaint(render);
  const player = new Player({
    seconds: () => SECONDS / values.speed,
    onChange: redraw,
    position: () => (run ? { step: run.steps[Math.floor(player.wanted)] } : {}),
  });
  const showTransport = bindTransport(root.querySelector("figure"), player);
  const chart = figure("accuracy");
  const scale = { held: null };
  const sides = ["a", "b"].map((id) => ({
    id,
    circle: figure(`circle-${id}`),
    strip: figure(`strip-${id}`),
    showMisses: bindMisses(root.querySelector(`[data-misses="${id}"]`), id),
    track: null,
    handles: null,
  }));
  let run, hovered = null, grabbedRun = null;

  // At the start, and from a grab until its new run is announced, the arrows are the reader's own.
  function onScreen({ track }) {
    const frame = track.at(player.frame);
    if (player.playing || (player.frame && grabbedRun !== run)) return frame;
    return { ...frame, weights: values.start, reach: scale.held ?? frame.reach };
  }

  function grab(side) {
    const frame = onScreen(side);
    if (player.frame || player.playing) {
      player.pause();
      grabbedRun = run;
      set({ start: frame.weights.map(rounded) });
    }
    return frame;
  }

  function phase({ id }, step) {
    const { warmed } = run.sides[id];
    if (!step) return "at the start";
    if (step >= run.phaseSteps * (warmed ? 2 : 1)) return run.stoppedShort?.[id] ? "stopped before it settled" : "finished";
    return warmed && step <= run.phaseSteps ? "warm start: following softmax" : "training";
  }

  function drawChart() {
    const last = player.length - 1;
    const x = Float32Array.from({ length: player.frame + 1 }, (_, index) => index / last);
    const curves = sides.flatMap(({ id, track }) =>
      [1, 2].map((k) => ({ id, k, y: x.map((_, index) => track.at(index).top[k - 1]) })),
    );
    // The labels keep to the margin, level with each curve's end, where they can cover nothing.
    let above = 100 + LABEL_GAP;
    const shapes = curves
      .toSorted((one, other) => other.y.at(-1) - one.y.at(-1))
      .flatMap(({ id, k, y }, place) => {
        above = Math.max(Math.min(y.at(-1), above - LABEL_GAP), (3.5 - place) * LABEL_GAP);
        const color = `side-${id}`;
        const style = { color, align: "left", dx: 7, font_style: k === 2 ? "bold" : "normal" };
        return [
          line(x, y, color, { width: k === 2 ? 2.5 : 1.2, dash: id === "a" ? [] : [6, 3] }),
          marks([x.at(-1)], [y.at(-1)], color, { size: k === 2 ? 6 : 4 }),
          label(1, above, `${id.toUpperCase()} top-${k}`, style),
        ];
      });
    chart.draw(shapes);
  }

  function render() {
    if (!run) return;
    const step = run.steps[player.frame];
    const direction = hovered ?? values.pin;
    const standings = [];
    for (const side of sides) {
      const { id, circle, strip, track } = side;
      const frame = onScreen(side);
      const inspected = direction === null ? null : inspect(frame, direction);
      const view = { layers: values, sample: run.sample, inspected };
      const trail = grabbedRun === run ? null : track.frames.slice(0, player.frame + 1);
      const suffix = `, in circle ${id.toUpperCase()}`;
      side.handles ??= dragArrows(circle, "start", scale, { suffix, grab: () => grab(side), redraw });
      drawCircle(circle, frame, { ...view, trail });
      side.handles.place(tipsOf(frame));
      side.showMisses(frame, circle.layout.names);
      drawStrip(strip, frame, view);
      for (const k of [1, 2]) showHtml(`${id}-top-${k}`, percent(frame.top[k - 1]));
      showHtml(`phase-${id}`, phase(side, step));
      showHtml(`inspect-${id}`, inspected ? inspectionHtml(inspected, circle.layout) : "");
      if (player.playing) continue;
      const words = describeFrame(frame, circle.layout);
      side.handles.describe(frame.weights);
      circle.describe(words);
      strip.describe(words);
      standings.push(`${id.toUpperCase()} has ${percent(frame.top[1])} top-2 and ${percent(frame.top[0])} top-1`);
    }
    drawChart();
    const position = `step ${step} of ${run.steps.at(-1)}`;
    showHtml("step", position);
    showTransport(position);
    if (player.playing) return;
    const summary = `At ${position}, ${standings.join("; ")}.`;
    chart.describe(summary);
    if (!scale.held) showHtml("standings", summary);
  }

  const hover = (degrees) => {
    if (degrees !== hovered) redraw();
    hovered = degrees;
  };
  for (const { circle, strip } of sides) {
    bindDirection(circle, degreesAround, hover);
    bindDirection(strip, ([degrees]) => Math.min(degrees, 359), hover);
    circle.slot.addEventListener("fit", redraw);
  }
  watch(["start", "pin", ...LAYERS], redraw);

  return {
    run(header) {
      if (header.id === run?.id) return redraw(); // after a reconnect
      // A link's step belongs to the run that the page opens with.
      const distances = header.steps.map((step) => Math.abs(step - (run ? 0 : values.step)));
      run = header;
      root.ariaBusy = "true"; // until the sentences about this run arrive
      for (const side of sides) side.track = new Track(run.model, run.sides[side.id].first);
      player.load(run.steps.length, 1, distances.indexOf(Math.min(...distances)));
    },
    stoppedShort({ id, sides: flags }) {
      if (id === run.id) run.stoppedShort = flags;
      root.ariaBusy = null;
      redraw();
    },
    chunk({ id, first, end, sides: columns }) {
      if (id !== run.id) return;
      for (const side of sides) side.track.put(first, columns[side.id]);
      player.receive(end);
    },
  };
}
