// What the type checker cannot know of this page. No browser loads this file.

/** BokehJS, which a script tag loads. */
declare const Bokeh: any;

// Selectors here find HTML elements, and every event that is asked for its target has an element as one.
interface ParentNode {
  querySelector<E extends Element = HTMLElement>(selectors: string): E | null;
  querySelectorAll<E extends Element = HTMLElement>(selectors: string): NodeListOf<E>;
}
interface Element {
  closest<E extends Element = HTMLElement>(selectors: string): E | null;
}
interface EventTarget {
  closest<E extends Element = HTMLElement>(selectors: string): E | null;
}

interface Window {
  /** From early.js to runtime/presses.js. */
  heldPresses: Map<unknown, { part: Element; type: string; [detail: string]: unknown }>;
}

interface FocusOptions {
  focusVisible?: boolean;
}

interface WindowEventMap {
  /** Panel has rendered the component of app/runtime/bridge.py. The detail is its model. */
  bridge: CustomEvent;
}
