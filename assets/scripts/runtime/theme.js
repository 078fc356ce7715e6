// The theme follows the system, unless the link or the reader picked one. Figures read their colours from the CSS.
import { set, values } from "essay/runtime/channel.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const toggle = document.getElementById("theme");
const systemTheme = () => (system.matches ? "dark" : "light");
const known = new Map();
let picked = values.theme || (root.dataset.theme === systemTheme() ? "" : root.dataset.theme);

export function color(name) {
  if (!known.has(name)) known.set(name, getComputedStyle(root).getPropertyValue(`--${name}`).trim() || "transparent");
  return known.get(name);
}

function apply(theme = picked || systemTheme()) {
  root.dataset.theme = theme;
  toggle.setAttribute("aria-pressed", String(theme === "dark"));
  known.clear();
  window.dispatchEvent(new Event("theme"));
}

toggle.addEventListener("click", () => {
  const other = root.dataset.theme === "dark" ? "light" : "dark";
  picked = other === systemTheme() ? "" : other;
  set({ theme: "" });
  apply();
  try {
    localStorage.theme = picked;
  } catch {} // storage is closed to some iframes
});
system.addEventListener("change", () => apply());
window.addEventListener("beforeprint", () => apply("light"));
window.addEventListener("afterprint", () => apply());
apply();
