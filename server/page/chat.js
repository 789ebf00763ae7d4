import { Refused, call, randomName } from "./api.js";
import { ChatList, showAccount } from "./chats.js";
import { Conversation } from "./conversation.js";
import { button, byId, html } from "./dom.js";
import { MemoryPanel } from "./memory.js";
import { showConstraints, showPanel } from "./panels.js";
import { explainRefusal } from "./problems.js";
import { resumeStops, stopsTaken } from "./stops.js";
import { Working } from "./working.js";

/** @typedef {{name: string, purpose: string, examples: string[], user: string, signed_in: boolean, memory: {idle_s: number} | null}} Agent */

const input = /** @type {HTMLTextAreaElement} */ (byId("text"));
const hasKeyboard = matchMedia("(pointer: fine)").matches || navigator.maxTouchPoints === 0;

/** @type {Agent | undefined} */
let agent;
/** @type {Conversation | undefined} */
let chat;
/** @type {MemoryPanel | undefined} */
let memory;
/** Rises when another chat is opened, so that what is still under way leaves the page alone. */
let view = 0;
/** @type {Promise<unknown> | undefined} Until the chat that was last asked for is on the screen. */
let opening;
/** @type {Promise<unknown>} Settles once the server has ended the chats that "New chat" has left. */
let ending = Promise.resolve();
/** @type {{text: string, working: Working} | undefined} A message that waits for its chat to open. */
let held;
const chats = new ChatList(reporting);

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
      byId("problem").textContent = explainRefusal(cause);
      showPanel("");
      if (!(cause instanceof Refused)) throw cause;
    }
  };
}

/** On a phone, the keyboard would cover the answer. */
function focusInput() {
  hasKeyboard ? input.focus() : input.blur();
}

/** @param {Agent} agent */
function welcome({ name, purpose, examples }) {
  return html(
    "div",
    { class: "welcome" },
    html("h2", {}, name),
    html("p", {}, purpose || "Write a message to begin."),
    examples.length > 0 && html("ul", { "aria-label": "Examples" }, ...examples.map((text) => html("li", {}, button(text, () => send(text))))),
  );
}

/**
 * Undefined for a chat that has yet to begin.
 * @param {string} id
 */
function sessionNamed(id) {
  return call("GET", "sessions", id).catch((cause) => {
    if (!(cause instanceof Refused && cause.status === 404)) throw cause;
  });
}

/**
 * @param {string} id
 * @param {any} known
 */
function showDetails(id, known) {
  history.replaceState(null, "", `#${encodeURIComponent(id)}`);
  chats.markCurrent(id);
  byId("trace").setAttribute("href", `viewer${location.hash}`);
  byId("trace").hidden = !known?.last_turns.length;
  showConstraints(known?.constraints ?? []);
  memory?.setRecalled(known?.recalled);
}

let refreshes = 0;

async function refresh() {
  const [own, shown] = [++refreshes, chat];
  const [known] = await Promise.all([shown && sessionNamed(shown.id), chats.refresh(), memory?.refresh(3)]);
  if (shown && shown === chat && own === refreshes) showDetails(shown.id, known);
}

async function loadAgent() {
  /** @type {Agent} */
  const loaded = await call("GET", "agent");
  document.title = byId("name").textContent = loaded.name;
  showAccount(loaded);
  resumeStops(loaded.user);
  if (loaded.memory) memory ??= new MemoryPanel(loaded.memory.idle_s, erase);
  return loaded;
}

/**
 * A new chat needs nothing of the server, so it opens even if that is silent.
 * @param {string} wanted "" for a new one.
 */
async function loadChat(wanted) {
  agent ??= await loadAgent();
  if (!wanted) return { agent };
  await Promise.all([ending, stopsTaken()]);
  return { agent, known: await sessionNamed(wanted) };
}

function openChat() {
  const own = ++view;
  withdraw();
  chat?.leave();
  chat = undefined;
  showPanel("");
  opening = reporting(async () => {
    const wanted = decodeURIComponent(location.hash.slice(1));
    const { agent, known } = await Working.during("Opening the chat…", loadChat(wanted));
    if (own !== view) return;
    const id = known?.id ?? (wanted || randomName());
    const opened = (chat = new Conversation(id, { send, decide, giveBack, onChange: () => refresh().catch(() => {}) }));
    byId("forks").replaceChildren();
    showDetails(id, known);
    if (!known) byId("messages").replaceChildren(welcome(agent));
    const refreshPanels = () => Promise.all([chats.refresh(), memory?.refresh(20)]);
    reporting(() => Promise.all([known && opened.show(known), ending.then(refreshPanels)]))();
  })().finally(() => own === view && (opening = undefined));
}

/** @param {string} [example] In place of what has been typed. */
async function send(example) {
  const text = (example ?? input.value).trim();
  if (!text || held || chat?.isRunning) return;
  if (example === undefined) input.value = "";
  focusInput();
  if (!chat) {
    if (!opening) openChat();
    const own = (held = { text, working: new Working() });
    await opening;
    if (held !== own) return;
    if (!isReady()) return withdraw();
    own.working.end();
    held = undefined;
  }
  await reporting(async () => chat?.send(text))();
}

function isReady() {
  return chat !== undefined && !chat.isRunning;
}

function withdraw() {
  if (!held) return;
  held.working.end();
  giveBack(held.text);
  held = undefined;
}

/** @param {string} text */
function giveBack(text) {
  input.value = input.value ? `${text}\n${input.value}` : text;
}

/** @type {import("./answer.js").Actions["decide"]} */
const decide = reporting(async (decision, asking) => {
  if (chat?.isRunning) return;
  focusInput();
  await chat?.decide(decision, asking);
});

const erase = reporting(async (/** @type {string[]} */ path) => {
  await Working.during("Erasing…", call("DELETE", ...path)).catch((cause) => {
    if (!(cause instanceof Refused && cause.status === 404)) throw cause;
  });
  if (path.length > 1) return refresh();
  // The present chat would go on from what was said in it.
  if (path[0] === "memory") return startNewChat();
  history.replaceState(null, "", "#");
  openChat();
});

function startNewChat() {
  // Its end is what lets the curator read it at once. But an end would also cancel what it is doing.
  const isDone = chat && !chat.isRunning && !byId("trace").hidden && !byId("messages").querySelector(".approval");
  if (isDone) ending = Promise.allSettled([ending, call("DELETE", "sessions", chat?.id ?? "")]);
  history.pushState(null, "", "#");
  openChat();
  focusInput();
}

function stop() {
  withdraw();
  chat?.stop();
  focusInput();
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
input.addEventListener("keydown", (event) => {
  // An input method uses Enter and Escape itself.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  send();
});
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || document.querySelector("dialog")) return;
  if (document.body.dataset.panel) showPanel("");
  else if (held || chat?.isRunning) stop();
});
// It may appear under the second click of a double one.
byId("stop").addEventListener("click", ({ detail }) => detail < 2 && stop());
byId("new-chat").addEventListener("click", startNewChat);
byId("chats").addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && showPanel(""));
addEventListener("hashchange", () => openChat());
document.addEventListener("visibilitychange", () => document.hidden || !chat || refresh().catch(() => {}));
openChat();
