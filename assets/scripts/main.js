// Opens sections as they are needed and applies the server's updates.
import "essay/runtime/address.js";
import "essay/runtime/controls.js";
import "essay/runtime/places.js";
import "essay/figures/export.js";
import { listen, open, settled } from "essay/runtime/channel.js";
import { download } from "essay/runtime/download.js";
import { figure } from "essay/figures/figure.js";
import { notify } from "essay/runtime/notes.js";
import { showHtml } from "essay/runtime/text.js";

/** @type {Map<string, import("essay/runtime/messages.js").Handlers>} */
const handlers = new Map();

async function mount(id, script) {
  const root = document.getElementById(id);
  handlers.set(id, {});
  if (script) {
    const source = new Blob([script, `//# sourceURL=essay/sections/${id}.js`], { type: "text/javascript" });
    handlers.set(id, (await import(URL.createObjectURL(source))).default(root) ?? {});
  }
  root.dataset.open = "";
}

listen(async ({ reply, notes = reply?.notes ?? [], section, opened, script, text = {}, figures = {}, data = {}, download: file }) => {
  notes.forEach((note) => notify(note));
  if (opened && !handlers.has(section)) await mount(section, script);
  for (const name in text) showHtml(name, text[name]);
  for (const name in figures) figure(name).show(figures[name]);
  for (const name in data) handlers.get(section)[name](data[name]);
  if (file) download(file[0], new Blob([file[1]]));
});

const sections = [...document.querySelectorAll("main > section")].filter((section) => section.offsetParent);
const unopened = new Set(sections);
const openOnce = (section) => unopened.delete(section) && open(section.id);

const approach = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && openOnce(entry.target)),
  { rootMargin: "200px" },
);
for (const section of sections) {
  const fold = /** @type {HTMLDetailsElement} */ (section.querySelector(".fold"));
  if (fold) fold.addEventListener("toggle", () => openOnce(section));
  else approach.observe(section);
}
open("compare");
openOnce(sections[0]);

// The rest of the main story follows once the first figures are up, so it is ready to scroll to or print.
async function openMainStory() {
  for (const section of sections.filter((section) => !("onScroll" in section.dataset))) {
    openOnce(section);
    await settled();
    await Promise.all([...section.querySelectorAll("[data-figure]")].map((slot) => figure(slot.dataset.figure).built));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }
}
window.addEventListener("connected", openMainStory, { once: true });
