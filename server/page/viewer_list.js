import { button, html } from "./dom.js";
import { addressOf, chooser, countList, factList, pageHeader, refill, statusMark, unknown } from "./viewer_parts.js";
import { costText, counted, dateText, duration, figure, percent } from "./viewer_words.js";

/**
 * @typedef {{kind: string, id: string, turn: string, session: string, user: string, text: string, status: string, error: string,
 *   unix_ms: number, us: number, usage: import("./viewer_data.js").Usage, parts: number, finished: number, failed: number,
 *   causes?: {count: number, message: string}[], more_causes?: number}} Run
 * @typedef {{runs: Run[], matches: number, unread: number, group: Run | null}} RunList
 * @typedef {{id: string, turn: string}} Picked
 */

const PAGE_LENGTH = 50;
const SHOWN = { "": "All runs", problems: "With problems", open: "Running or waiting", jobs: "Jobs" };
const ORDERS = { "": "Newest first", oldest: "Oldest first", slowest: "Slowest first", dearest: "Most costly first", failures: "Most failures first" };
/** @type {Record<string, string>} */
const KINDS = { job: "Job", load: "Load run", curator: "The curator's runs" };

/** @param {Run} run */
const groupTitle = ({ kind, text }) => `${KINDS[kind]} ${text}`.trim();

/** @param {Run} run */
function partsText({ kind, parts, finished }) {
  const all = counted(parts, kind === "turn" ? "demand" : kind === "job" ? "row" : "turn");
  return kind !== "turn" && finished < parts ? `${figure(finished)} of ${all}` : all;
}

/** The list of runs, or of those in a job or a load run. */
export class ListPage {
  #choice = { in: "", q: "", show: "", order: "", offset: 0, pick: "", pick_turn: "" };
  #shown = "";
  /** @type {RunList | undefined} */
  #list;
  #reload;

  #trail = html("span");
  #heading = html("div", { class: "heading" });
  #hint = html("div");
  #search = html("input", { type: "search", placeholder: "Search texts, errors and ids", "aria-label": "Search runs" });
  #filter = chooser("Show", SHOWN, (show) => this.#change({ show }));
  #order = chooser("Order", ORDERS, (order) => this.#change({ order }));
  #count = html("span", { class: "soft count", role: "status" });
  #table = html("div");
  element = html(
    "div",
    { class: "list" },
    pageHeader(this.#trail),
    html("main", {}, this.#heading, this.#hint, html("section", { class: "card" }, html("div", { class: "controls" }, this.#search, this.#filter, this.#order, this.#count), this.#table)),
  );

  /** @param {() => void} reload */
  constructor(reload) {
    this.#reload = reload;
    this.#search.addEventListener("input", () => this.#change({ q: this.#search.value }));
  }

  /** @param {URLSearchParams} choices */
  go(choices) {
    const text = (/** @type {string} */ name) => choices.get(name) ?? "";
    this.#choice = { in: text("in"), q: text("q"), show: text("show"), order: text("order"), offset: Number(text("offset")) || 0, pick: text("pick"), pick_turn: text("pick_turn") };
    [this.#search.value, this.#filter.value, this.#order.value] = [text("q"), text("show"), text("order")];
  }

  /** The parameters of GET /v1/runs. */
  get query() {
    const { q, show, order, offset } = this.#choice;
    return { in: this.#choice.in, q, show, order, offset: String(offset), limit: String(PAGE_LENGTH) };
  }

  /** @param {KeyboardEvent} event */
  pressAnywhere(event) {
    if (event.key !== "/" || event.target === this.#search) return;
    event.preventDefault();
    this.#search.focus();
  }

  /** @param {Record<string, string | number>} change */
  #change(change) {
    Object.assign(this.#choice, { offset: 0 }, change);
    history.replaceState(null, "", addressOf("", this.#choice));
    this.#reload();
  }

  /** The first that is ticked waits for a second. @param {Run} run */
  #pick({ id, turn }) {
    const { pick, pick_turn, offset } = this.#choice;
    if (!pick) this.#change({ pick: id, pick_turn: turn, offset });
    else if (pick === id && pick_turn === turn) this.#change({ pick: "", pick_turn: "", offset });
    else location.hash = addressOf(pick, { turn: pick_turn, with: id, with_turn: turn });
    if (this.#list) this.update(this.#list);
  }

  /** @param {RunList} list */
  update(list) {
    const state = JSON.stringify([list, this.#choice]);
    if (state === this.#shown) return;
    [this.#shown, this.#list] = [state, list];
    const { runs, matches, unread, group } = list;
    const { pick, pick_turn } = this.#choice;
    document.title = `${group ? groupTitle(group) : "Runs"} · Tine`;
    refill(this.#trail, group && html("a", { href: addressOf("", { pick, pick_turn }) }, "Runs"), html("span", {}, group ? groupTitle(group) : "Runs"));
    refill(this.#heading, html("h1", {}, group ? groupTitle(group) : "Runs"), ...(group ? this.#groupSummary(group) : []));
    refill(this.#hint, pick ? html("p", { class: "notice live" }, "Choose the run to compare with. ", button("Cancel", () => this.#change({ pick: "", pick_turn: "" }))) : null);
    this.#count.textContent = counted(matches, "run") + (unread > 0 ? `, and ${counted(unread, "trace")} still to read` : "");
    const heads = ["Run", "Status", "Started", "Time", "Cost"].map((name) => html("th", { scope: "col", class: name.toLowerCase() }, name));
    const table = html("table", { class: "runs" }, html("thead", {}, html("tr", {}, ...heads, html("th", { scope: "col", class: "pick" }, "Compare"))), html("tbody", {}, ...runs.map((run) => this.#row(run))));
    refill(this.#table, runs.length > 0 ? table : html("p", { class: "empty" }, this.#whyEmpty(unread)), this.#pager(matches));
  }

  /** @param {number} unread */
  #whyEmpty(unread) {
    if (unread > 0) return "Reading the traces…";
    return this.#choice.q || this.#choice.show || this.#choice.offset ? "No run matches." : "There are no runs yet. Each turn appears here as soon as it begins.";
  }

  /** @param {Run} group */
  #groupSummary(group) {
    const { kind, status, unix_ms, us, usage, parts, finished, failed, causes = [], more_causes = 0 } = group;
    const figures = factList(
      [
        [kind === "job" ? "Rows done" : "Turns ended", `${figure(finished)} of ${figure(parts)}`],
        ["Failed", figure(failed)],
        ["Time", kind !== "curator" && duration(us)],
        ["Cost", usage.cost === null ? unknown("no prices") : costText(usage.cost)],
        ["From the cache", usage.cached_share === null ? unknown("not reported") : percent(usage.cached_share)],
        ["Finished calls", figure(usage.model_calls)],
      ],
      "figures",
    );
    const byCause = causes.map(({ count, message }) => {
      // Without the numbers and ids, in which alike messages differ.
      const q = message.split(" ").filter((word) => !/\d/.test(word)).join(" ");
      const element = button("", () => this.#change({ q: (this.#search.value = q), order: (this.#order.value = "failures") }), { "data-key": q });
      element.append(html("b", {}, figure(count)), html("span", { class: "bad", title: message }, message));
      return element;
    });
    const more = more_causes > 0 ? [html("div", { class: "soft" }, html("b", {}), html("span", {}, `and ${counted(more_causes, "more cause")}`))] : [];
    return [
      html("div", { class: "controls" }, statusMark(status), html("span", { class: "soft" }, dateText(unix_ms))),
      html("div", { class: "summary" }, html("div", { class: "card" }, figures, html("div", { class: "breakdown" }, countList("What went wrong", [...byCause, ...more])))),
    ];
  }

  /** @param {Run} run */
  #row(run) {
    const { kind, id, turn, session, user, text, status, error, unix_ms, us, usage, parts, failed } = run;
    const { pick, pick_turn, q } = this.#choice;
    const isTurn = kind === "turn";
    const isShard = /^job-[0-9a-f]+-\d+$/.test(session);
    const canCompare = isTurn && turn !== "";
    const target = !isTurn ? addressOf("", { in: id, pick, pick_turn }) : pick && canCompare ? addressOf(pick, { turn: pick_turn, with: id, with_turn: turn }) : addressOf(id, { turn, find: isShard ? q : "" });
    const title = isTurn ? text || `Turn ${turn}` : groupTitle(run);
    const about = [session && !isShard && `${session}${turn === "1" ? "" : `, turn ${turn}`}`, user && `user ${user}`, (parts > 0 || !isTurn) && partsText(run)].filter(Boolean).join(" · ");
    const tick = html("input", { type: "checkbox", "aria-label": `Compare: ${title}`, "data-key": `pick ${id} ${turn}`, ...(pick === id && pick_turn === turn && { checked: "" }) });
    tick.addEventListener("change", () => this.#pick(run));
    return html(
      "tr",
      { class: kind },
      html(
        "td",
        { class: "run" },
        html("a", { href: target, "data-key": `${id} ${turn}` }, title),
        html("small", {}, about, failed > 0 && html("span", { class: "bad" }, ` · ${figure(failed)} failed`), error && html("span", { class: "bad", title: error }, `${about && " · "}${error}`)),
      ),
      html("td", { class: "status" }, statusMark(status)),
      html("td", { class: "started" }, dateText(unix_ms)),
      html("td", { class: "time" }, status === "unreadable" || kind === "curator" ? "–" : duration(us)),
      html("td", { class: "cost" }, costText(usage.cost)),
      html("td", { class: "pick" }, canCompare && tick),
    );
  }

  /** @param {number} matches */
  #pager(matches) {
    const { offset } = this.#choice;
    if (matches <= PAGE_LENGTH && offset === 0) return null;
    const turnTo = (/** @type {string} */ label, /** @type {number} */ to, /** @type {boolean} */ exists) =>
      button(label, () => this.#change({ offset: Math.max(to, 0) }), { "data-key": label, ...(!exists && { disabled: "" }) });
    const range = `${figure(Math.min(offset + 1, matches))} to ${figure(Math.min(offset + PAGE_LENGTH, matches))} of ${figure(matches)}`;
    return html("div", { class: "controls pager" }, html("span", { class: "soft" }, range), html("span", { class: "group" }, turnTo("Previous", offset - PAGE_LENGTH, offset > 0), turnTo("Next", offset + PAGE_LENGTH, offset + PAGE_LENGTH < matches)));
  }
}
