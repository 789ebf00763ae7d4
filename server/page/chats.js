import { call, signOut } from "./api.js";
import { button, byId, html } from "./dom.js";

/** @typedef {{id: string, topic: string, last_active: string}} Chat */

const DAY_MS = 24 * 3600 * 1000;

/** @param {Date} time */
function dayOf(time) {
  const today = new Date().setHours(0, 0, 0, 0);
  const daysAgo = Math.round((today - new Date(time).setHours(0, 0, 0, 0)) / DAY_MS);
  return ["Today", "Yesterday"][daysAgo] ?? time.toLocaleDateString("en", { dateStyle: "medium" });
}

/** The user's chats by topic, the latest first. */
export class ChatList {
  /** @type {Chat[]} */
  #chats = [];
  #hasMore = false;
  #pages = 1;
  #current = "";
  #requests = 0;
  #onOlder;

  /** @param {(work: () => Promise<void>) => () => unknown} reporting */
  constructor(reporting) {
    this.#onOlder = reporting(() => (++this.#pages, this.refresh()));
  }

  /** @param {string} id */
  markCurrent(id) {
    this.#current = id;
    for (const entry of byId("chats").querySelectorAll("a")) entry.ariaCurrent = entry.dataset.id === id ? "page" : null;
  }

  async refresh() {
    const own = ++this.#requests;
    let { chats, more } = await call("GET", "chats");
    for (let page = 1; page < this.#pages && more; ++page) {
      const older = await call("GET", "chats", "before", chats.at(-1).id);
      [chats, more] = [[...chats, ...older.chats], older.more];
    }
    if (own !== this.#requests) return;
    [this.#chats, this.#hasMore] = [chats, more];
    this.#show();
  }

  #show() {
    /** @type {Map<string, HTMLElement>} */
    const days = new Map();
    for (const { id, topic, last_active } of this.#chats) {
      const time = new Date(last_active);
      const list = days.get(dayOf(time)) ?? html("ul");
      const title = `${topic}\n${time.toLocaleString()}`;
      list.append(html("li", {}, html("a", { href: `#${encodeURIComponent(id)}`, "data-id": id, title, dir: "auto" }, html("span", {}, topic || "Untitled chat"))));
      days.set(dayOf(time), list);
    }
    const focused = /** @type {HTMLElement | null} */ (byId("chats").querySelector("a:focus"))?.dataset.id;
    const parts = [...days].flatMap(([day, list]) => [html("h2", {}, day), list]);
    if (parts.length === 0) parts.push(html("p", { class: "soft" }, "Your chats will be listed here."));
    if (this.#hasMore) parts.push(button("Older chats", this.#onOlder, { class: "quiet" }));
    byId("chats").replaceChildren(...parts);
    this.markCurrent(this.#current);
    [...byId("chats").querySelectorAll("a")].find(({ dataset }) => dataset.id === focused)?.focus();
  }
}

/** @param {{user: string, signed_in: boolean}} agent */
export function showAccount({ user, signed_in }) {
  byId("account").replaceChildren(
    html("span", { class: "avatar", "aria-hidden": "true" }, [...user][0]?.toUpperCase()),
    html("span", { class: "who" }, html("span", { class: "soft" }, signed_in ? "Signed in as " : "Chatting as "), html("b", {}, user)),
    signed_in ? button("Sign out", signOut, { class: "quiet" }) : "",
  );
}
