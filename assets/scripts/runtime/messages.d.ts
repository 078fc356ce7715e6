// What the browser and the server say to each other. app/runtime/messages.py and reader.py write it.

/** A value of the reader's state: one of the parameters in app/state. */
export type Value = string | number | boolean | null | Value[];

export interface Request {
  /** Comes back in the reply. */
  serial?: number;
  /** A query that replaces the whole state. */
  link?: string;
  /** Values, written as links write them. */
  set?: Record<string, string>;
  /** The ids of sections whose views should run from now on. */
  open?: string[];
  /** The sections in sight. Under load, the jobs of the others wait. */
  look?: string[];
  call?: [section: string, action: string, ...args: Value[]][];
}

/** Each request gets one, ahead of the updates that it causes. */
export interface Reply {
  /** Missing if the request could not be read. */
  serial?: number;
  /** The state, as a link. */
  query: string;
  /** Those that the server refused or changed itself. */
  values?: Record<string, Value>;
  notes: string[];
  /** Milliseconds for which the request waited behind other readers'. */
  waited?: number;
}

/** The kinds and their styles are listed in app/figures/plot.py. */
export interface Shape {
  kind: string;
  x: ArrayLike<number>;
  y: ArrayLike<number> | number;
  [style: string]: any;
}

export interface Drawing {
  /** Equal for drawings that can share one Bokeh plot. */
  axes: string;
  /** That plot, for Bokeh.embed.embed_item. */
  plot: object;
  shapes: Shape[];
  description: string;
  /** What a script needs to draw on top. */
  layout: any;
}

export interface Message {
  reply?: Reply;
  /** To show at the foot of the window. */
  notes?: string[];
  /** The section that the rest is for. */
  section?: string;
  /** With its first message comes its script, if it has one. */
  opened?: true;
  script?: string | null;
  /** HTML, by data-text. */
  text?: Record<string, string>;
  /** By data-figure. */
  figures?: Record<string, Drawing>;
  /** By handler. */
  data?: Record<string, any>;
  download?: [name: string, text: string] | null;
}

export type Handlers = Record<string, (data: any) => unknown>;

/** The default export of assets/sections/ID.js. */
export type SectionScript = (root: HTMLElement) => Handlers;
