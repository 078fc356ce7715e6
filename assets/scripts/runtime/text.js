// Text slots: elements with data-text. Writing what is already there would lay the page out for nothing.

const shown = new Map();

// `html` is the server's, escaped there, or made of numbers and fixed words.
export function showHtml(name, html) {
  if (shown.get(name) === html) return;
  shown.set(name, html);
  for (const slot of document.querySelectorAll(`[data-text="${name}"]`)) {
    slot.innerHTML = html;
    slot.removeAttribute("data-default");
  }
}

export const number = (value, decimals = 2) =>
  value.toFixed(decimals).replace(/^-(0\.?0*)$/, "$1").replace("-", "−");
export const percent = (value) => `${value.toFixed(1)}%`;
export const ordinal = (place) => ["1st", "2nd", "3rd"][place - 1];
export const className = (name) => `<span class="class ${name}">${name}</span>`;
