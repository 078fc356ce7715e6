// Getting about: folded sections, the contents, the place in view, and what an embed shows.
import { latestQuery, set, settled, values } from "essay/runtime/channel.js";

const root = document.documentElement;
const contents = document.getElementById("contents-menu");
const back = document.getElementById("back");
const placeOf = (hash) => document.getElementById(hash.slice(1));
const isShown = (place) => !values.embed || Boolean(place.closest("[data-embedded]"));

/** @returns {HTMLDetailsElement | null} */
export const foldOf = (place) => place.closest("section")?.querySelector(".fold");

function unfold(place) {
  const fold = place && foldOf(place);
  if (!fold || fold.open) return;
  fold.open = true;
  place.scrollIntoView();
}

function embed(id) {
  document.querySelector("[data-embedded]")?.removeAttribute("data-embedded");
  document.getElementById(id).dataset.embedded = "";
  set({ embed: id });
}

// Takes the reader from an element to the first figure of a section, so that Back returns to that element's figure.
export async function travel(id, from) {
  const [origin, section] = [from.closest("figure"), document.getElementById(id)];
  const figure = section.querySelector("figure");
  history.replaceState({ embed: values.embed, origin: origin.id }, "", `#${origin.id}`);
  history.pushState({ embed: values.embed && id, cameFrom: origin.id }, "", `#${id}`);
  arrive();
  figure.scrollIntoView();
  figure.focus({ preventScroll: true });
  if ("waiting" in section.dataset) await new Promise((resolve) => section.addEventListener("live", resolve, { once: true }));
  await settled();
}

function arrive() {
  const { embed: id, origin, cameFrom } = history.state ?? {};
  if (id) embed(id);
  back.hidden = !(values.embed && cameFrom);
  if (origin) document.getElementById(origin).scrollIntoView();
}

// The figure that fills most of the window, or else the section at its middle. A section of the main story stands
// for its own first figure.
export function placeInView() {
  if (values.embed) return null;
  const seen = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, 0);
  };
  const figures = [...document.querySelectorAll("main figure[id]")].filter((figure) => foldOf(figure)?.open ?? true);
  const [figure] = figures.filter((figure) => seen(figure) > innerHeight / 3).sort((one, other) => seen(other) - seen(one));
  const section = figure?.closest("section");
  if (figure) return foldOf(figure) || section.querySelector("figure") !== figure ? figure : section;
  return [...document.querySelectorAll("main > section")].findLast((one) => one.getBoundingClientRect().top < innerHeight / 2);
}

// What an embed does not show opens in the whole essay, in a tab of its own.
function leadOut(link) {
  const hash = (link.dataset.hash ??= link.getAttribute("href"));
  if (hash.startsWith("#")) {
    const place = placeOf(hash);
    if (place && isShown(place)) return;
    const query = new URLSearchParams(latestQuery());
    query.delete("embed");
    link.href = `${location.pathname}${query.size ? "?" : ""}${query}${place ? hash : `#${values.embed}`}`;
  }
  link.target = "_blank";
}

document.addEventListener("click", ({ target }) => {
  /** @type {HTMLAnchorElement} */
  const link = target.closest("a[href]");
  if (link && values.embed) {
    window.dispatchEvent(new Event("report"));
    leadOut(link);
  } else if (link?.getAttribute("href").startsWith("#")) {
    unfold(placeOf(link.hash));
    if (contents.contains(link)) contents.hidePopover();
  }
  // So that a reload, or the address, opens it again.
  const fold = target.closest(".fold:not([open]) > summary");
  if (fold) history.replaceState(null, "", `#${fold.closest("section").id}`);
});

contents.addEventListener("beforetoggle", () => {
  const id = placeInView()?.closest("section").id;
  for (const link of contents.querySelectorAll("a")) link.ariaCurrent = link.getAttribute("href") === `#${id}` ? "location" : null;
  root.style.setProperty("--bar-bottom", `${document.getElementById("compare").getBoundingClientRect().bottom}px`);
});
back.addEventListener("click", () => history.back());
window.addEventListener("popstate", arrive);
window.addEventListener("hashchange", () => unfold(placeOf(location.hash)));
unfold(placeOf(location.hash));
back.hidden = !(values.embed && history.state?.cameFrom);
