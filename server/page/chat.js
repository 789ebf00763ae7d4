import { answerOf } from "./answer.js";
import { Refused, call, eventsOf } from "./api.js";
import { byId, html } from "./dom.js";
import { ForkTree, showConstraints, showMemory } from "./panels.js";

const SESSIONS_LISTED = 30;
const MEMORY_POLL_MS = 1500;

const input = /** @type {HTMLTextAreaElement} */ (byId("text"));
const picker = /** @type {HTMLSelectElement} */ (byId("sessions"));
const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const messages = byId("messages");

let session = "";
/** Rises when another session is opened, so that what is still under way leaves the page alone. */
let view = 0;
let memoryTimer = 0;

/**
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => Promise<unknown>} work
 */
function reporting(work) {
  return async (/** @type {Arguments} */ ...values) => {
    byId("problem").textContent = "";
    try {
      await work(...values);
    } catch (cause) {
      byId("problem").textContent = cause instanceof Error ? cause.message : String(cause);
    }
  };
}

/** @param {boolean} isRunning */
function setRunning(isRunning) {
  byId("send").hidden = isRunning;
  byId("stop").hidden = !isRunning;
}

/** @param {() => void} change */
function keepingTheEndInView(change) {
  const wasAtEnd = messages.scrollHeight - messages.scrollTop - messages.clientHeight < 40;
  change();
  if (wasAtEnd) messages.scrollTop = messages.scrollHeight;
}

/** @param {number} polls The curator works in the background. */
async function refreshMemory(polls = 0) {
  clearTimeout(memoryTimer);
  const memory = await call("GET", "memory");
  if (!byId("memory").contains(document.activeElement) || polls === 0) showMemory(memory, forget);
  if (polls > 1 && memory.sessions_to_curate > 0) {
    memoryTimer = setTimeout(() => refreshMemory(polls - 1).catch(() => {}), MEMORY_POLL_MS);
  }
}

const forget = reporting(async (/** @type {string} */ key) => {
  await call("DELETE", "memory", key);
  await refreshMemory();
  byId("memory").focus();
});

async function refreshSessions() {
  /** @type {{sessions: {id: string, status: string, opened: string}[]}} */
  const { sessions } = await call("GET", "sessions");
  const open = sessions.filter(({ status }) => status === "open").slice(-SESSIONS_LISTED).reverse();
  const options = open.map(({ id, opened }) => html("option", { value: id }, `${new Date(opened).toLocaleTimeString()}, ${new Date(opened).toLocaleDateString()}`));
  const isListed = open.some(({ id }) => id === session);
  if (!isListed) options.unshift(html("option", { value: session }, "This session"));
  picker.replaceChildren(...options);
  picker.value = session;
  byId("trace").hidden = !sessions.some(({ id }) => id === session);
}

/** @param {ReturnType<typeof eventsOf>} events */
async function follow(events) {
  const own = view;
  const words = html("p");
  const draft = html("div", { class: "answer", "aria-busy": "true" }, words);
  messages.append(draft);
  messages.scrollTop = messages.scrollHeight;
  setRunning(true);
  try {
    /** @type {ForkTree | undefined} */
    let tree;
    for await (const { type, data } of events) {
      if (own !== view) return;
      // After a restart of the server, the turn is told again from its start.
      if (type === "started") words.replaceChildren();
      if (type === "started") tree = new ForkTree();
      tree?.take(type, data);
      if (type === "text") keepingTheEndInView(() => words.append(data.text));
      if (type === "finished") keepingTheEndInView(() => draft.replaceWith(answerOf(data, decide)));
    }
  } finally {
    draft.remove();
    if (own === view) setRunning(false);
  }
}

async function refreshPanels() {
  const own = view;
  const [{ state }] = await Promise.all([call("GET", "sessions", session), refreshSessions(), refreshMemory(3)]);
  if (own === view) showConstraints(state);
}

const openSession = reporting(async () => {
  const own = ++view;
  session = "";
  const name = decodeURIComponent(location.hash.slice(1)) || (await call("POST", "sessions")).id;
  for (const id of ["messages", "forks", "constraints"]) byId(id).replaceChildren();
  setRunning(false);
  const known = await call("GET", "sessions", name).catch((cause) => {
    if (!(cause instanceof Refused && cause.status === 404)) throw cause;
  });
  if (own !== view) return;
  session = name;
  history.replaceState(null, "", `#${encodeURIComponent(session)}`);
  byId("trace").setAttribute("href", `viewer${location.hash}`);
  for (const { id, text, result } of known?.last_turns ?? []) {
    messages.append(html("p", { class: "said" }, text));
    if (result && id !== known.running_turn) messages.append(answerOf(result, decide));
  }
  messages.scrollTop = messages.scrollHeight;
  const last = known?.last_turns.at(-1)?.result;
  if (last) new ForkTree().takeResult(last);
  showConstraints(known?.state);
  const refreshed = Promise.all([refreshSessions(), refreshMemory(20)]);
  if (known?.running_turn) await follow(eventsOf(["turns", known.running_turn, "events"])).then(refreshPanels);
  await refreshed;
});

const send = reporting(async () => {
  const text = input.value.trim();
  if (!text || !session || byId("send").hidden) return;
  const said = html("p", { class: "said" }, text);
  const own = view;
  messages.append(said);
  input.value = "";
  input.focus();
  try {
    await follow(eventsOf(["sessions", session, "turns"], { text, stream: true }));
  } catch (cause) {
    said.remove();
    input.value ||= text;
    throw cause;
  }
  if (own === view) await refreshPanels();
});

/** @type {Parameters<typeof answerOf>[1]} */
const decide = reporting(async (decision, asking) => {
  const own = view;
  // The turn's next result asks again for whatever is still open.
  asking.hidden = true;
  input.focus();
  try {
    await follow(eventsOf(["sessions", session, "approvals"], { decisions: [decision], stream: true }));
  } catch (cause) {
    asking.hidden = false;
    throw cause;
  }
  asking.remove();
  if (own === view) await refreshPanels();
});

const stop = reporting(async () => {
  input.focus();
  await call("POST", "sessions", session, "cancel");
});

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
input.addEventListener("keydown", (event) => {
  // An input method uses Enter and Escape itself.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !byId("stop").hidden) stop();
});
byId("stop").addEventListener("click", stop);
byId("new-session").addEventListener(
  "click",
  reporting(async () => {
    // Its end is what lets the curator read it.
    if (!byId("trace").hidden) await call("DELETE", "sessions", session);
    history.replaceState(null, "", "#");
    input.focus();
    await openSession();
  }),
);
picker.addEventListener("change", () => (location.hash = encodeURIComponent(picker.value)));
addEventListener("hashchange", openSession);
openSession();
