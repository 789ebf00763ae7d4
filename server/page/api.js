import { html } from "./dom.js";

const RECONNECTS = 120;
const RECONNECT_MS = 1000;
const PROBE_MS = 3000;

export class Refused extends Error {
  /**
   * @param {number} status 0 if the server did not answer.
   * @param {string} message
   * @param {string} code
   */
  constructor(status, message, code = "") {
    super(message);
    this.status = status;
    this.code = code;
  }
}

const unreachable = () => new Refused(0, "The server cannot be reached.");
const pause = () => new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));

export function randomName() {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(16).padStart(8, "0")).join("");
}

/** Loads the page afresh, so that nothing of one user's stays on it for the next. */
function startOver() {
  document.body.replaceChildren();
  history.replaceState(null, "", location.pathname);
  location.reload();
  return new Promise(() => {});
}

/** A tab that this one has opened holds a copy of its token. */
const signOuts = new BroadcastChannel("sign-out");
signOuts.addEventListener("message", ({ data }) => data === sessionStorage.getItem("user") && signOut());

export function signOut() {
  signOuts.postMessage(sessionStorage.getItem("user") ?? "");
  sessionStorage.clear();
  return startOver();
}

/** @param {boolean} wasWrong */
function askForToken(wasWrong) {
  const input = html("input", { type: "password", required: "", pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const form = html(
    "form",
    {},
    html("h1", {}, "Sign in"),
    wasWrong && html("p", { class: "problem", role: "alert" }, "That token is not valid."),
    html("label", {}, "Your token", input),
    html("button", { class: "primary" }, "Sign in"),
  );
  const dialog = html("dialog", { class: "sign-in" }, form);
  document.body.append(dialog);
  document.body.style.visibility = "hidden";
  dialog.style.visibility = "visible";
  dialog.showModal();
  dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
  return new Promise((resolve) =>
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve({ token: input.value.trim(), dialog });
    }),
  );
}

/** @type {Promise<void> | null} */
let signingIn = null;

/**
 * What was refused is sent again only for the same user. The dialog hides the page until that is known.
 * @param {boolean} wasWrong
 */
async function signIn(wasWrong) {
  const { token, dialog } = await askForToken(wasWrong);
  const response = await fetch("v1/agent", { headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  if (!response || response.status === 401) {
    dialog.remove();
    return signIn(response !== null);
  }
  const { user = "" } = await response.json().catch(() => ({}));
  const before = sessionStorage.getItem("user");
  sessionStorage.setItem("token", token);
  sessionStorage.setItem("user", user);
  if (before !== null && (before !== user || !user)) await startOver();
  document.body.style.visibility = "";
  dialog.remove();
  // Focus that a closing dialog gives back may come without a caret, and typing is then lost.
  /** @type {HTMLElement | null} */ (document.querySelector("[autofocus]"))?.focus();
  signingIn = null;
}

/**
 * @param {string} method
 * @param {string[]} path
 * @param {{body?: object, headers?: Record<string, string>, signal?: AbortSignal}} more
 */
async function send(method, path, { body, headers, signal } = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const response = await fetch(["v1", ...path.map(encodeURIComponent)].join("/"), {
      method,
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: body && JSON.stringify(body),
      signal,
    }).catch(() => {
      throw unreachable();
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const error = (await response.json().catch(() => null))?.error;
      throw new Refused(response.status, error?.message ?? response.statusText, error?.code);
    }
    if (token === sessionStorage.getItem("token")) await (signingIn ??= signIn(Boolean(token)));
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

/**
 * Tries until the server has taken it, however long that is away.
 * @param {string} method
 * @param {string[]} path Of a request that is safe to repeat.
 */
export async function insist(method, ...path) {
  for (; ; await pause()) {
    try {
      return await call(method, ...path);
    } catch (cause) {
      if (cause instanceof Refused && cause.status >= 400 && cause.status < 500 && cause.status !== 429) throw cause;
    }
  }
}

/** Tells a slow answer from a server that is silent. */
export function isReachable() {
  return fetch("healthz", { signal: AbortSignal.timeout(PROBE_MS) }).then(({ ok }) => ok, () => false);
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
 * A turn's events up to the final one, and "unreachable" for each lost connection. It then goes on where it was, and runs nothing twice.
 * @param {string[]} path
 * @param {{body?: object, key: string, signal: AbortSignal}} request A body starts the turn. After the signal nothing more is sent.
 */
export async function* eventsOf(path, { body, key, signal }) {
  const headers = { "Idempotency-Key": key, "Last-Event-ID": "" };
  for (let failures = 0; !signal.aborted; ++failures) {
    try {
      for await (const event of framesOf(await send(body ? "POST" : "GET", path, { body, headers, signal }))) {
        if (event.data.error?.code === "restarting") break;
        headers["Last-Event-ID"] = event.id;
        failures = 0;
        yield event;
        if (event.type === "finished") return;
      }
    } catch (cause) {
      // A proxy answers for a server that is restarting.
      if (cause instanceof Refused && cause.status > 0 && (failures === 0 || cause.status < 502)) throw cause;
    }
    if (signal.aborted) return;
    if (failures === RECONNECTS) throw unreachable();
    yield { id: "", type: "unreachable", data: {} };
    await pause();
  }
}
