// Gradient descent on one or more planes that share a start: the clock, the replay button and the readouts.
import { nextPaint } from "essay/figures/figure.js";
import { Plane } from "essay/figures/plane.js";
import { Player } from "essay/figures/player.js";
import { settled, watch } from "essay/runtime/channel.js";
import { number, showHtml } from "essay/runtime/text.js";

const SECONDS = 3;

/**
 * @typedef {object} Trace One path. `path`, `moves` and `push` hold two numbers a step, and `loss` one.
 * @property {Float32Array} path
 * @property {Float32Array} moves
 * @property {Float32Array} push
 * @property {Float32Array} loss
 * @property {Float32Array} [rank] The true class's place, where there is one.
 * @property {number} strongest The push that fills a bar.
 *
 * @typedef {object} PlaneParts The loss goes to the text slot loss-ID.
 * @property {import("essay/figures/figure.js").Figure} figure
 * @property {string} name The label of the start's handle.
 * @property {string[]} pushes For each axis, the NAME of its bar and of its text slot push-NAME.
 * @property {(trace: Trace, step: number) => Record<string, string>} words Further text, by slot.
 */

export class Descent {
  /**
   * @param {HTMLElement} root Holds the bars and the replay button.
   * @param {Record<string, PlaneParts>} parts By ID.
   * @param {{ param: string, keyStep: number, arrowScale: number, signed?: boolean }} options
   */
  constructor(root, parts, { signed = true, ...options }) {
    const redraw = () => nextPaint(this.render);
    this.root = root;
    this.signed = signed;
    this.player = new Player({ seconds: () => SECONDS, onChange: redraw });
    this.planes = Object.entries(parts).map(([id, own]) => {
      own.figure.slot.addEventListener("fit", redraw);
      return { ...own, id, plane: new Plane(own.figure, { ...options, name: own.name, grab: () => this.player.seek(0) }) };
    });
    const replay = /** @type {HTMLButtonElement} */ (root.querySelector("[data-replay]"));
    replay.disabled = false;
    replay.onclick = () => this.replay();
    watch([options.param], redraw);
  }

  /** @param {Record<string, Trace>} traces By ID. */
  load(traces) {
    const { length } = Object.values(traces)[0].loss;
    this.traces = traces;
    this.player.load(length, length);
  }

  async replay() {
    await settled();
    this.player.seek(0);
    this.player.play();
  }

  // At rest, everything shows the start.
  render = () => {
    if (!this.traces) return;
    const step = this.player.playing ? this.player.frame : 0;
    for (const { id, plane, pushes, words } of this.planes) {
      const trace = this.traces[id];
      const { path, push, loss, strongest } = trace;
      plane.draw(trace, step);
      pushes.forEach((name, axis) => {
        const value = push[2 * step + axis];
        this.root.querySelector(`[data-bar="${name}"]`).style.scale = `${Math.min(Math.abs(value) / strongest, 1)} 1`;
        showHtml(`push-${name}`, number(this.signed ? value : Math.abs(value)));
      });
      showHtml(`loss-${id}`, number(loss[step]));
      for (const [slot, html] of Object.entries(words(trace, step))) showHtml(slot, html);
      const place = (at) => `(${number(path[2 * at])}, ${number(path[2 * at + 1])})`;
      if (!this.player.playing) plane.figure.describe(`Descent leads from ${place(0)} to ${place(loss.length - 1)}.`);
    }
  };
}
