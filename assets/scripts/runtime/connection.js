// Opens the Bokeh session whose websocket carries the messages, and a new one whenever it is lost. The page is not
// reloaded, so figures stay and a loaded run keeps playing.
import { connect, disconnect, latestQuery, listen } from "essay/runtime/channel.js";
import { discard } from "essay/runtime/bokeh.js";
import { notify } from "essay/runtime/notes.js";

// Not public in BokehJS, but its embedding functions neither tell of a failure nor can close a session.
const { ClientConnection } = Bokeh.require("client/connection");

const PING_AFTER_SECONDS = 4;
const LOST_AFTER_SECONDS = 16;
const LONGEST_PAUSE_SECONDS = 5;
const TRY_AGAIN_LATER = 1013;

const slot = document.getElementById("session");
const isOwnServer = slot.dataset.server === "own"; // or `panel serve`
const originFlag = isOwnServer ? `--origin ${location.origin}` : `--allow-websocket-origin ${location.host}`;
const NOTICES = {
  lost: "The connection to the server is lost. Reconnecting… Your settings are kept.",
  full: "The server is full, so the figures have to wait. They will start by themselves when a place is free.",
  refused:
    `The figures cannot reach the server. If you run it, start it with ${originFlag}, ` +
    "and check that any proxy passes websockets on.",
  sandboxed:
    "The site that shows this page keeps it in a sandbox, so the figures cannot reach the server. Open the page in " +
    'a tab of its own, or have the frame set to sandbox="allow-scripts allow-same-origin allow-downloads allow-popups".',
};
let notice = null;
let failures = 0;

function show(kind) {
  if (kind === notice?.kind) return;
  notice?.remove();
  notice = kind && { kind, remove: notify(NOTICES[kind]) };
}

listen(({ reply }) => {
  if (!reply || !failures) return;
  failures = 0;
  show(null);
  window.dispatchEvent(new Event("reconnected"));
});

// The transport of `topk-explainer serve`: binary websocket messages, between Bokeh's textual ones.
function bareLine(socket) {
  const forBokeh = socket.onmessage;
  const hear = connect((text) => socket.send(new TextEncoder().encode(text)));
  socket.onmessage = (event) => (typeof event.data === "string" ? forBokeh(event) : hear(new TextDecoder().decode(event.data)));
}

// The transport of `panel serve app`: events of the Panel component in app/runtime/bridge.py.
window.addEventListener("bridge", ({ detail: model }) => {
  model.on("msg:custom", connect((text) => model.send_msg(text)));
  model.on("outdated", reload);
});

// Resolves with the reason when the session has ended, or could not start.
function hold(token) {
  const url = `${location.origin.replace("http", "ws")}${location.pathname.replace(/\/+$/, "")}/ws`;
  const connection = new ClientConnection(url, token);
  const started = connection.connect();
  const { socket } = connection;
  let opened = false, silence = 0, unsent = 0, rendered;

  return new Promise((resolve) => {
    // A line that is cut fires no event, so silence is the only sign. It is counted in ticks of this timer, since
    // the clock also runs while a tab sleeps.
    const watchdog = setInterval(() => {
      silence = socket.bufferedAmount < unsent ? 0 : silence + 1;
      unsent = socket.bufferedAmount;
      if (silence === PING_AFTER_SECONDS) connection.session?.force_roundtrip();
      if (silence === LOST_AFTER_SECONDS) end("lost");
    }, 1000);

    async function end(reason) {
      clearInterval(watchdog);
      socket.onclose = socket.onmessage = null;
      if (connection.session) connection.close();
      else socket.close();
      for (const view of (await rendered)?.roots ?? []) discard(view);
      resolve(reason);
    }

    socket.addEventListener("open", () => (opened = true));
    socket.addEventListener("message", () => (silence = 0));
    // In place of Bokeh's own, which would retry with a session that has gone.
    socket.onclose = ({ code }) => end(code === TRY_AGAIN_LATER ? "full" : opened ? "lost" : "refused");
    socket.onerror = null;
    started.then((session) => {
      if (isOwnServer) bareLine(socket);
      else rendered = Bokeh.embed.add_document_standalone(session.document, slot);
    });
  });
}

// The page, fetched again, brings the token for a new session. Null if the server does not answer.
async function fetchSession() {
  try {
    const response = await fetch(location.pathname, { signal: AbortSignal.timeout(1000 * LOST_AFTER_SECONDS) });
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("session")?.dataset;
  } catch {
    return null;
  }
}

async function stayConnected() {
  let session = slot.dataset, before;
  while (!session || session.release === slot.dataset.release) {
    const reason = session ? await hold(session.token) : "lost";
    disconnect();
    // A sandbox hides the page's origin. The server refuses that, and the page cannot fetch a new token either.
    if (window.origin === "null") return show("sandboxed");
    // A server that is shutting down refuses too, so only a second refusal in a row points to its settings.
    show(reason === "refused" && before !== "refused" ? "lost" : reason);
    before = reason;
    // At random, so that a whole class does not come back in the same instant.
    const seconds = Math.min(0.5 * 2 ** failures++, LONGEST_PAUSE_SECONDS) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    if (reason !== "full") session = await fetchSession(); // a full server is spared the page
  }
  reload();
}

// For newer code, with the reader's state kept.
function reload() {
  window.dispatchEvent(new Event("report")); // asks the player to put its step into the state
  history.replaceState(null, "", `?${latestQuery()}${location.hash}`);
  location.reload();
}

stayConnected();
