// Opens sections as they are needed and applies the server's updates.
import "essay/runtime/address.js";
import "essay/runtime/controls.js";
import "essay/runtime/stale.js";
import "essay/figures/export.js";
import "essay/figures/print.js";
import { listen, look, open, settled, values } from "essay/runtime/channel.js";
import { download } from "essay/runtime/download.js";
import { figure } from "essay/figures/figure.js";
import { notify } from "essay/runtime/notes.js";
import { foldOf } from "essay/runtime/places.js";
import { goLive } from "essay/runtime/presses.js";
import { showHtml } from "essay/runtime/text.js";

/** @type {Map<string, import("essay/runtime/messages.js").Handlers>} */
const handlers = new Map();
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

async function mount(id, script) {
  const root = document.getElementById(id);
  handlers.set(id, {});
  if (script) {
    const source = new Blob([script, `//# sourceURL=essay/sections/${id}.js`], { type: "text/javascript" });
    handlers.set(id, (await import(URL.createObjectURL(source))).default(root) ?? {});
  }
  root.dataset.open = "";
  wake(root);
}

// A section is live once its first answer is on screen.
async function wake(section) {
  await settled();
  await Promise.all([...section.querySelectorAll("[data-figure]")].map((slot) => figure(slot.dataset.figure).built));
  await painted();
  goLive(section);
  section.dispatchEvent(new Event("live"));
}

listen(async ({ reply, notes = reply?.notes ?? [], section, opened, script, text = {}, figures = {}, data = {}, download: file }) => {
  notes.forEach((note) => notify(note));
  if (opened && !handlers.has(section)) await mount(section, script);
  for (const name in text) showHtml(name, text[name]);
  for (const name in figures) figure(name).show(figures[name]);
  for (const name in data) handlers.get(section)[name](data[name]);
  if (file) download(file[0], new Blob([file[1]]));
});

const sections = [...document.querySelectorAll("main > section")];
const mainStory = values.embed ? [] : sections.filter((section) => !foldOf(section));
const unopened = new Set(sections);
const openOnce = (section) => unopened.delete(section) && open(section.id);
const near = new Set();

function attend() {
  const inSight = sections.filter((section) => near.has(section) && (foldOf(section)?.open ?? true));
  look(inSight.map((section) => section.id));
  inSight.forEach(openOnce);
}

const approach = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) near[isIntersecting ? "add" : "delete"](target);
    attend();
  },
  { rootMargin: "200px" },
);
for (const section of sections) {
  approach.observe(section);
  foldOf(section)?.addEventListener("toggle", attend);
}
open("compare");
openOnce(document.querySelector("[data-embedded], :target")?.closest("section") ?? mainStory[0]);
goLive(document.documentElement);
if (location.protocol === "file:") notify("This is a saved copy. Its figures stand still, since they need the server.");

// The rest of the main story follows once the first figures are up, so it is ready to scroll to or print.
async function openMainStory() {
  for (const section of mainStory) {
    openOnce(section);
    if ("waiting" in section.dataset) await new Promise((resolve) => section.addEventListener("live", resolve));
  }
}
window.addEventListener("connected", openMainStory, { once: true });
