import { call, settled } from "essay/runtime/channel.js";
import { download } from "essay/runtime/download.js";

// A column's role is one letter, as in app/sections/table_uploads.py.
const [LABEL, DROP, KEEP, UNSET] = "ldk-";

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("The file could not be read. If it has changed or moved, choose it again."));
    reader.readAsDataURL(blob);
  });
}

// The controls that make a column the label, drop it or keep it. `chosen` gets the roles of all columns.
function columnControls(root, chosen) {
  const label = root.querySelector("[data-label-column]");
  const column = root.querySelector("[data-column]");
  const undo = root.querySelector("[data-overruled]");
  let names = [], roles = [];

  function assign(position, role) {
    roles = roles.map((old, i) => (i === position ? role : role === LABEL && old === LABEL ? UNSET : old));
    if (undo.contains(document.activeElement)) column.focus();
    undo.replaceChildren(
      ...roles.flatMap((each, i) => {
        if (each !== DROP && each !== KEEP) return [];
        const textContent = `Undo: ${each === DROP ? "drop" : "keep"} “${names[i]}”`;
        return Object.assign(document.createElement("button"), { type: "button", textContent, onclick: () => assign(i, UNSET) });
      }),
    );
    chosen(roles.join(""));
  }

  label.addEventListener("change", () => assign(label.selectedIndex, LABEL));
  for (const button of root.querySelectorAll("[data-role]")) {
    button.addEventListener("click", () => assign(column.selectedIndex, button.dataset.role));
  }

  return {
    clear() {
      names = roles = [];
      for (const element of [label, column, undo]) element.replaceChildren();
    },
    show({ names: given, label: position }) {
      if (!names.length) {
        [names, roles] = [given, given.map(() => UNSET)];
        for (const select of [label, column]) select.append(...names.map((name) => new Option(name)));
      }
      label.selectedIndex = position ?? -1;
    },
  };
}

// Sends the reader's file, and keeps it at hand for a server that has let it go.
function uploads(root) {
  const input = root.querySelector("[type=file]");
  const sending = root.querySelector(".sending");
  const refusal = root.querySelector("[role=alert]");
  const columns = columnControls(root, (roles) => call(root.id, "choose_columns", (held.roles = roles)));
  let limits;
  /** @type {{ refusal?: string } | null} */
  let receipt;
  let transfer = null; // a newer one, or none, ends the loop of an older one
  let held = null; // the table that is shown
  let isMissed = false; // by the current comparison

  function show(table) {
    if (table?.file !== held?.file) columns.clear();
    held = table;
    root.dataset.source = table ? "upload" : "digits";
    root.querySelector("[data-file-name]").textContent = table?.file.name ?? "";
  }

  // Resolves with whether the server has all of it.
  async function sendPieces(own) {
    let offset = 0;
    do {
      sending.firstElementChild.value = offset / (own.file.size || 1);
      const piece = own.file.slice(offset, offset + limits.pieceBytes);
      const text = await base64(piece);
      await settled(); // two pieces in one request would be too large a message
      if (transfer !== own) return false;
      receipt = null;
      call(root.id, "receive", own.file.size, offset, text, own.file === held?.file ? held.roles : null);
      await settled();
      if (!receipt) return false; // the line is down, and the transfer starts again when it is back
      if (receipt.refusal) throw new Error(receipt.refusal);
      offset += piece.size;
    } while (offset < own.file.size);
    return true;
  }

  async function send(file) {
    refusal.textContent = "";
    if (file.size > limits.megabytes * 2 ** 20) {
      refusal.textContent = `${file.name} is over ${limits.megabytes} MB, the limit here. The command line has no such limit: topk-explainer compare FILE`;
      return;
    }
    const own = (transfer = { file });
    sending.hidden = false;
    const outcome = await sendPieces(own).catch((error) => error);
    if (outcome === true && file !== held?.file) show({ file, roles: "" });
    if (transfer !== own || !outcome) return;
    if (outcome === true) return stop();
    giveUp();
    refusal.textContent = outcome.message;
  }

  function stop(action) {
    if (sending.contains(document.activeElement)) input.focus();
    transfer = null;
    sending.hidden = true;
    refusal.textContent = "";
    if (action) call(root.id, action);
  }

  // A comparison that has asked for its file again cannot go on without it.
  function giveUp() {
    stop("stop_sending");
    if (isMissed) call(root.id, "cancel");
  }

  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file, once mended, can be chosen again
    if (file) send(file);
  });
  root.querySelector("[data-stop-sending]").addEventListener("click", giveUp);
  root.querySelector("[data-use-digits]").addEventListener("click", async () => {
    stop("use_digits");
    input.focus();
    await settled(); // a last piece may have been under way
    show(null);
  });

  return {
    roles: () => held?.roles ?? null,
    restart: () => transfer && send(transfer.file),
    handlers: {
      limits(bounds) {
        limits = bounds;
        input.disabled = false;
      },
      receipt: (answer) => (receipt = answer),
      missing(is) {
        isMissed = is;
        if (is && held && !transfer) send(held.file);
      },
      columns: (given) => settled().then(() => held && columns.show(given)),
    },
  };
}

export default function (root) {
  const button = root.querySelector("[data-job]");
  const files = root.querySelector("[type=file]") && uploads(root);
  let results, shownJob = "", classes = 0;

  root.dataset.source = "digits";
  button.addEventListener("click", () => call(root.id, root.dataset.state === "running" ? "cancel" : "run_again"));
  root.querySelector("[data-save-csv]").addEventListener("click", () => download("topk-comparison.csv", new Blob([results])));

  return {
    limits() {},
    missing() {},
    ...files?.handlers,
    // A new session asks what the page already shows, and so repeats no comparison that has ended.
    greeting() {
      call(root.id, "resume", files?.roles() ?? null, classes, root.dataset.state === "running" ? "" : shownJob);
      files?.restart();
    },
    job: (name) => (shownJob = name),
    classes: (count) => call(root.id, "count_classes", (classes = count)),
    phase(name) {
      root.dataset.state = name;
      button.textContent = name === "cancelled" ? "Run again" : "Cancel";
      button.disabled = name !== "running" && name !== "cancelled";
      if (name === "failed" || name === "asking") call(root.id, "leave_queue");
    },
    progress: (fraction) => (root.querySelector(".job progress").value = fraction),
    csv: (text) => (results = text),
  };
}
