// The reader's choices, and the line to the server. While a request is under way, later changes merge
// into the next, so a drag never builds a queue. On a long line, a drag's moves follow one another early.

/** @typedef {import("essay/runtime/messages.js").Request} Request */
/** @typedef {import("essay/runtime/messages.js").Reply} Reply */
/** @typedef {import("essay/runtime/messages.js").Message} Message */

const MS_PER_MOVE = 12;
const MOST_UNDER_WAY = 12;

const state = JSON.parse(document.getElementById("state").textContent);
export const { defaults, labels } = state;
export const values = { ...defaults, ...state.linked };

const watchers = [];
/** @type {((message: Message) => unknown)[]} */
const listeners = [];
const waiters = [];
const opened = new Set();
let line = null;
let inSight;
export let offline = false;
let inOrder = Promise.resolve();
const sentAt = new Map(); // by serial number, until it or a later one is answered
let serial = 0;
let quickest = Infinity; // round trip
let queued = 0; // what a crowded server last added to it
/** @type {Request | null} The newest one that was sent. */
let underWay = null;
// Where a site wrote & as &#38;, the browser takes the rest of the query for a fragment.
if (/^#(38|x26);/.test(location.hash)) location.replace(location.href.replace(/#(38|x26);/g, ""));
/** @type {Request} */
let next = { link: location.search.slice(1) };

// The server's link for the state, as of its last reply.
export let query = next.link;

export function watch(names, callback) {
  watchers.push({ names, callback });
}

/** @param {(message: Message) => unknown} callback */
export function listen(callback) {
  listeners.push(callback);
}

function assign(changes) {
  Object.assign(values, changes);
  for (const { names, callback } of watchers) if (names.some((name) => name in changes)) callback();
}

const asText = (value) => String(typeof value === "boolean" ? Number(value) : (value ?? ""));

/** @param {Record<string, import("essay/runtime/messages.js").Value>} changes */
export function set(changes) {
  const fresh = Object.entries(changes).filter(([name, value]) => asText(value) !== asText(values[name]));
  if (!fresh.length) return;
  for (const [name, value] of fresh) (next.set ??= {})[name] = asText(value);
  assign(Object.fromEntries(fresh));
  flush();
}

export function open(section) {
  opened.add(section);
  (next.open ??= []).push(section);
  flush();
}

// Under load, the server does the jobs of these sections first.
export function look(sections) {
  if (String(sections) === String(inSight)) return;
  inSight = next.look = sections;
  flush();
}

// Dropped while offline: an action may depend on something that only the lost server held, such as an upload.
export function call(section, action, ...args) {
  if (offline) return;
  (next.call ??= []).push([section, action, ...args]);
  flush();
}

// Resolves once every change so far has been answered and its updates applied, or the line is down.
export function settled() {
  return underWay ? new Promise((resolve) => waiters.push(resolve)) : Promise.resolve();
}

function release() {
  for (const resolve of waiters.splice(0)) resolve();
}

const onlySets = (request) => String(Object.keys(request)) === "set";

// On a slow line, a drag's next move may leave before the last is answered. It must set the same values again, so
// that the server can skip the older one, and about one leaves for every MS_PER_MOVE of the round trip.
function mayFollowEarly() {
  const repeats = onlySets(underWay) && onlySets(next) && Object.keys(underWay.set).every((name) => name in next.set);
  return repeats && quickest < Infinity && sentAt.size < Math.min((quickest + queued) / MS_PER_MOVE, MOST_UNDER_WAY);
}

function flush() {
  if (!line || !Object.keys(next).length || (underWay && !mayFollowEarly())) return;
  const later = next.call?.splice(1); // one action a request, which bounds a message's size
  [underWay, next] = [next, later?.length ? { call: later } : {}];
  sentAt.set(++serial, performance.now());
  line(JSON.stringify({ ...underWay, serial }));
}

/** @param {Reply} reply One with no serial number answers everything that was sent. */
function take({ serial: answered = serial, query: link, values: echoed = {}, waited = 0 }) {
  queued = waited;
  quickest = Math.min(quickest, performance.now() - (sentAt.get(answered) ?? -Infinity));
  for (const number of sentAt.keys()) if (number <= answered) sentAt.delete(number);
  const newer = { ...(sentAt.size ? underWay.set : {}), ...next.set };
  query = link;
  assign(Object.fromEntries(Object.entries(echoed).filter(([name]) => !(name in newer))));
}

function revive(_, value) {
  if (!value?.$array) return value;
  const text = atob(value.bytes);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new window[`${value.$array}Array`](bytes.buffer);
}

async function receive(text, from) {
  /** @type {Message[]} */
  const messages = JSON.parse(text, revive);
  for (const message of messages) {
    if (from !== line) return;
    if (message.reply) take(message.reply);
    for (const listener of listeners) await (async () => listener(message))().catch(reportError);
  }
  if (from !== line) return;
  if (!sentAt.size) underWay = null;
  flush();
  if (!underWay) release();
}

const unansweredTexts = () => ({ ...underWay?.set, ...next.set });

// The names whose values differ from those that the server last answered.
export function unanswered() {
  const answered = new URLSearchParams(query);
  const changes = Object.entries(unansweredTexts());
  return changes.filter(([name, text]) => text !== (answered.get(name) ?? asText(defaults[name]))).map(([name]) => name);
}

export function amended(link, changes) {
  if (!Object.keys(changes).length) return link;
  const merged = new URLSearchParams(link);
  for (const [name, value] of Object.entries(changes)) merged.set(name, asText(value));
  return merged.toString().replaceAll("%2C", ",");
}

// The link with the changes that the server has not answered yet.
export const latestQuery = () => amended(query, unansweredTexts());

export const isConnected = () => Boolean(line);

// Prepares the first request of the next connection, whose server knows nothing of this reader.
export function disconnect() {
  next = { link: query, set: unansweredTexts(), open: [...opened], look: inSight };
  line = underWay = null;
  sentAt.clear();
  offline = true;
  release();
  window.dispatchEvent(new Event("disconnected"));
}

/**
 * This is all that a transport knows. It gives the function that sends a text to the server, and gets the one that
 * takes a text from it.
 * @param {(text: string) => void} send
 * @returns {(text: string) => void}
 */
export function connect(send) {
  line = send;
  offline = false;
  flush();
  window.dispatchEvent(new Event("connected"));
  return (text) => (inOrder = inOrder.then(() => receive(text, send)));
}
