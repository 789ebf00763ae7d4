import { button, html } from "./dom.js";
import { modelCallsOf, retriesOf, timeOf } from "./viewer_data.js";
import { countList, factList, pathBar, statusMark, textBlock, unknown } from "./viewer_parts.js";
import { causeKey } from "./viewer_rows.js";
import { STATUSES, costText, counted, duration, figure, percent, shortened } from "./viewer_words.js";

// What a turn opens with. Each count leads to its lanes.

/**
 * @typedef {import("./viewer_data.js").Turn} SummedTurn
 * @typedef {{show: string, filter: (show: string) => void, choose: (lane: string, step?: number) => void}} SummaryActions
 */

/** @type {Record<string, string>} */
const FAILED_THINGS = { agent: "", attempt: "retried: ", tool: "tool " };

/** @param {SummedTurn} turn @returns {[string, Node | string][]} */
function turnFigures({ data, root }) {
  const { usage, agents } = data;
  const retries = agents.reduce((sum, agent) => sum + retriesOf(agent), 0);
  const isCounted = usage.input_tokens > 0;
  return [
    ["Time", duration(root.end_us)],
    ["Cost", usage.cost === null ? unknown("no prices") : costText(usage.cost)],
    ["From the cache", usage.cached_share === null ? unknown("not reported") : percent(usage.cached_share)],
    ["Tokens in", isCounted ? figure(usage.input_tokens) : unknown("not counted")],
    ["Tokens out", isCounted ? figure(usage.output_tokens) : unknown("not counted")],
    ["Model calls", figure(modelCallsOf(data))],
    ["Retries", figure(retries)],
  ];
}

/** @param {Record<string, number>} outcomes */
export const inStatusOrder = (outcomes) => Object.keys(STATUSES).filter((status) => outcomes[status]);

/**
 * @param {string} key
 * @param {SummaryActions} actions
 * @param {(Node | string)[]} children
 */
function filterButton(key, { show, filter }, ...children) {
  const element = button("", () => filter(show === key ? "" : key), { "aria-pressed": String(show === key), "data-key": key });
  element.append(...children);
  return element;
}

/**
 * @param {SummedTurn} turn
 * @param {SummaryActions} actions
 */
function breakdown(turn, actions) {
  const { outcomes, causes, slowest } = turn.data.summary;
  const count = (/** @type {number} */ number) => html("b", {}, figure(number));
  const hasLanes = (/** @type {string} */ outcome) => turn.data.agents.some((agent) => agent.outcome === outcome);
  const byOutcome = inStatusOrder(outcomes).map((outcome) =>
    hasLanes(outcome) ? filterButton(outcome, actions, count(outcomes[outcome]), statusMark(outcome)) : html("div", {}, count(outcomes[outcome]), statusMark(outcome)),
  );
  const byCause = causes.map((cause) => {
    const text = `${FAILED_THINGS[cause.of]}${cause.varies ? "such as " : ""}${cause.error.message}`;
    return filterButton(causeKey(cause), actions, count(cause.count), html("span", { class: cause.of === "agent" ? "bad" : "warm", title: `${cause.error.code}: ${text}` }, text));
  });
  const byTime = slowest.flatMap((id) => turn.agent(id) ?? []).map((agent) => {
    const element = button("", () => actions.choose(agent.id), { "data-key": `slow ${agent.id}` });
    element.append(html("b", {}, duration(timeOf(agent))), statusMark(agent.outcome, agent.label));
    return element;
  });
  const total = Object.values(outcomes).reduce((sum, number) => sum + number, 0);
  return html(
    "div",
    { class: "breakdown" },
    countList(counted(total, turn.data.is_shard ? "row" : "executor"), byOutcome),
    countList("What went wrong", byCause),
    byTime.length > 1 && countList("Slowest", byTime),
  );
}

/**
 * @param {SummedTurn} turn
 * @param {SummaryActions} actions
 */
export function summaryOf(turn, actions) {
  const { root, data } = turn;
  const notes = [
    root.error && html("p", { class: "notice bad" }, `The turn failed: ${root.error.message}`),
    root.status === "unfinished" && html("p", { class: "notice warm" }, "This turn has no end, and no process is writing it. It was stopped or its process died, and it can be resumed."),
    ...root.notices.filter((text) => text !== root.error?.message).map((text) => html("p", { class: "notice warm" }, `The main agent notes: ${text}`)),
  ];
  return [
    ...notes,
    html(
      "div",
      { class: "card" },
      html("p", { class: "sentence" }, data.summary.waited_for),
      pathBar(turn, ({ agent, step }) => actions.choose(agent, step || undefined)),
      factList(turnFigures(turn), "figures"),
      breakdown(turn, actions),
    ),
  ];
}

/** @param {SummedTurn} turn */
export function answerOf({ data: { answer, is_shard }, root }) {
  if (!answer || root.error || is_shard) return null;
  return html("details", { class: "answer" }, html("summary", {}, html("b", {}, root.status === "needs_input" ? "Question" : "Answer"), ` ${shortened(answer, 300)}`), textBlock(answer));
}

/**
 * @param {import("./viewer_data.js").Trace} trace
 * @param {(step: number) => void} choose
 */
export function replayNote({ replay: { status, step, recorded, replayed, cause }, damage }, choose) {
  if (damage) return html("p", { class: "notice bad" }, `The trace is damaged, and only what comes before is shown: ${damage}`);
  if (status === "exact" || status === "pending") return null;
  if (step === undefined) return html("p", { class: "notice warm" }, `This trace cannot be replayed: ${cause}`);
  return html("div", { class: "notice bad" }, `The replay diverges in step ${step}. `, button("Go there", () => choose(step)), textBlock(`recorded: ${recorded}\nreplayed: ${replayed}`));
}
