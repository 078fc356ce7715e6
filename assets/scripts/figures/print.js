// Paper has another width, and Bokeh would not repaint in time. A vector copy of each plot scales to it.
import { figure } from "essay/figures/figure.js";
import "essay/runtime/theme.js"; // first, since paper takes the light theme

window.addEventListener("beforeprint", () => {
  for (const slot of document.querySelectorAll("[data-drawn]")) {
    const { width, height } = slot.getBoundingClientRect();
    if (!width || slot.closest(".fold:not([open])")) continue;
    const copy = figure(slot.dataset.figure).toSvg();
    copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
    copy.classList.add("printed");
    slot.append(copy);
  }
});
window.addEventListener("afterprint", () => document.querySelectorAll(".printed").forEach((copy) => copy.remove()));
