import { html } from "./dom.js";
import { timeOf, workOf } from "./viewer_data.js";
import { factList, statusMark, textBlock, tokensText } from "./viewer_parts.js";
import { stepText } from "./viewer_steps.js";
import { attemptOf, costText, counted, duration, figure, labelOf, nameOf, shortened, statusOf } from "./viewer_words.js";

// The chosen lane: how it ended, its steps, and the calls of the chosen step.

/**
 * @typedef {import("./viewer_data.js").Turn} ShownTurn
 * @typedef {import("./viewer_data.js").Agent} ShownAgent
 * @typedef {import("./viewer_data.js").Span} ShownSpan
 * @typedef {(lane: string, step?: number) => string} Linker
 */

/** On each side of the chosen one. A main agent has a step for each executor that ends. */
const STEPS_AROUND = 12;

/**
 * Its text is laid out only when it is opened.
 * @param {string} title
 * @param {string} text
 */
function folded(title, text, kind = "") {
  const element = html("details", { class: kind }, html("summary", {}, html("b", {}, title), ` ${shortened(text, 200)}`));
  element.addEventListener("toggle", () => element.append(textBlock(text)), { once: true });
  return element;
}

/**
 * A provider counts its cached tokens and does not say where they end, so the mark is an estimate.
 * @param {import("./viewer_data.js").Trace} trace
 * @param {import("./viewer_data.js").ModelRequest} request
 */
function requestParts(trace, { prefix, last, input_tokens, cached_tokens }) {
  const parts = [];
  for (let at = last; at >= 0; at = trace.messages[at].after) parts.push(trace.messages[at]);
  parts.push({ ...trace.prefixes[prefix], role: "shared prefix" });
  parts.reverse();
  const estimate = parts.reduce((sum, part) => sum + part.tokens, 0);
  let cached = cached_tokens ? (cached_tokens / input_tokens) * estimate : 0;
  return parts.map(({ role, text, tokens }) => {
    const isCached = cached >= 0.75 * tokens;
    const mark = isCached ? "cached · " : cached >= 0.4 * tokens ? "partly cached · " : "";
    cached -= tokens;
    return folded(`${mark}${role}`, text, isCached ? "cached" : "");
  });
}

/** @param {ShownSpan} span */
function attemptList({ request, error, end_us, given_up }) {
  if (request?.attempts === 0) return html("p", { class: "soft" }, given_up ? "It was never sent." : "It has not been sent.");
  if (!request || (request.attempts === 1 && request.retried.length === 0)) return null;
  if (request.retried.length === 0) return html("p", { class: "soft" }, `It took ${request.attempts} attempts. This trace is older than the recording of their causes.`);
  const failed = request.retried.map((attempt) => html("li", {}, `Failed after ${duration(attempt.end_us - attempt.start_us)}: `, html("span", { class: "bad" }, attempt.error.message)));
  if (request.attempts === request.retried.length) {
    const next = given_up ? "It was given up before another attempt." : "The next attempt has not been sent.";
    return html("div", {}, html("ol", { class: "attempts", "aria-label": "Attempts" }, ...failed), html("p", { class: "soft" }, next));
  }
  const after = end_us !== null && request.sent_us !== null ? ` after ${duration(end_us - request.sent_us)}` : "";
  const last = end_us === null ? (given_up ? "Given up" : "No reply so far") : error ? `Failed${after}: ` : `Answered${after}`;
  return html("ol", { class: "attempts", "aria-label": "Attempts" }, ...failed, html("li", {}, last, end_us !== null && error && html("span", { class: "bad" }, error)));
}

/**
 * @param {ShownTurn} turn
 * @param {ShownSpan} span
 */
function callDetails({ trace }, span) {
  const { request, name, input, output, error, start_us, end_us, until_us, given_up } = span;
  const time = `${duration(until_us - start_us)}${given_up ? ", then given up" : end_us === null ? " so far" : ""}`;
  const facts = request && factList([
    ["Attempts", figure(request.attempts)],
    ["Queue wait", duration(request.queued_us)],
    ["First token", end_us !== null && (request.first_token_us === null ? "not recorded" : duration(request.first_token_us))],
    ["Tokens", request.input_tokens > 0 && `${figure(request.input_tokens)} in, ${figure(request.output_tokens)} out`],
    ["From the cache", request.input_tokens > 0 && (request.cached_tokens === null ? "not reported" : figure(request.cached_tokens))],
    ["Cost", end_us !== null && request.cost !== null && costText(request.cost)],
  ]);
  const attempts = attemptList(span);
  return html(
    "section",
    { class: "call" },
    html("h3", {}, request ? `Request ${request.n} to ${name}` : name, html("span", {}, time)),
    facts,
    attempts,
    ...(request ? requestParts(trace, request) : [input && textBlock(input)]),
    error && (!attempts || end_us === null) && textBlock(error, "bad"),
    output && output !== "null" && html("h4", {}, request ? "Reply" : "Result"),
    output && output !== "null" && textBlock(output),
  );
}

/**
 * @param {ShownTurn} turn
 * @param {ShownAgent} agent
 * @param {import("./viewer_data.js").Step | undefined} chosen
 * @param {Linker} linkTo
 */
function stepList(turn, agent, chosen, linkTo) {
  const steps = turn.stepsOf(agent);
  const first = Math.max((chosen ? steps.indexOf(chosen) : 0) - STEPS_AROUND, 0);
  const end = Math.min(first + 2 * STEPS_AROUND + 1, steps.length);
  const skip = (/** @type {number} */ to, /** @type {string} */ text) => html("li", { class: "skip" }, html("a", { href: linkTo(agent.id, steps[to].n) }, text));
  const items = steps.slice(first, end).map((step) => {
    const link = html("a", { href: linkTo(agent.id, step.n), "data-key": `step ${step.n}` }, html("time", {}, `Step ${step.n} at ${duration(step.us)}`), html("span", {}, stepText(turn, step)));
    if (step !== chosen) return html("li", {}, link);
    const calls = workOf(agent).filter((span) => span.end_step === step.n || span.step === step.n);
    const sender = turn.agent(step.from || step.about);
    return html(
      "li",
      { "aria-current": "step" },
      link,
      sender && html("p", { class: "soft" }, html("a", { href: linkTo(sender.id) }, `Go to ${nameOf(sender)}`)),
      ...calls.map((span) => callDetails(turn, span)),
    );
  });
  return html("ol", { class: "steps", "aria-label": "Steps" }, first > 0 && skip(first - 1, counted(first, "earlier step")), ...items, end < steps.length && skip(end, counted(steps.length - end, "later step")));
}

/**
 * Why its own status is not what counted.
 * @param {ShownAgent} agent
 */
function verdictOn({ outcome, status, attempt }) {
  const own = `Its own outcome: ${statusOf(status)[0]}.`;
  if (outcome === "replaced") return `Another attempt at its demand counted. ${own}`;
  if (outcome === "set_aside") return `The join did not use it. ${own}`;
  return ["", "It was started because the first attempt lagged.", "It ran on the main model, because the first attempt failed."][attempt];
}

/**
 * @param {ShownTurn} turn
 * @param {ShownAgent} agent
 * @param {import("./viewer_data.js").Step | undefined} step
 * @param {Linker} linkTo
 */
export function laneDetails(turn, agent, step, linkTo) {
  const verdict = verdictOn(agent);
  const notices = agent.notices.filter((text) => text !== agent.error?.message);
  return [
    html("h2", {}, labelOf(agent), agent.attempt > 0 && html("em", { class: "tag" }, attemptOf(agent))),
    html("p", { class: "soft" }, statusMark(agent.outcome), ` · ${duration(timeOf(agent))} · ${agent.role} ${agent.id}${agent.critical ? " · on the critical path" : ""}`),
    agent.error && html("p", { class: `notice ${statusOf(agent.outcome)[2]}` }, html("code", {}, agent.error.code), ` ${agent.error.message}`),
    ...notices.map((text) => html("p", { class: "notice warm" }, text)),
    verdict ? html("p", { class: "soft" }, verdict) : null,
    factList([
      ["Waited for a place", agent.start_us > agent.asked_us && duration(agent.start_us - agent.asked_us)],
      ["Tokens", tokensText(agent.usage)],
      ["Cost", agent.usage.cost !== null && costText(agent.usage.cost)],
    ]),
    agent.demand || agent.task ? folded(agent.demand ? "Demand" : "Request", agent.demand || agent.task) : null,
    agent.result ? folded("Result", agent.result) : null,
    stepList(turn, agent, step, linkTo),
  ];
}
