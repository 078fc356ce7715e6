// Native controls. data-param binds one to a value, data-set makes a preset, data-call asks for an action.
import { call, defaults, offline, set, values, watch } from "essay/runtime/channel.js";
import { notify } from "essay/runtime/notes.js";
import { showHtml } from "essay/runtime/text.js";

// Two digits, except that the stops nearest to the default and to the top give those exactly.
function readLog({ value, max, step, dataset }) {
  const exact = [defaults[dataset.param], 10 ** max].find((stop) => Math.abs(Math.log10(stop) - value) < step / 2);
  return Number(exact?.toPrecision(6) ?? (10 ** value).toPrecision(2));
}

function read(control) {
  if (control.type === "checkbox") return control.checked;
  if ("log" in control.dataset) return readLog(control);
  return control.value === "" || Number.isNaN(Number(control.value)) ? control.value : Number(control.value);
}

function write(control) {
  const { param, unit = "" } = control.dataset;
  const value = values[param];
  if (control.type === "checkbox") control.checked = value;
  else if ("log" in control.dataset) control.value = Math.log10(value);
  else control.value = value ?? control.min;
  if (control.type !== "range") return;
  const words = value === null ? "none" : `${value}${unit}`;
  control.setAttribute("aria-valuetext", words);
  showHtml(`value-${param}`, words);
}

for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-param]"))) {
  const { param } = control.dataset;
  control.addEventListener(control.type === "range" ? "input" : "change", () => set({ [param]: read(control) }));
  watch([param], () => write(control));
  if (values[param] !== defaults[param]) write(control);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-set], [data-call]");
  if (!button) return;
  window.dispatchEvent(new Event("report"));
  if (button.dataset.set) set(JSON.parse(button.dataset.set));
  if (!button.dataset.call) return;
  if (!offline) return call(button.closest("section").id, button.dataset.call);
  const remove = notify(`“${button.textContent.trim()}” needs the server. Press it again once the connection is back.`);
  window.addEventListener("connected", remove, { once: true });
});
