// Keeps the address equal to the state, and copies things.
import { amended, isConnected, latestQuery, listen, query, settled, values, watch } from "essay/runtime/channel.js";
import { notify } from "essay/runtime/notes.js";
import { placeInView } from "essay/runtime/places.js";

const passing = new Map(); // by the player that shows them: values that the server has not been told

function address(hash = location.hash) {
  const state = amended(isConnected() ? query : latestQuery(), Object.assign({}, ...passing.values()));
  return `${location.origin}${location.pathname}${state && "?"}${state}${hash}`;
}

// The address is replaced, so that Back does not step through a drag. Safari allows that 100 times in 30 seconds.
const WRITE_EVERY_MS = 320;
let resting = false;

function write() {
  if (resting || address() === location.href) return;
  history.replaceState(history.state, "", address());
  resting = true;
  setTimeout(() => {
    resting = false;
    write();
  }, WRITE_EVERY_MS);
}
listen(({ reply }) => reply && write());
watch(Object.keys(values), () => isConnected() || write());
window.addEventListener("popstate", write);

// Keeps a step of playback through a reload, at no cost to the server. Call it without `changes` to end that.
export function showInPassing(owner, changes = {}) {
  passing.set(owner, changes);
  write();
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`${what} copied.`, 3);
  } catch {
    // A lecturer's laptop serves plain HTTP, where there is no clipboard to write to.
    prompt(`${what}, ready to copy:`, text);
  }
}

document.addEventListener("click", async ({ target }) => {
  const source = target.closest("[data-copy]")?.dataset;
  if (source) copy(document.getElementById(source.copy).textContent, source.what);
  if (target.closest("#copy-link")) {
    window.dispatchEvent(new Event("report"));
    await settled();
    const place = placeInView();
    copy(address(place ? `#${place.id}` : ""), "Link");
  }
});
