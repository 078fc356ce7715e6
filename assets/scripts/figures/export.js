// Saves a figure as it stands: its plots, and the words marked data-exported, where they are on the page.
import { download } from "essay/runtime/download.js";
import { figure } from "essay/figures/figure.js";
import { notify } from "essay/runtime/notes.js";
import { color } from "essay/runtime/theme.js";

const PADDING = 12;
const LINE = 18;
const PNG_SCALE = 2;

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const key in attributes) element.setAttribute(key, attributes[key]);
  return element;
}

function plotPart(slot) {
  const svg = new DOMParser().parseFromString(figure(slot.dataset.figure).toSvg(), "image/svg+xml");
  return { box: slot.getBoundingClientRect(), element: svg.documentElement };
}

// Word by word, so that lines break where they do on the page.
function* wordParts(source) {
  const texts = document.createTreeWalker(source, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { color: fill, fontSize, fontWeight, fontFamily } = getComputedStyle(texts.currentNode.parentElement);
    for (const { 0: word, index } of texts.currentNode.nodeValue.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      const box = range.getBoundingClientRect();
      const font = { "font-size": fontSize, "font-weight": fontWeight, "font-family": fontFamily };
      const element = svgElement("text", { ...font, fill, dy: 0.78 * box.height });
      element.textContent = word;
      if (box.width) yield { box, element };
    }
  }
}

function barPart(bar) {
  const box = bar.getBoundingClientRect();
  return { box, element: svgElement("rect", { width: box.width, height: box.height, fill: getComputedStyle(bar).backgroundColor }) };
}

// What the page says elsewhere, such as which losses A and B are.
function legendParts(group, left, top) {
  return [...group.querySelectorAll("[data-legend] > *")].toReversed().map(({ textContent }, row) => {
    const font = { "font-size": "13px", "font-family": getComputedStyle(group).fontFamily };
    const element = Object.assign(svgElement("text", { ...font, fill: color("ink"), dy: 12 }), { textContent });
    return { box: new DOMRect(left, top - LINE * (row + 1.4), 7 * textContent.length, LINE), element };
  });
}

function compose(group) {
  const parts = [...group.querySelectorAll("[data-drawn]")].map(plotPart);
  for (const source of group.querySelectorAll("[data-exported]")) parts.push(...wordParts(source));
  parts.push(...[...group.querySelectorAll("[data-bar]")].map(barPart));
  const edge = (pick, side) => pick(...parts.map(({ box }) => box[side]));
  parts.push(...legendParts(group, edge(Math.min, "left"), edge(Math.min, "top")));
  const [left, top] = [edge(Math.min, "left") - PADDING, edge(Math.min, "top") - PADDING];
  const width = Math.ceil(edge(Math.max, "right") + PADDING - left);
  const height = Math.ceil(edge(Math.max, "bottom") + PADDING - top);
  const svg = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  svg.append(svgElement("rect", { width, height, fill: color("paper") }));
  for (const { box, element } of parts) {
    element.setAttribute("x", String(box.left - left));
    element.setAttribute("y", String(box.top - top));
    svg.append(element);
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function rasterised(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

document.addEventListener("click", async ({ target }) => {
  const { export: format, name } = target.closest("[data-export]")?.dataset ?? {};
  if (!format) return;
  const group = target.closest("figure");
  if (!group.querySelector("[data-drawn]")) return notify("This figure has not been drawn yet.", 4);
  const svg = compose(group);
  download(`topk-${name}.${format}`, format === "svg" ? svg : await rasterised(svg));
});

// Paper has another width, and Bokeh would not repaint in time. A vector copy of each plot scales to it.
window.addEventListener("beforeprint", () => {
  for (const slot of document.querySelectorAll("[data-drawn]")) {
    const { box, element } = plotPart(slot);
    element.setAttribute("viewBox", `0 0 ${box.width} ${box.height}`);
    element.classList.add("printed");
    slot.append(element);
  }
});
window.addEventListener("afterprint", () => document.querySelectorAll(".printed").forEach((copy) => copy.remove()));
