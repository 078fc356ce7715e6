// Keeps pictures and numbers from standing for settings that they were not computed for.
import { defaults, listen, offline, unanswered, values, watch } from "essay/runtime/channel.js";
import { notify } from "essay/runtime/notes.js";

const OVERDUE_MS = 4000;
const WHY = "Faded figures and numbers are for your earlier settings. The server computes them, and has not answered yet.";

const root = document.documentElement;
const choices = Object.keys(values).filter((name) => name !== "embed" && name !== "theme");
let timer = 0, removeNote;

// The stills and the numbers in the HTML are those of the defaults.
function markOtherState() {
  root.toggleAttribute("data-other-state", choices.some((name) => String(values[name]) !== String(defaults[name])));
}

function markStale(changed) {
  let any = false;
  for (const section of document.querySelectorAll("section[data-reads]:not([data-waiting])")) {
    const isStale = section.dataset.reads.split(" ").some((name) => changed.includes(name));
    any = section.toggleAttribute("data-stale", isStale) || any;
  }
  if (any) return (removeNote ??= notify(WHY));
  removeNote?.();
  removeNote = null;
}

function check() {
  if (offline || removeNote) markStale(unanswered());
  else timer ||= setTimeout(() => markStale(unanswered()), OVERDUE_MS);
}

watch(choices, markOtherState);
watch(choices, check);
window.addEventListener("disconnected", check);
listen(({ reply }) => {
  if (!reply) return;
  clearTimeout(timer);
  timer = 0;
  if (removeNote) markStale([]);
});
