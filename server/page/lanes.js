import { html, svg } from "./dom.js";

/**
 * @typedef {{n: number, prefix: number, last: number, input_tokens: number, cached_tokens: number | null}} ModelRequest
 * @typedef {{name: string, step: number, end_step: number, start_us: number, end_us: number | null,
 *   input: string, output: string, error: string, request?: ModelRequest}} Span
 * @typedef {{id: string, role: string, task: string, status: string, start_us: number, end_us: number,
 *   critical: boolean, spans: Span[]}} Agent
 * @typedef {{n: number, agent: string, us: number, event: string, from: string, effects: Record<string, number>}} Step
 * @typedef {{id: string, agents: Agent[], steps: Step[]}} TurnRun
 */

const ROW = 24;

/** @param {number} us */
export function milliseconds(us) {
  return `${(us / 1000).toLocaleString("en", { maximumSignificantDigits: 4 })} ms`;
}

/** One lane for each actor. Only those in view are drawn, so a wide fork costs no more than a narrow one. */
export class Lanes {
  element = html("div", { class: "lanes", tabindex: 0, role: "group", "aria-label": "Lanes. The arrow keys step through the events." });
  #picture = svg("svg");
  #filler = html("div");
  /** @type {Agent[]} */
  #agents = [];
  /** @type {Map<string, number>} */
  #rows = new Map();
  /** @type {Map<string, Step[]>} Each child's messages from and to its parent. */
  #messages = new Map();
  /** @type {Step | undefined} */
  #step;
  /** @type {Step | undefined} */
  #divergence;
  #endUs = 1;
  #choose;

  /** @param {(step: number) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    this.element.append(this.#picture, this.#filler);
    this.element.addEventListener("scroll", () => this.#draw());
    addEventListener("resize", () => this.#draw());
  }

  /**
   * @param {TurnRun} turn
   * @param {boolean} isCriticalOnly
   * @param {number | undefined} divergence
   */
  show({ agents, steps }, isCriticalOnly, divergence) {
    this.#agents = agents.filter((agent) => agent.critical || !isCriticalOnly);
    this.#rows = new Map(this.#agents.map((agent, row) => [agent.id, row]));
    this.#endUs = agents.reduce((last, agent) => Math.max(last, agent.end_us), 1);
    this.#divergence = steps.find((step) => step.n === divergence);
    this.#messages = new Map(agents.map((agent) => [agent.id, []]));
    for (const step of steps) {
      if (step.from) this.#messages.get(step.from.length > step.agent.length ? step.from : step.agent)?.push(step);
    }
    this.#draw();
  }

  /** @param {Step} step */
  point(step) {
    this.#step = step;
    const row = this.#rows.get(step.agent);
    const { scrollTop, clientHeight } = this.element;
    if (row !== undefined && (row * ROW < scrollTop || (row + 2) * ROW > scrollTop + clientHeight)) {
      this.element.scrollTop = row * ROW - clientHeight / 2;
    }
    this.#draw();
  }

  #draw() {
    const whole = (this.#agents.length + 1) * ROW;
    const height = Math.min(whole, Math.floor(innerHeight * 0.41));
    this.#picture.setAttribute("height", String(height));
    this.#filler.style.height = `${whole - height}px`;
    const { scrollTop, clientWidth } = this.element;
    const left = Math.min(300, clientWidth * 0.36);
    const x = (/** @type {number} */ us) => left + (us / this.#endUs) * (clientWidth - left - 10);
    const y = (/** @type {string} */ id) => ((this.#rows.get(id) ?? 0) + 1.5) * ROW - scrollTop;
    const first = Math.floor(scrollTop / ROW);
    const shown = this.#agents.slice(first, first + Math.ceil(height / ROW));
    const mark = (/** @type {Step | undefined} */ step, /** @type {string} */ kind) =>
      step ? [svg("line", { class: kind, x1: x(step.us), x2: x(step.us), y1: ROW, y2: height })] : [];
    this.#picture.replaceChildren(
      ...shown.map((agent) => this.#lane(agent, x, y(agent.id), left)),
      ...shown.flatMap((agent) => this.#messages.get(agent.id) ?? []).map((step) => this.#arrow(x(step.us), y(step.from), y(step.agent))),
      ...mark(this.#divergence, "divergence"),
      ...mark(this.#step, "cursor"),
      svg("rect", { class: "axis", width: "100%", height: ROW }),
      svg("text", { x: left, y: 16 }, "0"),
      svg("text", { x: x(this.#endUs / 2), y: 16, "text-anchor": "middle" }, milliseconds(this.#endUs / 2)),
      svg("text", { x: x(this.#endUs), y: 16, "text-anchor": "end" }, milliseconds(this.#endUs)),
    );
  }

  /**
   * @param {Agent} agent
   * @param {(us: number) => number} x
   * @param {number} y
   * @param {number} left
   */
  #lane(agent, x, y, left) {
    const label = `${agent.role} ${agent.id} ${agent.task}`;
    const bars = agent.spans.map((span) => {
      const end = span.end_us ?? agent.end_us;
      const kind = span.error ? "broken" : span.request ? "model" : "tool";
      const width = Math.max(x(end) - x(span.start_us), 2);
      const title = svg("title", {}, `${span.name}, ${milliseconds(end - span.start_us)}`);
      const bar = svg("rect", { class: `span ${kind}`, x: x(span.start_us), y: y - 6, width, height: 12, rx: 2 }, title);
      bar.addEventListener("click", () => this.#choose(span.end_step || span.step));
      return bar;
    });
    return svg(
      "g",
      { class: agent.critical ? "lane critical" : "lane" },
      svg("rect", { class: agent.id === this.#step?.agent ? "row now" : "row", y: y - ROW / 2, width: "100%", height: ROW }),
      svg("svg", { y: y - ROW / 2, width: left - 8, height: ROW }, svg("text", { x: 6, y: 16 }, svg("title", {}, `${label}: ${agent.status}`), label)),
      svg("line", { class: "life", x1: x(agent.start_us), x2: x(agent.end_us), y1: y, y2: y }),
      ...bars,
    );
  }

  /**
   * @param {number} x
   * @param {number} from
   * @param {number} to
   */
  #arrow(x, from, to) {
    const back = to > from ? -6 : 6;
    return svg(
      "g",
      { "pointer-events": "none" },
      svg("line", { class: "message", x1: x, x2: x, y1: from, y2: to + back }),
      svg("path", { class: "arrow", d: `M${x} ${to + back}l-3 ${back}h6z` }),
    );
  }
}
