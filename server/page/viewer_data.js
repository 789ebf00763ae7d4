// A trace as the server gives it, and what the viewer looks up in it. Times count from a turn's start.

/**
 * @typedef {{code: string, message: string}} Failure
 * @typedef {{model_calls: number, input_tokens: number, cached_tokens: number, output_tokens: number,
 *   uncounted_calls: number, cached_share: number | null, cost: number | null}} Usage
 * @typedef {{kind: string, start_us: number, end_us: number, error?: string}} Phase
 * @typedef {{n: number, prefix: number, last: number, input_tokens: number, cached_tokens: number | null,
 *   output_tokens: number, cost: number | null, attempts: number, queued_us: number, sent_us: number | null,
 *   first_token_us: number | null, turns_to_compact: number,
 *   retried: {error: Failure, queued_us: number, start_us: number, end_us: number}[]}} ModelRequest
 * @typedef {{kind: string, name: string, step: number, end_step: number, start_us: number, end_us: number | null,
 *   until_us: number, given_up: boolean, phases: Phase[], input: string, output: string, error: string,
 *   request?: ModelRequest}} Span
 * @typedef {{first: number, deadline_s: number, stop_on_failure: boolean, good: string, best: string, by: string}} Join
 * @typedef {{round: number, tool: string, width: number, demands: number, start_us: number, queued: number,
 *   unstarted: number, why_unstarted: string, join: Join}} Fork
 * @typedef {{id: string, parent: string, round: number, attempt: number, role: string, task: string, label: string,
 *   demand: string, result: string, status: string, outcome: string, score: number | null, error: Failure | null,
 *   notices: string[], asked_us: number, start_us: number, end_us: number, ended: boolean, critical: boolean,
 *   usage: Usage, forks: Fork[], spans: Span[], hooks: Span[]}} Agent
 * @typedef {{n: number, agent: string, us: number, event: string, from: string, effects: Record<string, number>,
 *   reason?: string, timer?: string, about?: string, starts?: string[]}} Step
 * @typedef {{of: string, error: Failure, varies: boolean, count: number, agents: string[]}} Cause
 * @typedef {Phase & {agent: string, step: number}} PathPhase
 * @typedef {{waited_for: string, outcomes: Record<string, number>, causes: Cause[], slowest: string[], path: PathPhase[]}} Summary
 * @typedef {{id: string, title: string, unix_ms: number, answer: string, is_shard: boolean, usage: Usage,
 *   summary: Summary, agents: Agent[], steps: Step[]}} TurnData
 * @typedef {{text: string, tokens: number}} Part
 * @typedef {{id?: string, group?: string, stamp?: string, session: string, user: string, damage: string, turns: TurnData[],
 *   prefixes: (Part & {settings: object})[], messages: (Part & {after: number, role: string})[],
 *   replay: {status: string, step?: number, recorded?: string, replayed?: string, cause?: string}}} Trace
 */

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** @param {Agent} agent */
export const timeOf = (agent) => agent.end_us - agent.start_us;

/** Its calls and the application's hooks, as they began. @param {Agent} agent */
export const workOf = (agent) => [...agent.spans, ...agent.hooks].sort((a, b) => a.step - b.step);

/** @param {Agent} agent */
export const retriesOf = (agent) => agent.spans.reduce((sum, { request }) => sum + (request ? Math.max(request.attempts - 1, 0) : 0), 0);

/** Also those with no outcome, which usage leaves out, if they were sent. @param {TurnData} turn */
export const modelCallsOf = ({ usage, agents }) =>
  usage.model_calls + agents.flatMap(({ spans }) => spans).filter(({ request, end_us }) => request && request.attempts > 0 && end_us === null).length;

/** @param {Agent} agent */
export const hasFailed = (agent) => agent.outcome === "failed" || agent.outcome === "timed_out";

export class Turn {
  #agents;
  #children;
  #steps;
  #path;

  /**
   * @param {Trace} trace
   * @param {TurnData} data
   */
  constructor(trace, data) {
    this.trace = trace;
    this.data = data;
    this.root = data.agents[0];
    this.steps = data.steps ?? [];
    this.endUs = data.agents.reduce((last, agent) => Math.max(last, agent.end_us), 1);
    this.#agents = new Map(data.agents.map((agent) => [agent.id, agent]));
    this.#children = grouped(data.agents, (agent) => agent.parent);
    this.#steps = grouped(this.steps, (step) => step.agent);
    this.#path = grouped(data.summary.path, (phase) => phase.agent);
  }

  /**
   * The turn that holds the step, or else the one with that id, or else the last.
   * @param {Trace} trace
   * @param {string | null} id
   * @param {number} [step]
   */
  static in(trace, id, step) {
    const { turns } = trace;
    const data = turns.find(({ steps }) => steps?.some(({ n }) => n === step)) ?? turns.find((turn) => turn.id === id) ?? turns.at(-1);
    return data && new Turn(trace, data);
  }

  /** @param {string | null | undefined} id */
  agent(id) {
    return this.#agents.get(id ?? "");
  }

  /** @param {number} number */
  step(number) {
    return this.steps.find(({ n }) => n === number);
  }

  /** @param {Agent} agent */
  childrenOf(agent) {
    return this.#children.get(agent.id) ?? [];
  }

  /** @param {Agent} agent */
  stepsOf(agent) {
    return this.#steps.get(agent.id) ?? [];
  }

  /** Its part of the critical path. @param {Agent} agent */
  pathOf(agent) {
    return this.#path.get(agent.id) ?? [];
  }

  /** The system prompt and the settings of its first request. */
  prefix() {
    const request = this.data.agents.flatMap(({ spans }) => spans).find((span) => span.request)?.request;
    return request && this.trace.prefixes[request.prefix];
  }
}
