import { call, signOut } from "./api.js";
import { button, byId, html } from "./dom.js";
import { RunPage } from "./viewer.js";
import { ComparePage } from "./viewer_compare.js";
import { Turn } from "./viewer_data.js";
import { ListPage } from "./viewer_list.js";
import { pageHeader, presentAddress } from "./viewer_parts.js";

// The viewer on a server: it shows the page that the address names, and keeps that up to date.

const PAUSE_MS = { reading: 50, running: 700, idle: 2500 };

class Refusal extends Error {}

/**
 * Null if nothing has changed.
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
async function get(path, query, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, { signal, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.status === 401) {
    // This asks for a token. What another user was shown must not stay behind it.
    byId("viewer").replaceChildren();
    await call("GET", "models");
    show(true);
    signal.throwIfAborted();
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const { error } = await response.json();
  throw new (response.status < 500 && response.status !== 429 ? Refusal : Error)(error.message);
}

/**
 * @param {number} ms
 * @param {AbortSignal} signal
 */
async function pause(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  signal.throwIfAborted();
}

/** @type {{key: string, page: RunPage | ListPage | ComparePage} | undefined} */
let shown;
let following = new AbortController();

/**
 * Calls `refresh` until another page is followed. A large trace is asked for less often.
 * @param {HTMLElement} page
 * @param {(signal: AbortSignal) => Promise<keyof typeof PAUSE_MS>} refresh
 */
async function follow(page, refresh) {
  following.abort();
  const { signal } = (following = new AbortController());
  const trouble = byId("trouble");
  if (!page.isConnected) byId("viewer").replaceChildren(page);
  for (let wait; !signal.aborted; await pause(wait, signal).catch(() => {})) {
    const began = performance.now();
    try {
      const state = await refresh(signal);
      wait = state === "reading" ? PAUSE_MS.reading : Math.max(PAUSE_MS[state], 4 * (performance.now() - began));
      trouble.textContent = "";
      page.classList.add("ready");
    } catch (cause) {
      if (signal.aborted) return;
      if (cause instanceof Refusal) return showRefusal(cause.message);
      trouble.textContent = `${cause instanceof TypeError ? "The server cannot be reached" : String(cause)}. Trying again…`;
      wait = PAUSE_MS.idle;
    }
  }
}

/** @param {string} message */
function showRefusal(message) {
  shown = undefined;
  const back = html("a", { href: location.hash.length > 1 ? "#" : "" }, "All runs");
  byId("viewer").replaceChildren(pageHeader(), html("main", {}, html("p", { class: "notice bad", role: "alert" }, `This cannot be shown: ${message}.`), back));
}

/** A trace that is fetched again only when it has changed. */
class FollowedTrace {
  /** @type {import("./viewer_data.js").Trace | undefined} */
  trace;

  /** @param {string} id */
  constructor(id) {
    this.path = `runs/${encodeURIComponent(id)}`;
  }

  /** @param {AbortSignal} signal */
  async hasChanged(signal) {
    const trace = await get(this.path, { unless: this.trace?.stamp ?? "" }, signal);
    this.trace = trace ?? this.trace;
    return trace !== null;
  }

  /** @returns {keyof typeof PAUSE_MS} */
  get state() {
    return this.trace?.stamp ? "idle" : "running";
  }
}

/** @param {URLSearchParams} choices */
function openList(choices) {
  const reload = () =>
    follow(page.element, async (signal) => {
      /** @type {import("./viewer_list.js").RunList} */
      const list = await get("runs", page.query, signal);
      page.update(list);
      return list.unread > 0 ? "reading" : list.runs.some(({ status }) => status === "running") ? "running" : "idle";
    });
  const page = new ListPage(reload);
  page.go(choices);
  reload();
  return page;
}

/** @param {string} id */
function openRun(id) {
  const page = new RunPage(id, true);
  const followed = new FollowedTrace(id);
  follow(page.element, async (signal) => {
    const isFirst = !followed.trace;
    if ((await followed.hasChanged(signal)) && followed.trace) {
      page.element.classList.add("ready");
      if (isFirst) page.go(presentAddress().choices, followed.trace);
      else page.update(followed.trace);
    }
    return followed.state;
  });
  return page;
}

/** @param {(string | null)[][]} runs Each a trace's id and a turn's. */
function openComparison(runs) {
  const page = new ComparePage();
  const followed = runs.map(([id]) => new FollowedTrace(id ?? ""));
  follow(page.element, async (signal) => {
    if ((await Promise.all(followed.map((one) => one.hasChanged(signal)))).includes(true)) {
      const turns = followed.flatMap(({ trace }, side) => (trace && Turn.in(trace, runs[side][1])) ?? []);
      if (turns.length < 2) throw new Refusal("one of the traces holds no turn");
      page.update(turns);
    }
    return "idle";
  });
  return page;
}

function show(isAnew = false) {
  const { id, choices } = presentAddress();
  const key = !id || choices.has("with") ? location.hash : id;
  if (!isAnew && shown?.key === key && shown.page instanceof RunPage) return shown.page.go(choices);
  const compared = [[id, choices.get("turn")], [choices.get("with"), choices.get("with_turn")]];
  shown = { key, page: !id ? openList(choices) : choices.has("with") ? openComparison(compared) : openRun(id) };
  scrollTo(0, 0);
  if (sessionStorage.getItem("token")) byId("account").replaceChildren(sessionStorage.getItem("user") ?? "", button("Sign out", signOut));
}

addEventListener("hashchange", () => show());
addEventListener("keydown", (event) => shown && "pressAnywhere" in shown.page && shown.page.pressAnywhere(event));
show();
