import { grouped, workOf } from "./viewer_data.js";
import { counted, duration, inSeries, nameOf, shortened, statusOf } from "./viewer_words.js";

// A step in plain words: what happened, and what the agent did about it.

/**
 * @typedef {import("./viewer_data.js").Turn} ToldTurn
 * @typedef {import("./viewer_data.js").Step} ToldStep
 * @typedef {import("./viewer_data.js").Agent} ToldAgent
 * @typedef {import("./viewer_data.js").Span} ToldSpan
 */

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string | undefined} reason */
const because = (reason) => (reason ? ` (${shortened(reason, 160)})` : "");

/** @param {ToldAgent | undefined} agent */
function endingOf(agent) {
  if (!agent) return "has ended";
  const endings = { found: "has a result", not_found: "has found nothing", done: "is done", cancelled: "was cancelled" };
  const ending = endings[/** @type {keyof typeof endings} */ (agent.status)] ?? `has ${statusOf(agent.status)[0]}`;
  return ending + because(agent.error?.message);
}

/** @param {ToldSpan} span */
function resultText({ kind, name, error, request, start_us, end_us }) {
  const after = `after ${duration((end_us ?? start_us) - start_us)}`;
  if (request) {
    const attempts = request.attempts > 1 ? ` and ${counted(request.attempts, "attempt")}` : "";
    return `the model ${error ? "call fails" : "replies"} ${after}${attempts}${because(error)}`;
  }
  if (kind === "approval") return `${name.replace(/: (given|denied)/, " is $1")}, ${after}`;
  return `${kind === "tool" ? "the tool" : "the application's"} ${name} ${error ? "fails" : "returns"} ${after}${because(error)}`;
}

/**
 * @param {ToldTurn} turn
 * @param {ToldStep} step
 * @param {ToldAgent} agent
 */
function eventText(turn, step, agent) {
  const ended = workOf(agent).find(({ end_step }) => end_step === step.n);
  if (ended) return resultText(ended);
  const waited = agent.start_us > agent.asked_us ? `, after waiting ${duration(agent.start_us - agent.asked_us)} for a place` : "";
  const timers = { deadline: "the fork's deadline passes", warning: "its time is nearly up", limit: "its time is up" };
  /** @type {Record<string, string>} */
  const texts = {
    turn_started: "the turn begins",
    curator_started: "the curator begins to read the session",
    executor_started: `it gets its demand${waited}`,
    merge_started: "it gets the executors' results",
    fork_finished: `${nameOf(turn.agent(step.from))} ${endingOf(turn.agent(step.from))}`,
    merge_finished: `the merge ${endingOf(turn.agent(step.from))}`,
    child_crashed: `${nameOf(turn.agent(step.about))} ends without a report${because(turn.agent(step.about)?.error?.message)}`,
    lagging: `${nameOf(turn.agent(step.about))} lags behind the others`,
    timer_fired: timers[/** @type {keyof typeof timers} */ (step.timer)] ?? "a timer runs out",
    stop: `it is told to stop${because(step.reason)}`,
    tool_forked: "a tool asks for a fork",
  };
  return texts[step.event] ?? "a result comes that it no longer needs";
}

/**
 * @param {ToldTurn} turn
 * @param {ToldStep} step
 * @param {ToldAgent} agent
 */
function deedsIn(turn, { n, starts = [], effects, reason, event }, agent) {
  const deeds = [];
  const begun = workOf(agent).filter(({ step }) => step === n);
  for (const [, [{ kind, name, request }, ...more]] of grouped(begun, (span) => `${span.kind} ${span.name}`)) {
    const times = more.length > 0 ? ` ${more.length + 1} times` : "";
    if (request) deeds.push(request.turns_to_compact ? `asks the model for a brief of ${counted(request.turns_to_compact, "turn")}` : "asks the model");
    else if (kind === "approval") deeds.push(`asks for ${name.replace(/: (given|denied).*/, "")}${times}`);
    else deeds.push(`${kind === "tool" ? "calls the tool" : "runs the application's"} ${name}${times}`);
  }
  if (starts.length > 0) deeds.push(`starts ${starts.length === 1 ? nameOf(turn.agent(starts[0])) : counted(starts.length, "executor")}`);
  if (effects.stop_child) deeds.push(`stops ${counted(effects.stop_child, "agent")} below it${event === "stop" ? "" : because(reason)}`);
  if (effects.give_forks) deeds.push("hands the fork's results to its tool");
  if (effects.report) deeds.push(`reports that it ${endingOf(agent)}`);
  if (effects.end_turn) deeds.push(`ends the turn: ${statusOf(agent.status)[0]}${because(agent.error?.message)}`);
  return deeds;
}

/**
 * @param {ToldTurn} turn
 * @param {ToldStep} step
 */
export function stepText(turn, step) {
  const agent = turn.agent(step.agent);
  if (!agent) return "";
  const happened = eventText(turn, step, agent);
  const deeds = deedsIn(turn, step, agent);
  const subject = happened.startsWith("it") ? "It" : agent.role === "executor" ? "This executor" : capitalised(nameOf(agent));
  return `${capitalised(happened)}.${deeds.length > 0 ? ` ${subject} ${inSeries(deeds)}.` : ""}`;
}
