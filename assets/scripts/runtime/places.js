// Unfolds the section that the address points into.
import { values } from "essay/runtime/channel.js";

function unfold(id) {
  const place = document.getElementById(id);
  const fold = /** @type {HTMLDetailsElement} */ (place?.closest("section")?.querySelector(".fold"));
  if (!fold || fold.open) return;
  fold.open = true;
  place.scrollIntoView();
}

unfold(new URLSearchParams(location.search).get("embed") ?? values.embed);
unfold(location.hash.slice(1));
window.addEventListener("hashchange", () => unfold(location.hash.slice(1)));
