// Saves a figure so that it stands alone on a slide. ui.html says what a figure declares for that.
import { labels, values } from "essay/runtime/channel.js";
import { download } from "essay/runtime/download.js";
import { figure } from "essay/figures/figure.js";
import { notify } from "essay/runtime/notes.js";
import { color } from "essay/runtime/theme.js";

const PADDING = 16;
const GAP = 10;
const LEAST_WIDTH = 340;
const PNG_SCALE = 2;
// In a box of side 1, by the class's name. The page draws them with clip paths.
const MARKERS = { blue: "M0 .5a.5 .5 0 0 0 1 0a.5 .5 0 0 0-1 0", orange: "M.06 .06H.94V.94H.06Z", green: "M.5 0L1 .95H0Z" };

/** @typedef {{ box: DOMRect, element: Element }} Part An SVG element, and where in the window it belongs. */

function svgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const key in attributes) element.setAttribute(key, attributes[key]);
  element.append(...children);
  return element;
}

const plotPart = (slot) => ({ box: slot.getBoundingClientRect(), element: figure(slot.dataset.figure).toSvg() });

// Word by word, so that lines break where they do on the page.
function* wordParts(source) {
  const texts = document.createTreeWalker(source, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const parent = texts.currentNode.parentElement;
    const { color: fill, fontSize, fontStyle, fontWeight, fontFamily, visibility, overflow } = getComputedStyle(parent);
    if (visibility !== "visible" || overflow === "hidden") continue; // clipped words are for screen readers
    const font = { "font-size": fontSize, "font-style": fontStyle, "font-weight": fontWeight, "font-family": fontFamily };
    for (const { 0: word, index } of texts.currentNode.nodeValue.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      const box = range.getBoundingClientRect();
      yield { box, element: svgElement("text", { ...font, fill, dy: 0.8 * box.height }, `${word} `) };
    }
  }
  yield* [...source.querySelectorAll(".class")].map(markerPart);
  yield* [...source.querySelectorAll(".swatch")].map(swatchPart);
}

function markerPart(word) {
  const name = Object.keys(MARKERS).find((name) => word.classList.contains(name));
  const side = parseFloat(getComputedStyle(word, "::before").width) || 0;
  const { left, top, height } = word.getBoundingClientRect();
  const marker = svgElement("path", { d: MARKERS[name], fill: color(name) });
  const element = svgElement("svg", { width: side, height: side, viewBox: "0 0 1 1" }, marker);
  return { box: new DOMRect(left, top + 0.8 * height - side, side, height && side), element };
}

function swatchPart(swatch) {
  const box = swatch.getBoundingClientRect();
  const { backgroundColor: fill, opacity } = getComputedStyle(swatch);
  return { box, element: svgElement("rect", { width: box.width, height: box.height, fill, opacity }) };
}

function inWords(name) {
  const value = values[name];
  const select = /** @type {HTMLSelectElement} */ (document.querySelector(`select[data-param="${name}"]`));
  const unit = document.querySelector(`input[data-param="${name}"]`)?.dataset.unit ?? "";
  if (select) return select.selectedOptions[0].text;
  if (typeof value === "boolean") return value ? "on" : "off";
  const listed = (part) => (Array.isArray(part) ? `(${part.map(listed).join(", ")})` : String(part).replace(/^-/, "−"));
  return Array.isArray(value?.[0]) ? value.map(listed).join(" ") : listed(value) + unit;
}

function settingsOf(group) {
  const names = (group.dataset.settings ?? "").split(" ").filter((name) => name && values[name] !== null);
  const step = group.closest("figure[id]")?.querySelector(".scrubber [data-text]")?.textContent;
  return [step, ...names.map((name) => `${labels[name]}: ${inWords(name)}`)].filter(Boolean);
}

function around(parts) {
  const edge = (pick, side) => pick(...parts.map(({ box }) => box[side]));
  const [left, top] = [edge(Math.min, "left"), edge(Math.min, "top")];
  return new DOMRect(left, top, edge(Math.max, "right") - left, edge(Math.max, "bottom") - top);
}

// The browser lays these lines out, above or below the picture, and they are gone again before it paints.
function lineParts(lines, className, picture, isAbove) {
  const block = Object.assign(document.createElement("div"), { className: `export-lines ${className}` });
  block.append(...lines);
  block.style.cssText = `left: ${picture.left}px; width: ${Math.max(picture.width, LEAST_WIDTH)}px`;
  document.body.append(block);
  block.style.top = `${isAbove ? picture.top - GAP - block.offsetHeight : picture.bottom + GAP}px`;
  const parts = [...wordParts(block)];
  block.remove();
  return parts;
}

const words = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

/** @returns {Part[]} */
function partsOf(group) {
  const all = (selector) => [...group.querySelectorAll(selector)];
  const isSeen = ({ box }) => box.width && box.height;
  const inPlace = [
    ...all("[data-drawn]").filter((slot) => slot.offsetWidth).map(plotPart),
    ...all("[data-exported]").flatMap((source) => [...wordParts(source)]),
    ...all("[data-bar]").map(swatchPart),
  ].filter(isSeen);
  const picture = around(inPlace);
  const key = all("[data-legend] > :not([hidden])").map((line) => line.cloneNode(true));
  const head = lineParts([words("p", group.dataset.title), ...key], "head", picture, true);
  const foot = lineParts(settingsOf(group).map((setting) => words("span", setting)), "foot", picture, false);
  return [...head, ...inPlace, ...foot].filter(isSeen);
}

function compose(group) {
  const parts = partsOf(group);
  const { left, top, ...size } = around(parts).toJSON();
  const [width, height] = [size.width, size.height].map((length) => Math.ceil(length + 2 * PADDING));
  const svg = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  svg.append(svgElement("title", {}, group.dataset.title), svgElement("rect", { width, height, fill: color("paper") }));
  for (const { box, element } of parts) {
    element.setAttribute("x", String(box.left - left + PADDING));
    element.setAttribute("y", String(box.top - top + PADDING));
    svg.append(element);
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function rasterised(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return (await fetch(canvas.toDataURL())).blob(); // toBlob waits up to a second for the browser to be idle
}

document.addEventListener("click", async ({ target }) => {
  const { export: format, name } = target.closest("[data-export]")?.dataset ?? {};
  if (!format) return;
  const group = target.closest("figure");
  if (group.closest("[data-stale]")) return notify("This figure is out of date. Save it once the server has answered.", 6);
  if (group.querySelector("[data-figure]") && !group.querySelector("[data-drawn]")) return notify("This figure has not been drawn yet.", 4);
  const svg = compose(group);
  download(`topk-${name}.${format}`, format === "svg" ? svg : await rasterised(svg));
});
