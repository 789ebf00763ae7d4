import { money } from "./answer.js";
import { button, byId, html } from "./dom.js";

/** The agents of one turn, as they start and end. */
export class ForkTree {
  /** @type {Map<string, {status: HTMLElement, detail: HTMLElement, children: HTMLElement}>} */
  #agents = new Map();

  constructor() {
    byId("forks").replaceChildren();
    this.#add("", "Main agent", byId("forks"));
  }

  /**
   * @param {string} id Without the turn's number.
   * @param {string} label
   * @param {HTMLElement} list
   */
  #add(id, label, list) {
    const agent = { status: html("span"), detail: html("span", { class: "soft" }), children: html("ul") };
    list.append(html("li", {}, `${label} `, agent.status, agent.detail, agent.children));
    this.#agents.set(id, agent);
    this.#setStatus(id, "running");
  }

  /**
   * @param {string} id
   * @param {string} status
   */
  #setStatus(id, status) {
    const element = this.#agents.get(id)?.status;
    if (!element) return;
    element.className = status;
    element.textContent = status.replace("_", " ");
  }

  /** @param {import("./answer.js").Result} result Of a turn whose events were not seen. */
  takeResult(result) {
    for (const fork of result.forks) this.take("fork_finished", { ...fork, agent: `turn/1/${fork.index}` });
    this.take("finished", result);
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  take(type, data) {
    const path = (data.agent ?? "").split("/").slice(1);
    const id = path.join("/");
    const parent = this.#agents.get(path.slice(0, -2).join("/"));
    if (parent && path.length > 0 && !this.#agents.has(id)) {
      const { task = "Executor", platform } = data.demand ?? {};
      this.#add(id, type === "merging" ? "Merge" : task + (platform ? ` on ${platform}` : ""), parent.children);
    }
    const detail = type === "tool_called" ? data.tool : ["notice", "limit"].includes(type) ? data.text : data.error?.message;
    if (detail) this.#agents.get(id)?.detail.replaceChildren(detail);
    if (type === "fork_finished" || type === "finished") this.#setStatus(id, data.status);
    if (type !== "finished") return;
    for (const [other, { status }] of this.#agents) {
      if (status.className === "running") this.#setStatus(other, data.error ? "cancelled" : "done");
    }
  }
}

/** @param {any} state The shop's is put in words, and any other application's shown as it is. */
export function showConstraints(state) {
  const { category, budget, destination, wanted, unwanted, ...others } = state ?? {};
  const lines = [
    category && `Looking for: ${category}`,
    budget && `Budget: ${money({ price: budget.amount, currency: budget.currency })}`,
    destination && `Ships to: ${destination}`,
  ];
  for (const [label, list] of [
    ["Must be", wanted?.hard],
    ["Preferably", wanted?.soft],
    ["Never", unwanted?.hard],
    ["Preferably not", unwanted?.soft],
    ["Allowed this time", others.allowed],
  ]) {
    if (Array.isArray(list)) lines.push(...list.map(({ value }) => `${label}: ${value}`));
  }
  if (!wanted) lines.push(...Object.entries(others).map(([name, value]) => `${name}: ${JSON.stringify(value)}`));
  byId("constraints").replaceChildren(...lines.filter(Boolean).map((line) => html("li", {}, line)));
}

/**
 * @param {Record<string, {key: string, text: string}[]>} memory
 * @param {(key: string) => unknown} forget
 */
export function showMemory({ preferences, facts, agreements }, forget) {
  const rows = [...preferences, ...facts, ...agreements].map(({ key, text }) =>
    html("li", {}, html("span", {}, text), button("Forget", () => forget(key), { "aria-label": `Forget: ${text}` })),
  );
  byId("memory").replaceChildren(...rows);
}
