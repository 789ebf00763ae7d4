import { grouped, hasFailed, retriesOf, timeOf } from "./viewer_data.js";
import { statusOf } from "./viewer_words.js";

// Which lanes are shown, and in what order.

/**
 * @typedef {import("./viewer_data.js").Agent} RowAgent
 * @typedef {{key: string, depth: number, agent: RowAgent, isContext?: boolean,
 *   fork?: import("./viewer_data.js").Fork, members?: RowAgent[], isFolded?: boolean}} Row A lane, or the head of its agent's fork.
 * @typedef {{show: string, order: string, find: string, folded: Set<string>}} RowChoice
 */

/** @param {RowAgent} agent */
const hasProblem = (agent) =>
  statusOf(agent.status)[2] === "bad" || agent.notices.length > 0 || retriesOf(agent) > 0 || agent.spans.some((span) => span.error && span.end_us !== null);

/** The larger comes first. @type {Record<string, (agent: RowAgent) => number>} */
const RANKS = {
  slowest: timeOf,
  last: (agent) => agent.end_us,
  waited: (agent) => agent.spans.reduce((sum, { request }) => sum + (request?.queued_us ?? 0), agent.start_us - agent.asked_us),
  dearest: ({ usage }) => usage.cost ?? usage.input_tokens + usage.output_tokens,
  failures: (agent) => (hasFailed(agent) ? 2 : hasProblem(agent) ? 1 : 0),
};

export const LANE_ORDERS = {
  "": "In fork order",
  slowest: "Slowest first",
  failures: "Failures first",
  last: "Last to end first",
  waited: "Longest wait first",
  dearest: "Most costly first",
};

/** Names a cause in an address, also while a running turn adds others. @param {import("./viewer_data.js").Cause} cause */
export const causeKey = ({ of, error, agents }) => `${of}:${error.code}:${agents[0]}:${error.message.slice(0, 24)}`;

/**
 * @param {import("./viewer_data.js").Turn} turn
 * @param {string} show An outcome, a cause's key or one of those below.
 * @returns {(agent: RowAgent) => boolean}
 */
function filterFor(turn, show) {
  if (!show) return () => true;
  if (show === "critical") return (agent) => agent.critical;
  if (show === "problems") return hasProblem;
  if (show === "retried") return (agent) => retriesOf(agent) > 0;
  if (show === "twins") return (agent) => agent.attempt > 0 || Boolean(turn.agent(`${agent.id}~1`) ?? turn.agent(`${agent.id}~2`));
  const members = new Set(turn.data.summary.causes.find((cause) => causeKey(cause) === show)?.agents);
  return (agent) => members.has(agent.id) || (agent.role === "executor" && agent.outcome === show);
}

/** @type {WeakMap<RowAgent, string>} */
const searchTexts = new WeakMap();

/** @param {RowAgent} agent */
function searchTextOf(agent) {
  if (!searchTexts.has(agent)) {
    const calls = agent.spans.flatMap(({ name, input, output, error, request }) => [name, input, output, error, ...(request?.retried.map((one) => one.error.message) ?? [])]);
    const own = [agent.id, agent.label, agent.task, agent.demand, agent.result, statusOf(agent.outcome)[0], agent.error?.message, ...agent.notices];
    searchTexts.set(agent, [...own, ...calls].join("\n").toLowerCase());
  }
  return searchTexts.get(agent) ?? "";
}

/**
 * A twin or an escalation stays under the first attempt at its demand.
 * @param {RowAgent[]} executors
 * @param {string} order
 */
function inOrder(executors, order) {
  const rank = Object.hasOwn(RANKS, order) ? RANKS[order] : () => 0;
  const demands = [...grouped(executors, ({ id }) => id.replace(/~\d$/, "")).values()];
  return demands.map((attempts) => ({ attempts, rank: Math.max(...attempts.map(rank)) })).sort((a, b) => b.rank - a.rank).flatMap(({ attempts }) => attempts);
}

/**
 * The lanes that match, each under the forks and agents that lead to it.
 * @param {import("./viewer_data.js").Turn} turn
 * @param {RowChoice} choice
 */
export function rowsOf(turn, { show, order, find, folded }) {
  const passes = filterFor(turn, show);
  const phrase = find.trim().toLowerCase();
  const wanted = !phrase ? [] : turn.data.agents.some((agent) => searchTextOf(agent).includes(phrase)) ? [phrase] : phrase.split(/\s+/);
  let matches = 0;

  /** @param {RowAgent} agent @param {number} depth @returns {Row[]} */
  function rowsUnder(agent, depth) {
    const isMatch = passes(agent) && wanted.every((text) => searchTextOf(agent).includes(text));
    if (isMatch) ++matches;
    const below = agent.forks.flatMap((fork) => {
      const ofRound = turn.childrenOf(agent).filter(({ round }) => round === fork.round);
      const members = ofRound.filter(({ role }) => role === "executor");
      const key = `${agent.id}/${fork.round}`;
      const isFolded = folded.has(key);
      const lanes = inOrder(members, order).flatMap((member) => rowsUnder(member, depth + 1));
      const head = lanes.length > 0 ? [{ key, depth: depth + 1, agent, fork, members, isFolded }] : [];
      const merges = ofRound.filter(({ role }) => role === "merge").flatMap((merge) => rowsUnder(merge, depth + 1));
      return [...head, ...(isFolded ? [] : lanes), ...merges];
    });
    return isMatch || below.length > 0 ? [{ key: agent.id, depth, agent, isContext: !isMatch }, ...below] : [];
  }

  const rows = rowsUnder(turn.root, 0);
  return { rows, matches };
}
