import { button, html } from "./dom.js";
import { Lanes } from "./lanes.js";
import { grouped, modelCallsOf, retriesOf, timeOf } from "./viewer_data.js";
import { addressOf, pageHeader, pathBar, refill, statusMark, textBlock, timesByKind } from "./viewer_parts.js";
import { rowsOf } from "./viewer_rows.js";
import { inStatusOrder } from "./viewer_summary.js";
import { PHASES, costText, counted, dateText, duration, figure, percent, shortened, statusOf } from "./viewer_words.js";

/**
 * @typedef {import("./viewer_data.js").Turn} Turn
 * @typedef {import("./viewer_data.js").Agent} Agent
 * @typedef {Node | string | false | null | undefined} Cell
 */

const PAIRS_AT_FIRST = 20;

/** @param {string} title @param {string[]} heads @param {Cell[][]} rows */
function comparison(title, heads, rows) {
  const head = html("tr", {}, ...heads.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), ...cells.map((cell) => html("td", {}, cell))));
  return html("section", { class: "card", "aria-label": title }, html("h2", {}, title), html("table", { class: "pairs" }, html("thead", {}, head), html("tbody", {}, ...body)));
}

/**
 * @param {number | null} a
 * @param {number | null} b
 * @param {(number: number) => string} text
 * @param {number} better 1 if more is better, -1 if less is, else 0.
 */
function change(a, b, text, better) {
  if (a === null || b === null || text(a) === text(b)) return "";
  const tone = better === 0 ? "" : (b - a) * better > 0 ? "good" : "bad";
  return html("span", { class: tone }, `${b > a ? "+" : "−"}${text(Math.abs(b - a))}`);
}

/** @param {Turn[]} turns */
function figureRows(turns) {
  /** @type {(name: string, of: (turn: Turn) => number | null, text?: (number: number) => string, better?: number) => Cell[]} */
  const row = (name, of, text = figure, better = -1) => {
    const [a, b] = turns.map(of);
    return [name, a === null ? "–" : text(a), b === null ? "–" : text(b), change(a, b, text, better)];
  };
  const waits = turns.map(({ data }) => timesByKind(data.summary.path));
  const longWaits = Object.keys(PHASES).filter((kind) => turns.some((turn, side) => (waits[side].get(kind) ?? 0) * 100 > turn.root.end_us));
  const outcomes = inStatusOrder(Object.assign({}, ...turns.map(({ data }) => data.summary.outcomes)));
  return [
    row("Time", ({ root }) => root.end_us, duration),
    ...longWaits.map((kind) => row(`… ${PHASES[kind]}`, (turn) => waits[turns.indexOf(turn)].get(kind) ?? 0, duration)),
    row("Cost", ({ data }) => data.usage.cost, costText),
    row("From the cache", ({ data }) => data.usage.cached_share, percent, 1),
    row("Tokens in", ({ data }) => data.usage.input_tokens),
    row("Tokens out", ({ data }) => data.usage.output_tokens),
    row("Model calls", ({ data }) => modelCallsOf(data)),
    row("Retries", ({ data }) => data.agents.reduce((sum, agent) => sum + retriesOf(agent), 0)),
    ...outcomes.map((outcome) => row(`Executors: ${statusOf(outcome)[0]}`, ({ data }) => data.summary.outcomes[outcome] ?? 0, figure, statusOf(outcome)[2] === "bad" ? -1 : 0)),
  ];
}

/** @param {unknown} value @param {string} path @returns {[string, string][]} */
function leavesOf(value, path) {
  if (typeof value !== "object" || value === null) return [[path, String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}${path && "."}${Array.isArray(value) ? (inner?.name ?? key) : key}`));
}

/** Both texts from a little before where they part, with what differs marked. @param {string[]} texts */
function whereTheyPart(texts) {
  const [a, b] = texts.map((text) => [...text]);
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) ++start;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) ++end;
  return [a, b].map((letters) => {
    const piece = (/** @type {number} */ from, /** @type {number} */ to) => letters.slice(Math.max(from, 0), to).join("");
    const last = letters.length - end;
    return html("span", {}, `${start > 40 ? "…" : ""}${piece(start - 40, start)}`, html("mark", {}, shortened(piece(start, last), 300)), shortened(piece(last, letters.length), 40));
  });
}

/** @param {Turn[]} turns */
function setupRows(turns) {
  const [a, b] = turns.map((turn) => new Map([["Request", turn.root.task], ["Prompt and tools", turn.prefix()?.text ?? ""], ...leavesOf(turn.prefix()?.settings ?? {}, "")]));
  return [...new Set([...a.keys(), ...b.keys()])].filter((name) => a.get(name) !== b.get(name)).map((name) => {
    const texts = [a, b].map((side) => side.get(name) ?? "–");
    return [name, ...(texts.some((text) => text.length > 40) ? whereTheyPart(texts) : texts)];
  });
}

/**
 * Executors with the same demand are a pair, wherever they stand. The others are paired by place.
 * @param {Turn[]} turns
 * @returns {(Agent | undefined)[][]}
 */
function pairsIn(turns) {
  const [first, second] = turns.map(({ data }) => data.agents.filter(({ role, outcome }) => role === "executor" && outcome !== "replaced"));
  /** @type {Map<Agent, Agent | undefined>} */
  const partners = new Map();
  const free = new Set(second);
  /** @type {((agent: Agent) => string)[]} */
  const keys = [(agent) => agent.demand, (agent) => agent.task, (agent) => agent.id.replace(/^\d+|~\d/g, "")];
  for (const keyOf of keys) {
    const waiting = grouped(free, keyOf);
    for (const agent of first.filter((one) => !partners.get(one))) {
      const partner = waiting.get(keyOf(agent))?.shift();
      partners.set(agent, partner);
      if (partner) free.delete(partner);
    }
  }
  return [...partners, ...[...free].map((agent) => [undefined, agent])];
}

/** @param {(Agent | undefined)[]} pair */
function differenceIn([a, b]) {
  if (!a || !b) return `only in ${a ? "A" : "B"}`;
  return a.task !== b.task ? "another demand" : a.outcome !== b.outcome ? "another outcome" : a.result !== b.result ? "another result" : "";
}

/** Two turns side by side, on one scale of time. */
export class ComparePage {
  #main = html("main");
  element = html("div", { class: "compare" }, pageHeader(html("span", {}, html("a", { href: "#" }, "Runs"), html("span", {}, "Comparison"))), this.#main);
  /** @type {Turn[]} */
  #turns = [];
  #showsAll = false;
  /** @type {Set<string>} A fork is folded on both sides. */
  #folded = new Set();
  #lanes = [0, 1].map((side) => new Lanes((row, step) => (row.fork ? this.#fold(row.key) : (location.hash = this.#addressIn(side, row.key, step)))));

  constructor() {
    this.#lanes.forEach((lanes, side) => (lanes.onZoom = (window) => this.#lanes[1 - side].setWindow(window)));
  }

  /** @param {number} side @param {string} [lane] @param {number} [step] */
  #addressIn(side, lane, step) {
    const { trace, data } = this.#turns[side];
    return addressOf(trace.id ?? "", { turn: data.id, lane, step });
  }

  /** @param {string} key */
  #fold(key) {
    const wasFolded = this.#folded.has(key);
    for (const { data } of this.#turns) this.#folded[wasFolded ? "delete" : "add"](key.replace(/^\d+/, data.id));
    this.#showLanes();
  }

  #showLanes() {
    const endUs = Math.max(...this.#turns.map((turn) => turn.endUs));
    this.#turns.forEach((turn, side) => this.#lanes[side].show(turn, rowsOf(turn, { show: "", order: "", find: "", folded: this.#folded }).rows, endUs));
  }

  /** @param {Turn[]} turns */
  update(turns) {
    this.#turns = turns;
    document.title = "Comparison · Tine";
    const setup = setupRows(turns);
    const [a, b] = turns.map(({ data }) => data.answer);
    const answers = turns.map(({ data }, side) => html("section", { class: "card" }, html("h2", {}, `Answer ${"AB"[side]}`), textBlock(data.answer || "None.")));
    refill(
      this.#main,
      html("h1", {}, "Two runs side by side"),
      html("div", { class: "sides" }, ...turns.map((turn, side) => this.#side(turn, side))),
      html(
        "div",
        { class: "sides" },
        comparison("Figures", ["", "A", "B", "Change"], figureRows(turns)),
        html("div", {}, setup.length > 0 ? comparison("What was set up differently", ["", "A", "B"], setup) : html("p", { class: "card" }, "Both had the same request, prompt, tools, model and limits."), this.#executors()),
      ),
      a === b ? html("section", { class: "card" }, html("h2", {}, "Both gave the same answer"), textBlock(a || "None.")) : html("div", { class: "sides" }, ...answers),
    );
    this.#showLanes();
  }

  /** @param {Turn} turn @param {number} side */
  #side(turn, side) {
    const { data, root, trace } = turn;
    return html(
      "section",
      { class: "card side", "aria-label": `Run ${"AB"[side]}` },
      html("h3", {}, html("b", { class: "letter" }, "AB"[side]), html("a", { href: this.#addressIn(side) }, shortened(data.title, 200))),
      html("p", { class: "soft" }, statusMark(root.status), ` · ${dateText(data.unix_ms)} · ${trace.session}, turn ${data.id}`),
      html("p", { class: "sentence" }, data.summary.waited_for),
      pathBar(turn, undefined, Math.max(...this.#turns.map((one) => one.root.end_us))),
      this.#lanes[side].element,
    );
  }

  /** Those that differ first, and then by how much their times do. */
  #executors() {
    const apart = (/** @type {(Agent | undefined)[]} */ [a, b]) => (a && b ? Math.abs(timeOf(a) - timeOf(b)) : 0);
    const pairs = pairsIn(this.#turns).sort((x, y) => Number(Boolean(differenceIn(y))) - Number(Boolean(differenceIn(x))) || apart(y) - apart(x));
    if (pairs.length === 0) return null;
    const rows = pairs.slice(0, this.#showsAll ? undefined : PAIRS_AT_FIRST).map((pair) => {
      const [a, b] = pair;
      const results = a && b && differenceIn(pair) === "another result" ? whereTheyPart([a.result, b.result]) : [];
      const cells = pair.map((agent, side) => {
        if (!agent) return "–";
        const note = agent.error?.message ?? results[side] ?? (a && b && a.task !== b.task ? agent.label : "");
        return html("div", {}, html("a", { href: this.#addressIn(side, agent.id) }, statusMark(agent.outcome), ` ${duration(timeOf(agent))}`), html("small", {}, note));
      });
      return [(a ?? b)?.label, ...cells, differenceIn(pair) || (a && b && change(timeOf(a), timeOf(b), duration, -1))];
    });
    const differing = pairs.filter(differenceIn).length;
    const table = comparison(differing === 0 ? "The executors differ only in their times" : `${figure(differing)} of ${counted(pairs.length, "executor")} ${differing === 1 ? "differs" : "differ"}`, ["", "A", "B", "Change"], rows);
    if (rows.length < pairs.length) table.append(button(`Show all ${figure(pairs.length)}`, () => ((this.#showsAll = true), this.update(this.#turns))));
    return table;
  }
}
