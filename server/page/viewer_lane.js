import { html } from "./dom.js";
import { grouped, retriesOf, timeOf, workOf } from "./viewer_data.js";
import { statusMark } from "./viewer_parts.js";
import { PHASES, attemptOf, counted, duration, figure, joinText, labelOf, statusOf } from "./viewer_words.js";

// One row of the lanes: an agent with its calls, or the head of a fork.

/**
 * @typedef {{x: (us: number) => number, width: number}} Scale From a time to pixels in a track.
 * @typedef {import("./viewer_rows.js").Row} DrawnRow
 */

/** Wide enough to see and to hit. */
const LEAST_BAR = 9;

/**
 * What lies far outside the track is cut, since a browser cannot lay out a box of any size.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {number} left
 * @param {number} right
 * @param {number} width Of the track.
 */
function placed(element, left, right, width) {
  const [from, to] = [Math.max(left, -20), Math.min(right, width + 20)];
  Object.assign(element.style, { left: `${from}px`, width: `${to - from}px` });
  return to > from ? element : null;
}

/**
 * @param {string} kind
 * @param {number} startUs
 * @param {number} endUs
 * @param {Scale} scale
 */
const stretch = (kind, startUs, endUs, { x, width }, title = "") => placed(html("i", { class: kind, ...(title && { title }) }), x(startUs), x(endUs), width);

/** @param {import("./viewer_data.js").Span} span */
function barTitle({ name, request, phases, error, start_us, until_us, given_up }) {
  const parts = request ? phases.filter((phase) => (phase.end_us - phase.start_us) * 100 > until_us - start_us) : [];
  return [
    `${request ? `Request ${request.n} to ` : ""}${name}, ${duration(until_us - start_us)}${given_up ? ", given up" : ""}`,
    ...parts.map((phase) => `${PHASES[phase.kind]}: ${duration(phase.end_us - phase.start_us)}`),
    error,
  ].join("\n").trim();
}

/**
 * Calls that run together share the lane's height, and short ones in a row are pushed apart.
 * @param {import("./viewer_data.js").Agent} agent
 * @param {Scale} scale
 * @param {number | undefined} chosenStep
 */
function barsOf(agent, { x, width }, chosenStep) {
  const isWide = (/** @type {import("./viewer_data.js").Span} */ span) => x(span.until_us) - x(span.start_us) >= LEAST_BAR;
  const spans = workOf(agent).filter((span) => agent.spans.includes(span) || isWide(span) || span.error);
  const together = grouped(spans.filter(isWide), ({ step }) => step);
  let taken = -Infinity;
  return spans.map((span) => {
    let [left, right] = [x(span.start_us), x(span.until_us)];
    if (!isWide(span)) [left, right] = [(left = Math.max(left - LEAST_BAR / 2, taken + 1)), (taken = left + LEAST_BAR)];
    const isOpen = span.end_us === null && !span.given_up;
    const marks = [span.kind, isWide(span) ? "" : "short", span.error || span.given_up ? "broken" : "", isOpen ? "open" : "", [span.step, span.end_step].includes(chosenStep ?? -1) ? "chosen" : ""];
    const bar = html("span", { class: `span ${marks.join(" ")}`, title: barTitle(span), "data-step": span.end_step || span.step, "data-from": span.start_us, "data-to": span.until_us });
    const origin = Math.max(left, -20);
    if (span.request && isWide(span)) bar.append(...span.phases.flatMap(({ kind, start_us, end_us }) => stretch(`phase ${kind}`, start_us, end_us, { x: (us) => x(us) - origin, width: width + 20 }) ?? []));
    const siblings = (isWide(span) && together.get(span.step)) || [span];
    const rows = Math.min(siblings.length, 4);
    if (rows > 1) Object.assign(bar.style, { height: `${16 / rows - 1}px`, marginTop: `${((siblings.indexOf(span) % rows) * 16) / rows}px` });
    else if (!span.request && span.kind !== "approval" && Math.min(right, width) - origin > 44) bar.append(html("b", {}, span.name));
    return placed(bar, left, right, width);
  });
}

/**
 * After its lane if there is room, or else before it, or else over its end.
 * @param {import("./viewer_data.js").Agent} agent
 * @param {string} message
 * @param {Scale} scale
 * @param {number} barsEnd Short bars may reach past the agent's end.
 */
function errorNote(agent, message, { x, width }, barsEnd) {
  const [start, end] = [Math.min(x(agent.start_us), width), Math.max(x(agent.end_us), barsEnd, 0)];
  const enough = Math.min(width / 3, 7 * message.length);
  const side = width - end >= enough ? "after" : start >= enough ? "before" : "over";
  const [left, right] = side === "after" ? [end + 8, width] : side === "before" ? [4, start - 8] : [Math.max(start, 0) + 24, Math.min(end, width) - 6];
  return placed(html("span", { class: `why ${statusOf(agent.outcome)[2]} ${side}`, title: message }, html("span", {}, message)), left, right, width);
}

/**
 * @param {import("./viewer_data.js").Turn} turn
 * @param {DrawnRow} row
 * @param {Scale} scale
 * @param {number | undefined} chosenStep
 */
export function laneCells(turn, { agent }, scale, chosenStep) {
  const retries = retriesOf(agent);
  const [word, , tone] = statusOf(agent.outcome);
  const why = agent.error?.message ?? agent.notices[0];
  const tag = (/** @type {string} */ text, kind = "", title = text) => html("em", { class: `tag ${kind}`, title }, text);
  const name = html(
    "span",
    { class: "name", title: `${agent.id}  ${agent.task.slice(0, 300)}` },
    statusMark(agent.outcome, ""),
    html("span", { class: "label" }, labelOf(agent)),
    agent.attempt > 0 && tag(attemptOf(agent)),
    agent.score !== null && tag(`score ${figure(agent.score)}`),
    retries > 0 && tag(`↻ ${retries}`, "warm retries", counted(retries, "retry", "retries")),
    !agent.error && why !== undefined && tag("limit", "warm", why),
  );
  const bars = barsOf(agent, scale, chosenStep);
  const barsEnd = Math.max(...bars.map((bar) => (bar ? parseFloat(bar.style.left) + parseFloat(bar.style.width) : 0)));
  const track = html(
    "span",
    { class: "track" },
    stretch("phase place wait", agent.asked_us, agent.start_us, scale, `Waited ${duration(agent.start_us - agent.asked_us)} for a place`),
    stretch("life", agent.start_us, agent.end_us, scale),
    ...turn.pathOf(agent).map(({ start_us, end_us }) => stretch("on-path", start_us, end_us, scale)),
    ...bars,
    agent.error && errorNote(agent, agent.error.message, scale, barsEnd),
  );
  return [name, html("span", { class: `outcome ${tone}` }, word), html("span", { class: "time" }, agent.outcome === "queued" ? "" : duration(timeOf(agent))), track];
}

/**
 * @param {DrawnRow} row
 * @param {Scale} scale
 */
export function forkCells({ fork, members = [], isFolded }, scale) {
  if (!fork) return [];
  const endUs = members.reduce((last, member) => Math.max(last, member.end_us), fork.start_us);
  const extra = (/** @type {number} */ attempt, /** @type {string} */ name) => {
    const count = members.filter((member) => member.attempt === attempt).length;
    return count > 0 && counted(count, name);
  };
  const facts = [
    joinText(fork.join),
    fork.width < fork.demands && `${figure(fork.width)} at once`,
    extra(1, "twin"),
    extra(2, "escalation"),
    fork.queued > 0 && `${figure(fork.queued)} not yet started`,
    fork.unstarted > 0 && `${figure(fork.unstarted)} never started: ${fork.why_unstarted}`,
  ].filter(Boolean).join(" · ");
  const title = `${fork.tool ? `${fork.tool} forks` : "Fork of"} ${figure(fork.demands)}`;
  return [
    html("span", { class: "name", title: `${title}: ${facts}` }, html("i", { class: "fold", "aria-hidden": "true" }, isFolded ? "▸" : "▾"), html("span", { class: "label" }, title)),
    html("span", { class: "outcome" }),
    html("span", { class: "time" }, duration(endUs - fork.start_us)),
    html("span", { class: "track", title: facts }, stretch("bracket", fork.start_us, endUs, scale), html("span", { class: "join" }, facts)),
  ];
}
