// Reads the frames of app/figures/frames.py. The only model evaluated here is the score ⟨w, x⟩.

export const TURN = 2 * Math.PI;
export const CLASSES = [0, 1, 2];

// Frames of one model, as they arrive. After its last frame it stands still.
export class Track {
  constructor(columns) {
    this.frames = [];
    this.put(0, columns);
  }

  put(first, columns) {
    const count = columns.reach.length;
    for (let index = 0; index < count; index++) {
      const row = (name) => {
        const width = columns[name]?.length / count;
        return columns[name]?.subarray(index * width, (index + 1) * width);
      };
      const frame = Object.fromEntries(Object.keys(columns).map((name) => [name, row(name)]));
      const arrows = CLASSES.map((label) => [frame.weights[2 * label], frame.weights[2 * label + 1]]);
      this.frames[first + index] = { ...frame, arrows, reach: frame.reach[0] };
    }
  }

  at(index) {
    return this.frames[Math.min(index, this.frames.length - 1)];
  }
}

export const score = ([x, y], angle) => x * Math.cos(angle) + y * Math.sin(angle);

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
  const scores = frame.arrows.map((arrow) => score(arrow, angle));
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
