import { button, html } from "./dom.js";
import { Lanes, milliseconds } from "./lanes.js";

/**
 * @typedef {{text: string, tokens: number}} Part
 * @typedef {{session: string, turns: import("./lanes.js").TurnRun[], prefixes: Part[],
 *   messages: (Part & {after: number, role: string})[],
 *   replay: {status: string, step?: number, recorded?: string, replayed?: string, cause?: string}}} Trace
 */

/**
 * A provider counts its cached tokens and does not say where they end, so the mark is an estimate.
 * @param {Trace} trace
 * @param {import("./lanes.js").ModelRequest} request
 */
function requestParts(trace, { n, prefix, last, input_tokens, cached_tokens }) {
  const parts = [];
  for (let at = last; at >= 0; at = trace.messages[at].after) parts.push(trace.messages[at]);
  parts.push({ ...trace.prefixes[prefix], role: "shared prefix" });
  parts.reverse();
  const estimate = parts.reduce((sum, part) => sum + part.tokens, 0);
  let cached = cached_tokens ? (cached_tokens / input_tokens) * estimate : 0;
  const rows = parts.map(({ role, text, tokens }) => {
    const isCached = cached >= 0.75 * tokens;
    const mark = isCached ? "cached · " : cached >= 0.4 * tokens ? "partly cached · " : "";
    cached -= tokens;
    const summary = html("summary", {}, html("b", {}, `${mark}${role}`), ` ${text.slice(0, 200)}`);
    return html("details", { class: isCached ? "cached" : "" }, summary, html("pre", {}, text));
  });
  const counts =
    cached_tokens === null
      ? "The provider gave no count of cached tokens."
      : `${cached_tokens.toLocaleString("en")} of ${input_tokens.toLocaleString("en")} input tokens came from the cache.`;
  return [html("p", {}, `Request ${n}. ${counts}`), ...rows];
}

/**
 * @param {Trace} trace
 * @param {import("./lanes.js").Span} span
 * @param {boolean} hasEnded
 */
function spanDetails(trace, span, hasEnded) {
  const time = hasEnded && span.end_us !== null ? `ended after ${milliseconds(span.end_us - span.start_us)}` : "starts";
  return html(
    "section",
    {},
    html("h2", {}, `${span.name} ${time}`),
    ...(span.request ? requestParts(trace, span.request) : [html("pre", {}, span.input)]),
    hasEnded && html("pre", { class: span.error ? "problem" : "" }, `→ ${span.error || span.output}`),
  );
}

/**
 * @param {Trace} trace
 * @param {(step: number) => void} choose
 */
function replayNote({ replay }, choose) {
  const { status, step, recorded, replayed, cause } = replay;
  if (status === "exact") return html("p", { class: "soft" }, "This trace replays exactly.");
  if (step === undefined) return html("p", { class: "problem" }, `This trace cannot be replayed: ${cause}`);
  return html(
    "div",
    { class: "diverged" },
    `The replay diverges in step ${step}. `,
    button("Go there", () => choose(step)),
    html("pre", {}, `recorded: ${recorded}\nreplayed: ${replayed}`),
  );
}

/**
 * @param {HTMLElement} root
 * @param {Trace} trace
 */
export function showTrace(root, trace) {
  const title = html("h1", {}, "Trace");
  if (trace.turns.length === 0) return root.replaceChildren(title, html("p", {}, "It holds no turn."));
  const options = trace.turns.map(({ id, agents }) => html("option", {}, `Turn ${id}: ${agents[0].task.slice(0, 60)}`));
  const turns = html("select", { "aria-label": "Turn" }, ...options);
  const criticalOnly = html("input", { type: "checkbox" });
  const slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  const position = html("p", { role: "status" });
  const details = html("div");
  const lanes = new Lanes(choose);

  /** @param {number} index Within the turn. */
  function showStep(index) {
    const { agents, steps } = trace.turns[turns.selectedIndex];
    slider.value = String(index);
    const step = steps[Number(slider.value)];
    if (!step) return;
    const effects = Object.entries(step.effects).map(([name, count]) => (count > 1 ? `${name} × ${count}` : name));
    position.replaceChildren(
      html("b", {}, `Step ${step.n}`),
      ` at ${milliseconds(step.us)}: ${step.agent} takes ${step.event}${step.from ? ` from ${step.from}` : ""}`,
      effects.length > 0 ? ` → ${effects.join(", ")}` : "",
    );
    const spans = agents.find(({ id }) => id === step.agent)?.spans ?? [];
    details.replaceChildren(
      ...spans.filter((span) => span.end_step === step.n).map((span) => spanDetails(trace, span, true)),
      ...spans.filter((span) => span.step === step.n).map((span) => spanDetails(trace, span, false)),
    );
    lanes.point(step);
  }

  /** @param {number} index */
  function showTurn(index) {
    const turn = trace.turns[turns.selectedIndex];
    slider.max = String(turn.steps.length - 1);
    lanes.show(turn, criticalOnly.checked, trace.replay.step);
    showStep(index);
  }

  /** @param {number} number Of a step in any turn. */
  function choose(number) {
    turns.selectedIndex = Math.max(trace.turns.findIndex(({ steps }) => steps.some(({ n }) => n === number)), 0);
    showTurn(trace.turns[turns.selectedIndex].steps.findIndex(({ n }) => n === number));
  }

  const move = (/** @type {number} */ by) => showStep(Number(slider.value) + by);
  turns.addEventListener("change", () => showTurn(0));
  criticalOnly.addEventListener("change", () => showTurn(Number(slider.value)));
  slider.addEventListener("input", () => move(0));
  lanes.element.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") move(key === "ArrowLeft" ? -1 : 1);
  });
  root.replaceChildren(
    html("div", { class: "controls" }, title, html("span", { class: "soft" }, trace.session), turns, html("label", {}, criticalOnly, " Critical path only")),
    lanes.element,
    html("p", { class: "soft" }, "Blue: model calls. Green: tools and merge steps. Orange: failures. Arrows: messages. Red and bold: the critical path."),
    replayNote(trace, choose),
    html("div", { class: "controls" }, button("Previous", () => move(-1)), button("Next", () => move(1)), slider),
    position,
    details,
  );
  turns.selectedIndex = trace.turns.length - 1;
  if (trace.replay.step === undefined) showTurn(0);
  else choose(trace.replay.step);
}
