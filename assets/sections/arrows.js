import { values, watch } from "essay/runtime/channel.js";
import { dragArrows, tipsOf } from "essay/figures/arrows.js";
import { LAYERS, bindDirection, degreesAround, describeFrame, drawCircle, inspectionHtml } from "essay/figures/circle.js";
import { figure, nextPaint } from "essay/figures/figure.js";
import { Track, inspect } from "essay/figures/frames.js";
import { showHtml } from "essay/runtime/text.js";

export default function () {
  const circle = figure("arrows");
  const scale = { held: null };
  const redraw = () => nextPaint(render);
  const onScreen = () => ({ ...answered, weights: values.arrows, reach: scale.held ?? answered.reach });
  let answered, sample, handles;

  function render() {
    if (!answered) return;
    const frame = onScreen();
    const inspected = values.pin === null ? null : inspect(frame, values.pin);
    handles ??= dragArrows(circle, "arrows", scale, { grab: onScreen, redraw });
    drawCircle(circle, frame, { layers: values, sample, inspected });
    handles.place(tipsOf(frame));
    handles.describe(frame.weights);
    circle.describe(describeFrame(frame, circle.layout));
    showHtml("arrows-pin", inspected ? inspectionHtml(inspected, circle.layout) : "");
  }

  bindDirection(circle, degreesAround);
  watch(["arrows", "pin", ...LAYERS], redraw);
  circle.slot.addEventListener("fit", redraw);
  return {
    sample(fresh) {
      sample = fresh;
      redraw();
    },
    frame({ model, columns }) {
      answered = new Track(model, columns).at(0);
      redraw();
    },
  };
}
