import { set, values, watch } from "essay/runtime/channel.js";
import { degreesAround } from "essay/figures/circle.js";
import { Descent } from "essay/figures/descent.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Handles } from "essay/figures/handles.js";
import { Player, bindTransport } from "essay/figures/player.js";
import { line, marks } from "essay/figures/shapes.js";
import { number, percent, showHtml } from "essay/runtime/text.js";

const TRAIL_DEPTH = 0.85; // of the radius, over a whole run

const polar = (degrees, radius = 1) => [Math.cos, Math.sin].map((along) => radius * along((degrees * Math.PI) / 180));
const asStart = (degrees) => (Math.round(10 * (degrees + 360)) % 3600) / 10;

function distances(root) {
  const pushes = ["positive", "negative"];
  const way = (push) => (!Number(number(Math.abs(push))) ? "left alone" : push < 0 ? "pulled closer" : "pushed away");
  const words = ({ push }, step) => Object.fromEntries(pushes.map((pair, axis) => [`cl-way-${pair}`, way(push[2 * step + axis])]));
  const plane = { figure: figure("distances"), name: "Start, in the plane of distances", pushes, words };
  const descent = new Descent(root, { distances: plane }, { param: "cl_distances", keyStep: 0.02, arrowScale: 0.15, signed: false });
  return (traces) => descent.load(traces);
}

function embeddings(root) {
  let run, handles;
  let grabbedAt = 0; // the step that a grab made the start, until the run from there arrives
  const disc = figure("embeddings");
  const redraw = () => nextPaint(render);
  const player = new Player({ seconds: () => 6, onChange: redraw, position: () => (run ? { cl_step: player.frame } : {}) });
  const showTransport = bindTransport(root.querySelector("[data-embeddings]"), player);
  const count = values.cl_angles.length;
  const row = (column, step) => [...column.subarray(step * count, (step + 1) * count)];

  function addHandles({ labels, names }) {
    const points = labels.map((label, index) => ({ name: `Point ${index + 1}, ${names[label]}`, look: names[label] }));
    return new Handles(disc, points, {
      keyStep: 0.06,
      grab() {
        if (player.frame) set({ cl_angles: row(run.angles, (grabbedAt = player.frame)).map(asStart) });
        player.seek(0);
      },
      move: (index, point) => set({ cl_angles: values.cl_angles.with(index, asStart(degreesAround(point))) }),
    });
  }

  function trail(index, color) {
    const points = Array.from({ length: player.frame + 1 }, (_, step) =>
      polar(run.angles[step * count + index], 1 - (TRAIL_DEPTH * (player.frame - step)) / player.length),
    );
    return line(...[0, 1].map((axis) => points.map((point) => point[axis])), color, { alpha: 0.6, width: 1.5 });
  }

  function render() {
    if (!run) return;
    const { labels, names, markers } = disc.layout;
    const step = player.frame || grabbedAt;
    const angles = player.frame ? row(run.angles, step) : values.cl_angles;
    const points = angles.map((degrees) => polar(degrees));
    const rings = points.filter((_, index) => run.missed[step * count + index]);
    disc.draw([
      ...labels.map((label, index) => trail(index, names[label])),
      ...rings.map(([x, y]) => marks([x], [y], "none", { size: 24, edge: "red" })),
      ...points.map(([x, y], index) => marks([x], [y], names[labels[index]], { marker: markers[labels[index]], size: 14, edge: "paper" })),
    ]);
    (handles ??= addHandles(disc.layout)).place(points);
    const recall = [0, 1].map((index) => percent(run.recall[2 * step + index]));
    recall.forEach((words, index) => showHtml(`cl-recall-${index + 1}`, words));
    const position = `step ${player.frame} of ${player.length - 1}`;
    showHtml("cl-step", position);
    showTransport(position);
    if (player.playing) return;
    const standing = `At ${position}, recall@1 is ${recall[0]} and recall@2 is ${recall[1]}.`;
    const places = names.map((name, label) => `${name} at ${angles.filter((_, index) => labels[index] === label).map(Math.round).join("°, ")}°`);
    handles.describe(points);
    disc.describe(`${places.join("; ")}. ${standing}`);
    showHtml("cl-standing", standing);
  }

  watch(["cl_angles"], redraw);
  disc.slot.addEventListener("fit", redraw);

  return (fresh) => {
    if (fresh.id === run?.id) return; // after a reconnect
    // A link's step belongs to the run that the section opens with.
    const [step, length] = [run ? 0 : values.cl_step, fresh.angles.length / count];
    [run, grabbedAt] = [fresh, 0];
    player.load(length, length, step);
  };
}

export default (root) => ({ descent: distances(root), run: embeddings(root) });
