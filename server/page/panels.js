import { labelOf } from "./cards.js";
import { byId, html, inWords } from "./dom.js";

/** @type {Record<string, string>} */
const STATUSES = {
  running: "working",
  partial: "partly answered",
  needs_input: "asked you",
  needs_approval: "waits for you",
  timed_out: "took too long",
  cancelled: "stopped",
};

/** @param {any} demand */
function taskOf(demand) {
  return String(demand?.task ?? Object.values(demand ?? {}).find((value) => typeof value === "string") ?? "One part");
}

/** The agents of one turn, as they start and end. */
export class ForkTree {
  /** @type {Map<string, {status: HTMLElement, detail: HTMLElement, children: HTMLElement}>} */
  #agents = new Map();

  constructor() {
    byId("forks").replaceChildren();
    this.#add("", "Your request", byId("forks"));
  }

  /**
   * @param {string} id Without the turn's number.
   * @param {string} label
   * @param {HTMLElement} list
   */
  #add(id, label, list) {
    const agent = { status: html("span"), detail: html("span", { class: "soft" }), children: html("ul") };
    list.append(html("li", {}, html("div", {}, html("span", {}, label, agent.detail), agent.status), agent.children));
    this.#agents.set(id, agent);
    this.#setStatus(id, "running");
  }

  /**
   * @param {string} id
   * @param {string} status
   */
  #setStatus(id, status) {
    const agent = this.#agents.get(id);
    if (!agent) return;
    agent.status.className = `status ${status}`;
    agent.status.textContent = STATUSES[status] ?? inWords(status);
    agent.detail.replaceChildren();
  }

  /**
   * @param {{forks?: import("./answer.js").Fork[]}} parent
   * @param {string} id
   */
  #takeForks({ forks = [] }, id) {
    for (const fork of forks) {
      this.take("fork_finished", { ...fork, agent: `${id}/1/${fork.index}` });
      this.#takeForks(fork, `${id}/1/${fork.index}`);
    }
  }

  /** @param {import("./answer.js").Result} result Of a turn whose events were not seen. */
  takeResult(result) {
    this.#takeForks(result, "turn");
    this.take("finished", result);
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  take(type, data) {
    // A twin counts as the executor that it doubles.
    const path = (data.agent ?? "").replace(/~\d+/g, "").split("/").slice(1);
    const id = path.join("/");
    const parent = this.#agents.get(path.slice(0, -2).join("/"));
    if (parent && !this.#agents.has(id) && (type === "merging" || data.demand))
      this.#add(id, type === "merging" ? "Putting it together" : labelOf(taskOf(data.demand), data.demand), parent.children);
    if (type === "tool_called") this.#agents.get(id)?.detail.replaceChildren(inWords(data.tool));
    if (type === "fork_finished") this.#setStatus(id, data.lost ? "not_needed" : data.status);
    if (type !== "finished") return;
    this.#setStatus(id, data.error?.code === "cancelled" ? "cancelled" : data.status);
    const rest = data.error ? "cancelled" : data.status === "needs_approval" ? data.status : "done";
    for (const [other, { status }] of this.#agents) {
      if (status.classList.contains("running")) this.#setStatus(other, rest);
    }
  }
}

/** @param {{label: string, value: string}[]} constraints In the application's words. */
export function showConstraints(constraints) {
  const list = byId("constraints");
  list.replaceChildren(...constraints.flatMap(({ label, value }) => [html("dt", {}, label), html("dd", {}, value)]));
  /** @type {HTMLElement} */ (list.parentElement).hidden = constraints.length === 0;
}

const PANELS = ["chats", "details"];

/** @param {string} name On a narrow screen, that panel takes the chat's place. "" is the chat. */
export function showPanel(name) {
  document.body.dataset.panel = name;
  for (const panel of PANELS) byId(`show-${panel}`).setAttribute("aria-expanded", String(panel === name));
}

for (const panel of PANELS)
  byId(`show-${panel}`).addEventListener("click", () => showPanel(document.body.dataset.panel === panel ? "" : panel));
