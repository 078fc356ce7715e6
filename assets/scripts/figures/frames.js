// Reads the frames of app/figures/frames.py. A frame is the picture of one step of training. All that is evaluated
// here of the model is a score: weights times features.

export const TURN = 2 * Math.PI;
export const CLASSES = [0, 1, 2];

/**
 * @typedef {{ frequencies: number[], phases: number[] }} Model Feature j is cos(frequencies[j] · θ − phases[j]).
 *
 * @typedef {object} Frame The circle is cut into arcs, each with one ranking.
 * @property {Model} model
 * @property {number[][]} weights A row for each class. With two features, a row is an arrow.
 * @property {number} reach The score that the figure's full size stands for.
 * @property {Float32Array} cuts The ends of the arcs.
 * @property {Uint8Array} segments For each arc.
 * @property {Float32Array} lost For each arc: accuracy lost per radian, where 1 is the most possible.
 * @property {Uint8Array} ranks For each arc and class; 0 is first.
 * @property {Uint8Array} missed For each arc and class: whether it occurs there and is outside the top 2.
 * @property {Float32Array} misses For each segment and class: points of top-2 accuracy lost.
 * @property {Float32Array} top Top-1 and top-2 accuracy, in percent.
 * @property {Uint8Array} [pulls] For each training point: the size of its gradient.
 */

// Frames of one model, as they arrive. After its last frame it stands still.
export class Track {
  /** @param {Model} model */
  constructor(model, columns) {
    this.model = model;
    /** @type {Frame[]} */
    this.frames = [];
    this.put(0, columns);
  }

  put(first, columns) {
    const [count, size] = [columns.reach.length, this.model.frequencies.length];
    for (let index = 0; index < count; index++) {
      /** @type {any} */
      const row = {};
      for (const name in columns) {
        const width = columns[name].length / count;
        row[name] = columns[name].subarray(index * width, (index + 1) * width);
      }
      const weights = CLASSES.map((label) => [...row.weights.subarray(size * label, size * (label + 1))]);
      this.frames[first + index] = { ...row, model: this.model, weights, reach: row.reach[0] };
    }
  }

  at(index) {
    return this.frames[Math.min(index, this.frames.length - 1)];
  }
}

/** @param {Frame} frame */
export const score = ({ model: { frequencies, phases }, weights }, label, angle) =>
  weights[label].reduce((sum, weight, feature) => sum + weight * Math.cos(frequencies[feature] * angle - phases[feature]), 0);

/**
 * The unbroken stretches on which `valueOf(arc)` is the same and not negative.
 * @returns {[from: number, to: number, value: number][]}
 */
function stretches({ cuts }, valueOf) {
  /** @type {[number, number, number][]} */
  const found = [];
  for (let arc = 0; arc < cuts.length - 1; arc++) {
    const [value, last] = [valueOf(arc), found.at(-1)];
    if (cuts[arc + 1] - cuts[arc] < 1e-6) continue;
    if (last?.[2] === value) last[1] = cuts[arc + 1];
    else found.push([cuts[arc], cuts[arc + 1], value]);
  }
  return found.filter(([, , value]) => value >= 0);
}

// Where each class is the guess of a rank, 0 being first. Classes that tie hold neither place.
export const guesses = (frame, rank) =>
  stretches(frame, (arc) => CLASSES.findIndex((label) => frame.ranks[3 * arc + label] === rank));

// Where accuracy is lost: [from, to, how densely].
export const lostParts = (frame) => stretches(frame, (arc) => frame.lost[arc] || -1);

// The parts of the label shares that the top 2 misses: [from, to, where the share begins, where it ends].
export const missedParts = (frame, stacks) =>
  CLASSES.flatMap((label) =>
    stretches(frame, (arc) => (frame.missed[3 * arc + label] ? frame.segments[arc] : -1)).map(
      ([from, to, segment]) => [from, to, stacks[segment][label], stacks[segment][label + 1]],
    ),
  );

// What holds in one direction, given in degrees.
export function inspect(frame, degrees) {
  const angle = (degrees * TURN) / 360;
  const arc = frame.cuts.findIndex((cut) => cut > angle) - 1;
  const scores = CLASSES.map((label) => score(frame, label, angle));
  const missed = CLASSES.filter((label) => frame.missed[3 * arc + label]);
  return { degrees, angle, scores, missed, color: missed.length ? "red" : "ink" };
}

// The sample's points of one class, and their marker sizes: the size of their gradient, if that is known.
export function pointsOf(label, { angles, labels }, pulls, largest) {
  const [at, size] = [[], []];
  for (let point = 0; point < labels.length; point++) {
    if (labels[point] !== label) continue;
    at.push(angles[point]);
    size.push(pulls ? 1.5 + (largest * pulls[point]) / 255 : largest / 2);
  }
  return [at, size];
}
