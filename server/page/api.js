import { html } from "./dom.js";

const RECONNECTS = 120;

export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {Promise<void> | null} */
let asking = null;

/** @param {boolean} wasWrong */
function askForToken(wasWrong) {
  return (asking ??= new Promise((resolve) => {
    const input = html("input", { type: "password", required: "", pattern: "\\s*[!-~]+\\s*" });
    const question = wasWrong ? "That token is not valid. Your token " : "Your token ";
    const form = html("form", {}, html("label", {}, question, input), " ", html("button", {}, "Go on"));
    const dialog = html("dialog", {}, form);
    const end = () => {
      if (!dialog.isConnected) return;
      sessionStorage.setItem("token", input.value.replace(/[^!-~]/g, ""));
      dialog.remove();
      // Focus that a closing dialog gives back may come without a caret, and typing is then lost.
      /** @type {HTMLElement | null} */ (document.querySelector("[autofocus]"))?.focus();
      asking = null;
      resolve();
    };
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      end();
    });
    dialog.addEventListener("close", end);
    document.body.append(dialog);
    dialog.showModal();
  }));
}

/**
 * @param {string} method
 * @param {string[]} path
 * @param {object} [body]
 * @param {Record<string, string>} [more] Headers.
 */
async function send(method, path, body, more = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const response = await fetch(["v1", ...path.map(encodeURIComponent)].join("/"), {
      method,
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...more },
      body: body && JSON.stringify(body),
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const refusal = await response.json().catch(() => null);
      throw new Refused(response.status, refusal?.error?.message ?? response.statusText);
    }
    if (token === sessionStorage.getItem("token")) await askForToken(Boolean(token));
  }
}

/**
 * @param {string} method
 * @param {string[]} path
 * @returns {Promise<any>}
 */
export async function call(method, ...path) {
  const response = await send(method, path);
  return response.status === 204 ? null : response.json();
}

/** @param {Response} response */
async function* framesOf(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = "", piece; !(piece = await reader.read()).done; ) {
    const frames = (unread + piece.value).split("\n\n");
    unread = frames.pop() ?? "";
    for (const frame of frames) {
      const [, id, type, data] = /^id: ([^\n]*)\nevent: ([^\n]*)\ndata: ([^\n]*)$/.exec(frame) ?? [];
      if (data) yield { id, type, data: JSON.parse(data) };
    }
  }
}

/**
 * A turn's events up to the final one. A lost connection goes on where it was, and runs nothing twice.
 * @param {string[]} path
 * @param {object} [body] Starts the turn.
 */
export async function* eventsOf(path, body) {
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"), "Last-Event-ID": "" };
  for (let failures = 0; ; ++failures) {
    try {
      for await (const event of framesOf(await send(body ? "POST" : "GET", path, body, headers))) {
        if (event.data.error?.code === "restarting") break;
        headers["Last-Event-ID"] = event.id;
        failures = 0;
        yield event;
        if (event.type === "finished") return;
      }
    } catch (cause) {
      // A proxy answers for a server that is restarting.
      if (cause instanceof Refused && (failures === 0 || cause.status < 502)) throw cause;
    }
    if (failures === RECONNECTS) throw new Error("The server cannot be reached.");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}
