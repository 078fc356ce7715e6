// Notes to the reader, in a live region at the foot of the window.

const region = document.getElementById("notes");
const template = /** @type {HTMLTemplateElement} */ (document.getElementById("note"));

// Returns a function that removes the note. With `seconds`, it also goes by itself.
export function notify(words, seconds) {
  [...region.children].find((note) => note.firstElementChild.textContent === words)?.remove();
  const note = /** @type {HTMLElement} */ (template.content.firstElementChild.cloneNode(true));
  const remove = () => note.remove();
  note.firstElementChild.textContent = words;
  note.querySelector("button").onclick = remove;
  region.append(note);
  if (seconds) setTimeout(remove, 1000 * seconds);
  return remove;
}
