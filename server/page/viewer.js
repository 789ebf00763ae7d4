import { button, html } from "./dom.js";
import { Lanes } from "./lanes.js";
import { Turn, hasFailed } from "./viewer_data.js";
import { laneDetails } from "./viewer_details.js";
import { addressOf, chooser, laneLegend, pageHeader, refill, statusMark } from "./viewer_parts.js";
import { LANE_ORDERS, causeKey, rowsOf } from "./viewer_rows.js";
import { stepText } from "./viewer_steps.js";
import { answerOf, inStatusOrder, replayNote, summaryOf } from "./viewer_summary.js";
import { counted, dateText, duration, figure, labelOf, shortened, statusOf } from "./viewer_words.js";

const KEYS = "↑ ↓ lanes · ← → steps of the lane · Shift with ← → all steps · n next failure · + − 0 zoom · / search";

/** The page of one trace. All that is chosen in it stands in its address. */
export class RunPage {
  #id;
  #isServed;
  /** @type {import("./viewer_data.js").Trace | undefined} */
  #trace;
  /** @type {Turn | undefined} */
  #turn;
  /** @type {import("./viewer_rows.js").Row[]} */
  #rows = [];
  #choice = { turn: "", lane: "", step: 0, show: "", order: "", find: "", zoom: "" };
  /** @type {Set<string>} */
  #folded = new Set();
  #shownDetails = "";

  #trail = html("span");
  #heading = html("div", { class: "heading" });
  #summary = html("div", { class: "summary" });
  #answer = html("div");
  #search = html("input", { type: "search", placeholder: "Search lanes", "aria-label": "Search lanes" });
  #filter = chooser("Show", {}, (show) => this.#narrow({ show }));
  #order = chooser("Order", LANE_ORDERS, (order) => this.#narrow({ order }));
  #count = html("span", { class: "soft count" });
  #lanes = new Lanes((row, step) => (row.fork ? this.#fold(row) : this.#choose(row.key, step)));
  #legend = html("ul", { class: "legend", "aria-label": "Colours" });
  #spoken = html("p", { role: "status", class: "unseen" });
  #details = html("div", { class: "details" });
  #copy = button("Copy link", () => this.#copyLink());
  element = html("div", { class: "run" });

  /**
   * @param {string} id
   * @param {boolean} isServed Else it is a file, with no other runs to go to.
   */
  constructor(id, isServed) {
    this.#id = id;
    this.#isServed = isServed;
    const lanes = this.#lanes;
    const zoom = html(
      "span",
      { class: "group" },
      button("−", () => lanes.zoom(0.5), { "aria-label": "Zoom out" }),
      button("+", () => lanes.zoom(2), { "aria-label": "Zoom in" }),
      button("Fit", () => lanes.fit(), { "aria-label": "Fit the whole turn" }),
    );
    const stepper = html("span", { class: "group" }, button("Previous", () => this.#moveInLane(-1)), button("Next", () => this.#moveInLane(1)));
    this.element.append(
      pageHeader(this.#trail),
      html(
        "main",
        {},
        this.#heading,
        this.#summary,
        this.#answer,
        html(
          "div",
          { class: "work" },
          html("section", { class: "card timeline", "aria-label": "Timeline" }, html("div", { class: "controls" }, this.#search, this.#filter, this.#order, this.#count, zoom), lanes.element, this.#legend, html("p", { class: "keys" }, KEYS)),
          html("aside", { class: "card", "aria-label": "The chosen lane" }, html("div", { class: "controls" }, stepper, this.#copy), this.#details),
        ),
        this.#spoken,
      ),
    );
    lanes.onZoom = (window) => this.#note({ zoom: window?.join("-") ?? "" });
    this.#search.addEventListener("input", () => this.#narrow({ find: this.#search.value }));
    this.#search.addEventListener("keydown", ({ key }) => key === "Enter" && this.#chooseNext((row) => !row.isContext));
    lanes.list.addEventListener("keydown", (event) => this.#press(event));
  }

  /** As the trace grows, what was chosen stays. @param {import("./viewer_data.js").Trace} trace */
  update(trace) {
    this.#trace = trace;
    this.#showTurn(false);
  }

  /**
   * @param {URLSearchParams} choices
   * @param {import("./viewer_data.js").Trace | undefined} trace
   */
  go(choices, trace = this.#trace) {
    const text = (/** @type {string} */ name) => choices.get(name) ?? "";
    const step = Number(text("step")) || (choices.has("lane") || choices.has("turn") ? 0 : trace?.replay.step) || 0;
    this.#trace = trace;
    this.#choice = { turn: text("turn") || text("lane").split("/")[0], lane: text("lane"), step, show: text("show"), order: text("order"), find: text("find"), zoom: text("zoom") };
    const [from, to] = text("zoom").split("-").map(Number);
    this.#lanes.setWindow(from < to && Number.isFinite(to) ? [from, to] : null);
    this.#search.value = this.#choice.find;
    this.#order.value = Object.hasOwn(LANE_ORDERS, this.#choice.order) ? this.#choice.order : "";
    const isFirst = !this.#turn;
    this.#showTurn(true);
    if (isFirst && (choices.has("lane") || choices.has("step"))) this.#details.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  pressAnywhere(event) {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    this.#search.focus();
  }

  /** @param {Record<string, string | number>} change */
  #note(change) {
    Object.assign(this.#choice, change);
    history.replaceState(null, "", addressOf(this.#id, this.#choice));
    this.#copy.textContent = "Copy link";
  }

  async #copyLink() {
    this.#note({ turn: this.#turn?.data.id ?? "" });
    const wasCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    this.#copy.textContent = wasCopied ? "Copied" : "It is in the address bar";
  }

  /** @param {boolean} reveals */
  #showTurn(reveals) {
    const trace = this.#trace;
    if (!trace) return;
    const before = this.#turn;
    const turn = (this.#turn = Turn.in(trace, this.#choice.turn, this.#choice.step));
    const crumb = (/** @type {string} */ text, choices = {}) => html("a", { href: addressOf("", choices) }, text);
    refill(this.#trail, this.#isServed && crumb("Runs"), trace.group ? crumb(turn?.data.is_shard ? "Job" : trace.group, { in: trace.group }) : null, html("span", {}, trace.session));
    if (!turn) return refill(this.#heading, html("h1", {}, "This trace holds no turn yet."));
    document.title = `${shortened(turn.data.title, 60)} · Tine`;
    this.#choice.lane = turn.step(this.#choice.step)?.agent ?? turn.agent(this.#choice.lane)?.id ?? "";
    // An open menu would close if it were drawn anew.
    if (reveals || before?.root.status !== turn.root.status || before.trace.turns.length !== trace.turns.length) this.#showHeading(turn);
    if (before?.data.answer !== turn.data.answer) refill(this.#answer, answerOf(turn));
    refill(this.#legend, ...laneLegend(turn));
    this.#showLanes();
    this.#showChosen(reveals);
  }

  /** @param {Turn} turn */
  #showHeading({ trace, data, root }) {
    const titles = Object.fromEntries(trace.turns.map(({ id, title, agents }) => [id, `Turn ${id}, ${statusOf(agents[0].status)[0]}: ${shortened(title, 50)}`]));
    const turns = chooser("Turn", titles, (turn) => (location.hash = addressOf(this.#id, { turn })));
    [turns.value, turns.dataset.key] = [data.id, "turns"];
    const about = [dateText(data.unix_ms), trace.user && `user ${trace.user}`].filter(Boolean).join(" · ");
    refill(
      this.#heading,
      html("h1", { title: shortened(data.title, 1000) }, shortened(data.title, 400) || `Turn ${data.id}`),
      html(
        "div",
        { class: "controls" },
        statusMark(root.status),
        html("span", { class: "soft" }, about),
        trace.replay.status === "exact" && html("span", { class: "soft" }, "This trace replays exactly."),
        html("span", { class: "actions" }, trace.turns.length > 1 && turns, this.#isServed && html("a", { class: "button", href: addressOf("", { pick: this.#id, pick_turn: data.id }) }, "Compare with…")),
      ),
      replayNote(trace, (step) => (location.hash = addressOf(this.#id, { step }))),
    );
  }

  #showLanes() {
    const turn = this.#turn;
    if (!turn) return;
    const { show } = this.#choice;
    const { rows, matches } = rowsOf(turn, { ...this.#choice, folded: this.#folded });
    const all = turn.data.agents.length;
    this.#rows = rows;
    this.#lanes.show(turn, rows);
    this.#count.textContent = matches === all ? counted(all, "lane") : matches === 0 ? "No lane matches" : `${figure(matches)} of ${counted(all, "lane")}`;
    refill(this.#summary, ...summaryOf(turn, { show, filter: (key) => this.#narrow({ show: key }, true), choose: (lane, step) => this.#reach(lane, step) }));
    if (document.activeElement === this.#filter && this.#filter.value === show) return;
    const { outcomes, causes } = turn.data.summary;
    const filters = [
      ["", "All lanes"],
      ["problems", "With problems"],
      ["critical", "Critical path"],
      ["retried", "With retries"],
      ["twins", "Twins and escalations"],
      ...inStatusOrder({ ...outcomes, never_started: 0, [show]: 1 }).map((outcome) => [outcome, `Only ${statusOf(outcome)[0]}`]),
      ...causes.map((cause) => [causeKey(cause), shortened(cause.error.message, 40)]),
    ];
    this.#filter.replaceChildren(...filters.map(([value, text]) => html("option", { value }, text)));
    this.#filter.value = show;
  }

  /** @param {Record<string, string>} change */
  #narrow(change, scrolls = false) {
    this.#note(change);
    this.#lanes.list.scrollTop = 0;
    this.#showLanes();
    this.#showChosen(false);
    if (scrolls) this.#lanes.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {import("./viewer_rows.js").Row} row */
  #fold({ key }) {
    if (!this.#folded.delete(key)) this.#folded.add(key);
    this.#showLanes();
  }

  /** Chooses a lane that a filter or a fold may hide. @param {string} lane @param {number} [step] */
  #reach(lane, step) {
    if (!this.#rows.some(({ key }) => key === lane)) {
      this.#folded.clear();
      this.#search.value = "";
      this.#narrow({ show: "", find: "" });
    }
    this.#lanes.list.focus();
    this.#choose(lane, step);
  }

  /** @param {string} lane Or a fork's key. */
  #choose(lane, step = 0) {
    this.#note({ turn: this.#turn?.data.id ?? "", lane, step });
    this.#showChosen(true);
  }

  /** The main agent's, until another is chosen. */
  get #agent() {
    const { lane } = this.#choice;
    return this.#rows.find(({ key }) => key === lane)?.agent ?? this.#turn?.agent(lane) ?? this.#turn?.root;
  }

  /** @param {boolean} reveals */
  #showChosen(reveals) {
    const [turn, agent] = [this.#turn, this.#agent];
    if (!turn || !agent) return;
    const step = turn.step(this.#choice.step);
    this.#lanes.point({ key: this.#choice.lane || agent.id, step }, reveals);
    this.#spoken.textContent = step ? `Step ${step.n} at ${duration(step.us)}, ${labelOf(agent)}: ${stepText(turn, step)}` : "";
    // While a turn runs, the texts that the reader has opened stay open.
    const state = JSON.stringify([agent.id, agent.outcome, turn.stepsOf(agent).length, agent.spans.at(-1)?.request?.attempts, this.#choice]);
    const isRead = this.#details.querySelector("details[open]") || agent.ended;
    if (state === this.#shownDetails && isRead) return;
    this.#shownDetails = state;
    const linkTo = (/** @type {string} */ lane, number = 0) => addressOf(this.#id, { ...this.#choice, turn: turn.data.id, lane, step: number });
    refill(this.#details, ...laneDetails(turn, agent, step, linkTo));
    const current = /** @type {HTMLElement | null} */ (this.#details.querySelector("[aria-current]"));
    const top = current?.offsetTop ?? 0;
    if (reveals) this.#details.scrollTop = top > this.#details.clientHeight / 2 ? top - 70 : 0;
  }

  /** @param {number} by Infinity goes to the end. */
  #moveInLane(by) {
    if (this.#turn && this.#agent) this.#moveAmong(this.#turn.stepsOf(this.#agent), by);
  }

  /** @param {import("./viewer_data.js").Step[]} steps @param {number} by */
  #moveAmong(steps, by) {
    const at = steps.findIndex(({ n }) => n === this.#choice.step);
    const step = steps[Math.max(0, Math.min((at < 0 && by < 0 ? steps.length : at) + by, steps.length - 1))];
    if (step) this.#choose(step.agent, step.n);
  }

  get #position() {
    return Math.max(this.#rows.findIndex(({ key }) => key === this.#choice.lane), 0);
  }

  /** @param {number} by */
  #moveLane(by) {
    const row = this.#rows[Math.max(0, Math.min(this.#position + by, this.#rows.length - 1))];
    if (row) this.#choose(row.key);
  }

  /** @param {(row: import("./viewer_rows.js").Row) => boolean} isWanted */
  #chooseNext(isWanted) {
    const after = this.#position + 1;
    const row = [...this.#rows.slice(after), ...this.#rows.slice(0, after)].find((one) => !one.fork && isWanted(one));
    if (row) this.#reach(row.key);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const move = (/** @type {number} */ by) => (event.shiftKey ? this.#moveAmong(this.#turn?.steps ?? [], by) : this.#moveInLane(by));
    const row = this.#rows[this.#position];
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      ArrowUp: () => this.#moveLane(-1),
      ArrowDown: () => this.#moveLane(1),
      PageUp: () => this.#moveLane(-15),
      PageDown: () => this.#moveLane(15),
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      Enter: () => row?.fork && this.#fold(row),
      n: () => this.#chooseNext(({ agent }) => hasFailed(agent)),
      "+": () => this.#lanes.zoom(2),
      "=": () => this.#lanes.zoom(2),
      "-": () => this.#lanes.zoom(0.5),
      0: () => this.#lanes.fit(),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
