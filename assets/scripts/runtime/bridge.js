// Panel loads this on its own, so it hands the component's model to the page's scripts.
export function render({ model }) {
  window.dispatchEvent(new CustomEvent("bridge", { detail: model }));
}
