// The clock: plays frames that the server computed, and waits for those that have not come yet.
import { showInPassing } from "essay/runtime/address.js";
import { set, settled } from "essay/runtime/channel.js";
import { renderNow } from "essay/figures/figure.js";

export class Player {
  // seconds() is the length of a whole playback, and onChange follows every change of frame or state.
  // position() gives the values by which a link holds the current frame, if it does.
  constructor({ seconds, onChange, position = () => ({}) }) {
    this.seconds = seconds;
    this.onChange = onChange;
    this.position = position;
    this.length = 1;
    this.available = 1;
    this.wanted = 0;
    this.playing = false;
  }

  get frame() {
    return Math.min(Math.floor(this.wanted), this.available - 1);
  }

  get state() {
    if (this.playing) return "playing";
    return this.frame === 0 ? "ready" : this.frame === this.length - 1 ? "finished" : "paused";
  }

  // A new run, at rest on `frame`. Raise `available` with `receive` as its frames arrive.
  load(length, available, frame = 0) {
    this.length = length;
    this.available = available;
    this.seek(frame);
  }

  receive(available) {
    this.available = Math.max(this.available, available);
    this.onChange();
  }

  seek(frame) {
    cancelAnimationFrame(this.request);
    this.playing = false;
    this.wanted = Math.max(0, Math.min(Math.floor(frame), this.length - 1));
    this.onChange();
    this.report();
  }

  report() {
    set(this.position());
    settled().then(() => showInPassing(this));
  }

  pause() {
    this.seek(this.frame);
  }

  // After any change still on its way, so that the run that plays is the one asked for.
  async toggle() {
    if (this.playing) return this.pause();
    await settled();
    this.play();
  }

  play() {
    if (this.playing) return;
    this.wanted = this.state === "finished" ? 0 : this.wanted + 1;
    this.playing = true;
    let before;
    const tick = (now) => {
      // A tab that was hidden carries on from where it was.
      const elapsed = Math.min(now - (before ?? now), 250) / 1000;
      const shown = this.frame;
      before = now;
      this.wanted = Math.min(this.wanted + (elapsed * (this.length - 1)) / this.seconds(), this.available);
      if (this.frame === this.length - 1) return this.pause();
      this.request = requestAnimationFrame(tick);
      if (this.frame !== shown) this.onChange();
      renderNow();
      showInPassing(this, this.position());
    };
    this.request = requestAnimationFrame(tick);
    this.onChange();
  }
}

// Binds the `transport` macro's controls in a figure, and its keys. Returns a function that updates them.
export function bindTransport(element, player) {
  const part = (name) => element.querySelector(`[data-player="${name}"]`);
  const [play, scrubber, section] = [part("play"), part("scrubber"), element.closest("section")];
  const stepBy = async (frames) => {
    await settled();
    player.seek(Math.floor(player.wanted) + frames);
  };
  play.onclick = () => player.toggle();
  part("step").onclick = () => stepBy(1);
  part("reset").onclick = () => player.seek(0);
  scrubber.oninput = () => player.seek(scrubber.valueAsNumber);
  scrubber.disabled = false;

  element.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.altKey || event.metaKey || target.matches("input, select")) return;
    if (key === " " && !target.matches("button, summary")) player.toggle();
    else if (key === "ArrowRight" || key === "ArrowLeft") stepBy((key === "ArrowLeft" ? -1 : 1) * (event.shiftKey ? 10 : 1));
    else return;
    event.preventDefault();
  });
  // Before a link or an export is made.
  window.addEventListener("report", () => player.playing && player.report());

  return (words) => {
    if (section.dataset.state !== player.state) {
      section.dataset.state = player.state;
      play.textContent = player.playing ? "Pause" : "Play";
    }
    if (Number(scrubber.max) !== player.length - 1) scrubber.max = player.length - 1;
    scrubber.value = player.frame;
    if (!player.playing) scrubber.setAttribute("aria-valuetext", words);
  };
}
