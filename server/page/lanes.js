import { html } from "./dom.js";
import { forkCells, laneCells } from "./viewer_lane.js";

/**
 * @typedef {import("./viewer_rows.js").Row} LaneRow
 * @typedef {{key: string, step?: import("./viewer_data.js").Step}} Pointed
 */

const ROW_HEIGHT = 28;
const TRACK_MARGIN = 10;
const LEAST_WINDOW_US = 50;
let lanesMade = 0;

/** Round times that are about `apartUs` apart, with their texts. @param {number} fromUs @param {number} toUs @param {number} apartUs */
function ticksBetween(fromUs, toUs, apartUs) {
  const [unit, name] = apartUs > 18e8 ? [36e8, "h"] : apartUs > 3e7 ? [6e7, "min"] : toUs >= 1e6 ? [1e6, "s"] : [1e3, "ms"];
  const power = 10 ** Math.floor(Math.log10(apartUs / unit));
  const step = ([1, 2, 5].find((times) => times * power * unit >= apartUs) ?? 10) * power;
  const ticks = [];
  for (let count = Math.ceil(fromUs / unit / step); count * step * unit <= toUs; ++count)
    ticks.push({ us: count * step * unit, text: count === 0 ? "0" : `${Number((count * step).toPrecision(12))} ${name}` });
  return ticks;
}

/** One lane for each agent. Only those in view are drawn, so a wide fork costs no more than a narrow one. */
export class Lanes {
  #id = `lanes-${++lanesMade}`;
  #ruler = html("span", { class: "track", title: "Drag to zoom in" });
  #body = html("div", { class: "rows" });
  /** It takes the focus, and scrolls. */
  list = html("div", { class: "lanes", tabindex: 0, role: "tree", "aria-label": "Lanes" }, this.#body);
  #pan = html("input", { type: "range", class: "pan", min: 0, max: 1000, "aria-label": "Move along the turn", hidden: "" });
  #axis = html("div", { class: "axis row" }, html("span", { class: "name" }, "Agent"), html("span", { class: "outcome" }, "Outcome"), html("span", { class: "time" }, "Time"), this.#ruler);
  element = html("div", { class: "chart" }, this.#axis, this.list, this.#pan);

  /** @type {import("./viewer_data.js").Turn | undefined} */
  #turn;
  /** @type {LaneRow[]} */
  #rows = [];
  /** @type {Pointed} */
  #pointed = { key: "" };
  /** @type {[number, number] | null} Null shows the whole turn. */
  #window = null;
  #endUs = 1;
  /** Told when the user has zoomed or moved. @type {(window: [number, number] | null) => void} */
  onZoom = () => {};

  /** @param {(row: LaneRow, step?: number) => void} choose */
  constructor(choose) {
    this.list.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#ruler);
    // Not on a click: a running turn's rows may be drawn anew between the press and the release.
    this.list.addEventListener("mousedown", ({ target, button, detail }) => {
      if (button !== 0 || !(target instanceof Element)) return;
      const row = this.#rows[Number(/** @type {HTMLElement | null} */ (target.closest(".row"))?.dataset.at)];
      const { step, from, to } = /** @type {HTMLElement | null} */ (target.closest(".span"))?.dataset ?? {};
      if (!row) return;
      const margin = (Number(to) - Number(from)) / 4;
      if (step && detail === 2) this.#zoomTo(Number(from) - margin, Number(to) + margin);
      choose(row, step ? Number(step) : undefined);
    });
    this.element.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    this.#ruler.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#pan.addEventListener("input", () => {
      const length = this.#to - this.#from;
      const from = (Number(this.#pan.value) / 1000) * (this.#endUs - length);
      this.#zoomTo(from, from + length);
    });
  }

  get #from() {
    return this.#window?.[0] ?? 0;
  }

  get #to() {
    return this.#window?.[1] ?? this.#endUs;
  }

  /**
   * @param {import("./viewer_data.js").Turn} turn
   * @param {LaneRow[]} rows
   */
  show(turn, rows, endUs = turn.endUs) {
    [this.#turn, this.#rows, this.#endUs] = [turn, rows, endUs];
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  /** @param {Pointed} pointed */
  point(pointed, reveals = true) {
    this.#pointed = pointed;
    const top = this.#rows.findIndex(({ key }) => key === pointed.key) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.list;
    if (reveals && top >= 0) {
      const nearest = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
      this.list.scrollTop = Math.abs(nearest - scrollTop) > 2 * ROW_HEIGHT ? top - clientHeight / 2 : nearest;
    }
    const us = pointed.step?.us;
    if (reveals && us !== undefined && (us < this.#from || us > this.#to)) {
      const half = (this.#to - this.#from) / 2;
      this.#zoomTo(us - half, us + half);
    }
    this.#draw();
    // The list may reach past the window. The page stays put for one who works beside it.
    if (reveals && document.activeElement === this.list) this.#body.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {[number, number] | null} window */
  setWindow(window) {
    this.#window = window;
    this.#draw();
  }

  /** Above 1 it zooms in: by default around the chosen step. @param {number} factor */
  zoom(factor, aroundUs = this.#pointed.step?.us ?? NaN) {
    const at = aroundUs >= this.#from && aroundUs <= this.#to ? aroundUs : (this.#from + this.#to) / 2;
    this.#zoomTo(at - (at - this.#from) / factor, at + (this.#to - at) / factor);
  }

  fit() {
    this.#zoomTo(0, this.#endUs);
  }

  /** @param {number} fromUs @param {number} toUs */
  #zoomTo(fromUs, toUs) {
    const length = Math.max(Math.round(toUs - fromUs), LEAST_WINDOW_US);
    const from = Math.round(Math.max(0, Math.min((fromUs + toUs - length) / 2, this.#endUs - length)));
    this.setWindow(length >= this.#endUs ? null : [from, from + length]);
    this.onZoom(this.#window);
  }

  /** @param {number} clientX */
  #timeAt(clientX) {
    const { left, width } = this.#ruler.getBoundingClientRect();
    return this.#from + ((clientX - left - TRACK_MARGIN) / (width - 2 * TRACK_MARGIN)) * (this.#to - this.#from);
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    const sideways = event.shiftKey ? event.deltaY || event.deltaX : Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : 0;
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(-event.deltaY / 200), this.#timeAt(event.clientX));
    } else if (sideways && this.#window) {
      const by = this.#timeAt(sideways) - this.#timeAt(0);
      this.#zoomTo(this.#from + by, this.#to + by);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {PointerEvent} press */
  #drag({ clientX: start, pointerId }) {
    const band = html("i", { class: "band" });
    const ended = new AbortController();
    this.element.append(band);
    this.#ruler.setPointerCapture(pointerId);
    const listen = (/** @type {"pointermove" | "pointerup" | "lostpointercapture"} */ type, /** @type {(x: number) => void} */ take) =>
      this.#ruler.addEventListener(type, ({ clientX }) => take(clientX), { signal: ended.signal });
    listen("pointermove", (x) => Object.assign(band.style, { left: `${Math.min(x, start) - this.element.getBoundingClientRect().left}px`, width: `${Math.abs(x - start)}px` }));
    listen("pointerup", (x) => Math.abs(x - start) > 4 && this.#zoomTo(this.#timeAt(Math.min(x, start)), this.#timeAt(Math.max(x, start))));
    listen("lostpointercapture", () => (band.remove(), ended.abort()));
  }

  #draw() {
    const turn = this.#turn;
    if (!turn) return;
    // The ruler is as wide as the tracks, whether or not the list has a scroll bar.
    this.#axis.style.paddingRight = `${this.list.offsetWidth - this.list.clientWidth}px`;
    const width = this.#ruler.clientWidth;
    if (width <= 2 * TRACK_MARGIN) return;
    const length = this.#to - this.#from;
    const scale = { width, x: (/** @type {number} */ us) => TRACK_MARGIN + ((us - this.#from) / length) * (width - 2 * TRACK_MARGIN) };
    const at = (/** @type {HTMLElement} */ element, /** @type {number} */ us) => (Object.assign(element.style, { left: `${scale.x(us)}px` }), element);
    const ticks = ticksBetween(this.#from, this.#to, (length * Math.min(76, width / 3.5)) / width);
    this.#ruler.replaceChildren(...ticks.filter(({ us, text }) => scale.x(us) + 7 * text.length < width).map(({ us, text }) => at(html("span", { class: "tick" }, text), us)));
    this.#pan.hidden = !this.#window;
    this.#pan.value = String((1000 * this.#from) / Math.max(this.#endUs - length, 1));

    const first = Math.max(Math.floor(this.list.scrollTop / ROW_HEIGHT) - 2, 0);
    const shown = this.#rows.slice(first, first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 5);
    const lines = (/** @type {string} */ kind, /** @type {HTMLElement[]} */ children) => html("div", { class: `row lines ${kind}`, "aria-hidden": "true" }, html("span", { class: "track" }, ...children));
    const { step } = this.#pointed;
    const diverged = turn.step(turn.trace.replay.step ?? 0);
    this.#body.replaceChildren(
      lines("under", ticks.map(({ us }) => at(html("i", { class: "grid" }), us))),
      ...shown.map((row, offset) => this.#row(turn, row, first + offset, scale)),
      lines("over", [diverged && at(html("i", { class: "divergence" }), diverged.us), step && at(html("i", { class: "cursor" }), step.us), step && this.#message(step, at)].flatMap((line) => line ?? [])),
    );
    const chosen = this.#body.querySelector("[aria-selected=true]");
    if (chosen) this.list.setAttribute("aria-activedescendant", chosen.id);
    else this.list.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {import("./viewer_data.js").Turn} turn
   * @param {LaneRow} row
   * @param {number} at
   * @param {import("./viewer_lane.js").Scale} scale
   */
  #row(turn, row, at, scale) {
    const isChosen = row.key === this.#pointed.key;
    const marks = row.fork ? "fork" : `lane ${row.agent.critical ? "critical" : ""} ${row.isContext ? "context" : ""}`;
    const element = html(
      "div",
      { class: `row ${marks}`, id: `${this.#id}-${at}`, role: "treeitem", "aria-level": row.depth + 1, "aria-selected": String(isChosen), "data-at": at, "data-id": row.key },
      ...(row.fork ? forkCells(row, scale) : laneCells(turn, row, scale, isChosen ? this.#pointed.step?.n : undefined)),
    );
    if (row.fork) element.setAttribute("aria-expanded", String(!row.isFolded));
    element.style.top = `${at * ROW_HEIGHT}px`;
    element.style.setProperty("--depth", String(row.depth));
    return element;
  }

  /**
   * An arrow from the agent that sent the step's message.
   * @param {import("./viewer_data.js").Step} step
   * @param {(element: HTMLElement, us: number) => HTMLElement} at
   */
  #message({ from, agent, us }, at) {
    const [sender, receiver] = [from, agent].map((id) => this.#rows.findIndex(({ key }) => key === id));
    if (sender < 0 || receiver < 0) return undefined;
    const arrow = at(html("i", { class: `message ${sender < receiver ? "down" : "up"}` }), us);
    Object.assign(arrow.style, { top: `${(Math.min(sender, receiver) + 0.75) * ROW_HEIGHT}px`, height: `${(Math.abs(sender - receiver) - 0.5) * ROW_HEIGHT}px` });
    return arrow;
  }
}
