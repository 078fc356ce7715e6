import { call, settled } from "essay/runtime/channel.js";
import { download } from "essay/runtime/download.js";

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("The file could not be read. If it has changed or moved, choose it again."));
    reader.readAsDataURL(blob);
  });
}

// Sends the reader's file, and keeps it at hand for a server that has lost it.
function uploads(root) {
  const input = root.querySelector("[type=file]");
  const column = root.querySelector("[data-label-column]");
  const sending = root.querySelector(".sending");
  const refusal = root.querySelector("[role=alert]");
  let limits;
  /** @type {{ refusal?: string } | null} */
  let receipt;
  let transfer = null; // a newer one, or none, ends the loop of an older one
  let held = null; // what the server has

  async function sendPieces(own) {
    const { file, label } = own;
    let offset = 0;
    do {
      sending.firstElementChild.value = offset / (file.size || 1);
      const piece = file.slice(offset, offset + limits.pieceBytes);
      const text = await base64(piece);
      await settled(); // two pieces in one request would be too large a message
      if (transfer !== own) return;
      receipt = null;
      call(root.id, "receive", file.size, offset, text, label);
      await settled();
      if (!receipt) return; // the line is down, and the transfer starts again when it is back
      if (receipt.refusal) throw new Error(receipt.refusal);
      offset += piece.size;
    } while (offset < file.size);
    held = own;
    root.querySelector("[data-file-name]").textContent = file.name;
  }

  async function send({ file, label }) {
    refusal.textContent = "";
    if (file.size > limits.megabytes * 2 ** 20) {
      refusal.textContent = `${file.name} is over ${limits.megabytes} MB, the limit here. The command line has no such limit: topk-explainer compare FILE`;
      return;
    }
    const own = (transfer = { file, label });
    sending.hidden = false;
    const error = await sendPieces(own).catch((error) => error);
    if (transfer !== own || !(error || held === own)) return;
    stop(error && "stop_sending");
    refusal.textContent = error?.message ?? "";
  }

  function stop(action) {
    if (sending.contains(document.activeElement)) input.focus();
    transfer = null;
    sending.hidden = true;
    refusal.textContent = "";
    if (action) call(root.id, action);
  }

  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file, once mended, can be chosen again
    if (file) send({ file, label: null });
  });
  column.addEventListener("change", () => call(root.id, "choose_label", (held.label = column.selectedIndex)));
  root.querySelector("[data-stop-sending]").addEventListener("click", () => stop("stop_sending"));
  root.querySelector("[data-use-digits]").addEventListener("click", async () => {
    stop("use_digits");
    input.focus();
    await settled(); // a last piece may have been under way
    held = null;
  });
  window.addEventListener("reconnected", () => (transfer ?? held) && send(transfer ?? held));

  return {
    limits(bounds) {
      limits = bounds;
      input.disabled = false;
    },
    receipt: (answer) => (receipt = answer),
    source(name) {
      root.dataset.source = name;
      column.replaceChildren();
      column.disabled = true;
    },
    columns({ names, label }) {
      if (column.length) return;
      column.append(...names.map((name) => new Option(name)));
      column.selectedIndex = label;
      column.disabled = false;
    },
  };
}

export default function (root) {
  const button = root.querySelector("[data-job]");
  let results;

  button.addEventListener("click", () => call(root.id, root.dataset.state === "running" ? "cancel" : "run_again"));
  root.querySelector("[data-save-csv]").addEventListener("click", () => download("topk-comparison.csv", new Blob([results])));

  return {
    ...(root.querySelector("[type=file]") ? uploads(root) : { limits() {}, source() {} }),
    phase(name) {
      root.dataset.state = name;
      button.textContent = name === "cancelled" ? "Run again" : "Cancel";
      button.disabled = name === "finished" || name === "failed";
    },
    progress: (fraction) => (root.querySelector(".job progress").value = fraction),
    csv: (text) => (results = text),
  };
}
