// Runs before the page's own scripts, and records what was painted when.
window.probe = {
  // When a Bokeh plot first has a drawn glyph: the first stroke on any canvas, then the end of that frame.
  firstPlot: new Promise((resolve) => {
    const { stroke } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.stroke = function (...args) {
      CanvasRenderingContext2D.prototype.stroke = stroke;
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      return stroke.apply(this, args);
    };
  }),

  // When the opening picture is first on screen: the end of the first frame after its last element has arrived.
  firstPicture: new Promise((resolve) => {
    const look = () => {
      const isWhole = document.querySelector('[data-testid="hero"] + *');
      if (isWhole) setTimeout(() => resolve(performance.now()));
      else if (document.readyState !== "complete") requestAnimationFrame(look);
      else resolve(null);
    };
    requestAnimationFrame(look);
  }),

  // The times at which a figure painted shapes that it had not painted before: "moving" or "standing" ones.
  async paints(name, kind = "moving") {
    const figure = (await import("essay/figures/figure.js")).figure(name);
    const times = [];
    let painted = figure[kind];
    const [owner, method] = kind === "moving" ? [figure, "paint"] : [figure.view, "_paint_primary"];
    const paint = owner[method];
    owner[method] = function (...args) {
      const frame = document.timeline.currentTime; // one paint a frame counts
      if (figure[kind] !== painted && frame !== times.frame) times.push(performance.now());
      [painted, times.frame] = [figure[kind], frame];
      return paint.apply(this, args);
    };
    return times;
  },

  // For each frame of a drag: the time, the handle's x, and whether the server has answered every move.
  async drag(selector, param) {
    const channel = await import("essay/runtime/channel.js");
    const handle = document.querySelector(selector);
    const log = (this.log = { frames: [], moves: [], answers: [] });
    channel.watch([param], () => log.moves.push([performance.now(), String(channel.values[param])]));
    channel.listen((message) => {
      if (!message.reply) return;
      const value = new URLSearchParams(message.reply.query).get(param);
      // The updates of this reply are painted in the next frame.
      requestAnimationFrame(() => setTimeout(() => log.answers.push([performance.now(), value])));
    });
    const sample = () => {
      log.frames.push([performance.now(), parseFloat(handle.style.translate)]);
      if (this.log === log) requestAnimationFrame(sample);
    };
    sample();
  },

  finish() {
    const { log } = this;
    this.log = null;
    return log;
  },

  // The time of the next event of a kind.
  next(type) {
    this.at = null;
    window.addEventListener(type, (event) => (this.at = event.timeStamp), { once: true, capture: true });
  },
};
