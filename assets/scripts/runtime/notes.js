// Notes to the reader, in a live region at the foot of the window.
import { values, watch } from "essay/runtime/channel.js";

const region = document.getElementById("notes");
const template = /** @type {HTMLTemplateElement} */ (document.getElementById("note"));

// Returns a function that removes the note. With `seconds`, it also goes by itself.
export function notify(words, seconds) {
  [...region.children].find((note) => note.firstElementChild.textContent === words)?.remove();
  const note = /** @type {HTMLElement} */ (template.content.firstElementChild.cloneNode(true));
  const remove = () => note.remove();
  note.firstElementChild.textContent = words;
  note.dataset.about = words.match(/value of (\w+)/)?.[1] ?? "";
  note.querySelector("button").onclick = remove;
  region.append(note);
  if (seconds) setTimeout(remove, 1000 * seconds);
  return remove;
}

// A note on a bad value, from app/state/link.py, goes when that value is next set.
for (const name in values) watch([name], () => region.querySelectorAll(`[data-about="${name}"]`).forEach((note) => note.remove()));
