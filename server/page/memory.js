// All that is stored about the user, each part with a way to erase it.

import { call } from "./api.js";
import { button, byId, html, inWords } from "./dom.js";

const POLL_MS = 1500;
const ROWS_AT_FIRST = 20;
const FORGET_EVERYTHING =
  "What is remembered is erased, and a new chat begins. Your earlier chats stay, with what you said and asked for in them. " +
  "A word for each preference or fact also stays, so that I do not learn it from them again.";

/**
 * @typedef {{key: string, text: string, scope: string[]}} Entry
 * @typedef {{text: string, detail?: Node | string, path: string[]}} Row `path` is what to delete.
 */

/**
 * @param {string} question
 * @param {string} consequence
 * @returns {Promise<boolean>}
 */
function confirmed(question, consequence) {
  const choices = html("div", { class: "choices" }, html("button", { value: "" }, "Keep"), html("button", { value: "erase", class: "danger" }, "Erase"));
  const dialog = html("dialog", { "aria-label": question }, html("form", { method: "dialog" }, html("h1", {}, question), html("p", {}, consequence), choices));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(dialog.returnValue === "erase"))));
}

/** @param {string[]} slugs What forgetting has left. */
function keptWords(slugs) {
  return html(
    "p",
    { id: "forgotten" },
    "Forgotten: ",
    html("bdi", {}, slugs.map(inWords).join(", ")),
    html("span", { class: "soft" }, ". I keep these words only so that I do not learn them again from your earlier chats. “Erase memory and chats” erases them too."),
  );
}

export class MemoryPanel {
  /** @type {any} */
  #memory;
  /** @type {string[] | undefined} The keys that hold in this chat. A chat that has yet to begin gets all. */
  #recalled;
  #shown = "";
  /** @type {Set<string>} */
  #open = new Set();
  /** @type {Set<string>} */
  #inFull = new Set();
  #timer = 0;
  #requests = 0;
  #idleMinutes;
  #erase;

  /**
   * @param {number} idleSeconds After which a quiet chat is read.
   * @param {(path: string[]) => Promise<unknown>} erase
   */
  constructor(idleSeconds, erase) {
    this.#idleMinutes = Math.ceil(idleSeconds / 60);
    this.#erase = async (/** @type {string[]} */ path) => {
      await erase(path);
      byId("memory").focus();
    };
    /** @type {HTMLElement} */ (byId("memory").parentElement).hidden = false;
  }

  /** @param {string[] | undefined} keys */
  setRecalled(keys) {
    this.#recalled = keys;
    this.#show();
  }

  /** @param {number} polls The curator works in the background. */
  async refresh(polls = 0) {
    clearTimeout(this.#timer);
    const own = ++this.#requests;
    const memory = await call("GET", "user");
    if (own !== this.#requests) return;
    this.#memory = memory;
    this.#show();
    if (polls > 1 && memory.sessions_to_curate > 0) this.#timer = setTimeout(() => this.refresh(polls - 1).catch(() => {}), POLL_MS);
  }

  /** @param {Row[]} rows */
  #list(rows) {
    const item = (/** @type {Row} */ { text, detail, path }) =>
      html(
        "li",
        {},
        html("span", { dir: "auto" }, text, detail && html("span", { class: "soft" }, detail)),
        button("Forget", () => this.#erase(path), { class: "quiet", "aria-label": `Forget: ${text}` }),
      );
    return html("ul", {}, ...rows.map(item));
  }

  /**
   * @param {string} name
   * @param {Row[]} rows
   */
  #group(name, rows) {
    if (rows.length === 0) return null;
    const isCut = rows.length > ROWS_AT_FIRST && !this.#inFull.has(name);
    const group = html(
      "details",
      {},
      html("summary", {}, name, " ", html("span", { class: "soft" }, String(rows.length))),
      this.#list(isCut ? rows.slice(0, ROWS_AT_FIRST) : rows),
      isCut && button("Show all", () => (this.#inFull.add(name), this.#show()), { class: "quiet" }),
    );
    group.open = this.#open.has(name);
    group.addEventListener("toggle", () => (group.open ? this.#open.add(name) : this.#open.delete(name)));
    return group;
  }

  /**
   * @param {Entry} entry
   * @returns {Row}
   */
  #entry({ key, text, scope }) {
    const when = (this.#recalled?.includes(key) ?? true) ? "Applies now" : "Applies from your next chat";
    return { text, detail: scope.length > 0 ? `${when}, to ${scope.join(", ")}` : when, path: ["memory", key] };
  }

  #groups() {
    const { profile, important, broad_themes, themes, topics, searches, messages } = this.#memory;
    /**
     * @param {string} kind
     * @param {{id: number, text: string}[]} list
     */
    const rows = (kind, list) => list.map(({ id, text }) => ({ text, path: ["memory", kind, String(id)] }));
    const scores = Object.entries(profile).map(([name, { score, reason }]) => ({
      text: `${inWords(name)}: ${score} of 100`,
      detail: reason,
      path: ["memory", "profile", name],
    }));
    return [
      this.#group("Profile", scores),
      this.#group("Important", rows("notes", important)),
      this.#group("Themes", rows("notes", [...broad_themes, ...themes])),
      this.#group("Topics", rows("notes", topics)),
      this.#group("Searches", rows("messages", searches)),
      this.#group("Your messages", rows("messages", messages)),
    ].filter((group) => group !== null);
  }

  /**
   * @param {string} label
   * @param {string} consequence
   * @param {string} path
   */
  #eraser(label, consequence, path) {
    return button(label, async () => (await confirmed(`${label}?`, consequence)) && this.#erase([path]), { class: "quiet danger" });
  }

  #show() {
    // A poll that brings nothing new must not take the focus away.
    const state = JSON.stringify([this.#memory, this.#recalled, [...this.#inFull]]);
    if (!this.#memory || state === this.#shown) return;
    this.#shown = state;
    const { preferences, facts, agreements, forgotten } = this.#memory;
    const entries = [...preferences, ...facts, ...agreements].map((entry) => this.#entry(entry));
    const groups = this.#groups();
    const hasAny = entries.length + groups.length > 0;
    const quiet = `${this.#idleMinutes} quiet ${this.#idleMinutes === 1 ? "minute" : "minutes"}`;
    byId("memory").replaceChildren(
      hasAny ? this.#list(entries) : html("p", {}, forgotten.length > 0 ? "Nothing but the words below." : "Nothing yet."),
      ...groups,
      forgotten.length > 0 ? keptWords(forgotten) : "",
      html("p", { class: "soft" }, `I learn from a chat once you start a new one, or after ${quiet}. What I learn applies from your next chat.`),
      html(
        "div",
        { class: "erasers" },
        hasAny && this.#eraser("Forget everything", FORGET_EVERYTHING, "memory"),
        this.#eraser("Erase memory and chats", "All that is remembered of you and all your chats are erased for good.", "user"),
      ),
    );
  }
}
