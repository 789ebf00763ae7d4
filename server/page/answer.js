import { approvalOf } from "./approval.js";
import { cardsOf } from "./cards.js";
import { button, html, inWords } from "./dom.js";
import { markdown } from "./markdown.js";
import { explainError } from "./problems.js";

/**
 * @typedef {{n: number, source: string, version?: string, valid_from?: string, valid_until?: string}} Source
 * @typedef {{index: number, demand: object, status: string, forks?: Fork[]}} Fork
 * @typedef {{status: string, text: string, items: unknown[], sources?: Source[], output?: unknown, error?: {code: string},
 *   forks: Fork[], pending?: import("./approval.js").PendingCall[], resumed?: Result}} Result
 * @typedef {object} Actions
 * @property {(decision: import("./approval.js").Decision, answer: HTMLElement) => unknown} decide
 * @property {() => unknown} [retry]
 */

/** @param {Source} source */
function sourceLine({ n, source, version, valid_from, valid_until }) {
  const facts = [source, version && `version ${version}`, valid_from && `from ${valid_from}`, valid_until && `until ${valid_until}`];
  return html("li", {}, `[${n}] ${facts.filter(Boolean).join(", ")}`);
}

/**
 * A typed answer.
 * @param {unknown} value
 * @returns {HTMLElement | string}
 */
function outline(value) {
  if (Array.isArray(value)) return html("ul", {}, ...value.map((part) => html("li", {}, outline(part))));
  if (value === null || typeof value !== "object") return String(value ?? "–");
  return html("dl", {}, ...Object.entries(value).flatMap(([name, part]) => [html("dt", {}, inWords(name)), html("dd", {}, outline(part))]));
}

/**
 * @param {{code: string}} error
 * @param {Actions["retry"]} retry
 */
export function failureOf(error, retry) {
  const isStopped = error.code === "cancelled";
  return html("p", { class: isStopped ? "notice" : "notice problem" }, html("span", {}, explainError(error)), retry && button("Try again", retry));
}

/**
 * @param {Result} result
 * @param {Actions} actions
 * @returns {HTMLElement}
 */
export function answerOf({ text, items, sources = [], output, error, pending = [], resumed }, { decide, retry }) {
  /** @type {HTMLElement} */
  const answer = html(
    "div",
    { class: "answer" },
    resumed && answerOf(resumed, { decide }),
    output !== undefined ? html("div", { class: "prose" }, outline(output)) : text && markdown(text),
    error && failureOf(error, retry),
    cardsOf(items),
    sources.length > 0 && html("ul", { class: "sources soft", "aria-label": "Sources" }, ...sources.map(sourceLine)),
    ...pending.map((call) => approvalOf(call, (decision) => decide(decision, answer))),
  );
  return answer;
}
