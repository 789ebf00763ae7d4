import { button, html } from "./dom.js";
import { PHASES, counted, duration, figure, percent, shortened, statusOf } from "./viewer_words.js";

// The pieces that the viewer's pages share.

const CHARACTERS_AT_FIRST = 1500;

/** @param {string} status */
export function statusMark(status, text = statusOf(status)[0]) {
  const [, sign, tone] = statusOf(status);
  return html("span", { class: `status ${tone}` }, html("i", { "aria-hidden": "true" }, sign), html("span", {}, text));
}

/**
 * The address of a page: a trace's id, or "" for the list, and what is chosen there.
 * @param {string} id
 * @param {Record<string, string | number | null | undefined>} choices
 */
export function addressOf(id, choices = {}) {
  const given = Object.entries(choices).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${encodeURIComponent(id)}${query && "?"}${query}`;
}

/** The reverse. */
export function presentAddress() {
  const [id, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { id: new URLSearchParams(`id=${id.replace(/[+&]/g, encodeURIComponent)}`).get("id") ?? "", choices: new URLSearchParams(query) };
}

/**
 * @param {string} label
 * @param {Record<string, string>} options Each value's text.
 * @param {(value: string) => void} onChange
 */
export function chooser(label, options, onChange) {
  const select = html("select", { "aria-label": label }, ...Object.entries(options).map(([value, text]) => html("option", { value }, text)));
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

/** JSON is indented as text, since parsing it would round large numbers. @param {string} text */
function indented(text) {
  try {
    if (text.length < 60 || typeof JSON.parse(text) !== "object") return text;
  } catch {
    return text;
  }
  let depth = 0;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return `${token}\n${"  ".repeat(++depth)}`;
    if (token === "}" || token === "]") return `\n${"  ".repeat(--depth)}${token}`;
    return token === "," ? `,\n${"  ".repeat(depth)}` : token === ":" ? ": " : token.trim();
  });
}

/** A long text says that there is more, and shows it on request. @param {string} text */
export function textBlock(text, tone = "") {
  const whole = indented(text);
  const pre = html("pre", { class: tone }, shortened(whole, CHARACTERS_AT_FIRST));
  if (pre.textContent === whole) return pre;
  const more = button(`Show all ${counted([...text].length, "character")}`, () => {
    pre.textContent = whole;
    more.remove();
  });
  return html("div", { class: "long" }, pre, more);
}

/** @param {[string, Node | string | false | null][]} facts Those with no value are left out. */
export function factList(facts, kind = "facts") {
  return html("dl", { class: kind }, ...facts.map(([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

/** @param {string} title @param {HTMLElement[]} items */
export const countList = (title, items) => items.length > 0 && html("section", { "aria-label": title }, html("h2", {}, title), html("ul", {}, ...items.map((item) => html("li", {}, item))));

/** In place of a figure. @param {string} why */
export const unknown = (why) => html("span", { class: "unknown" }, why);

/** @param {import("./viewer_data.js").Usage} usage */
export function tokensText({ input_tokens, output_tokens, cached_share }) {
  if (input_tokens === 0) return "";
  return `${figure(input_tokens)} in${cached_share === null ? "" : ` (${percent(cached_share)} cached)`}, ${figure(output_tokens)} out`;
}

/**
 * The time of each kind of phase.
 * @param {import("./viewer_data.js").Phase[]} phases
 */
export function timesByKind(phases) {
  const times = new Map(Object.keys(PHASES).map((kind) => [kind, 0]));
  for (const { kind, start_us, end_us } of phases) times.set(kind, (times.get(kind) ?? 0) + end_us - start_us);
  return times;
}

/**
 * The critical path as one bar, and under it what its time went to.
 * @param {import("./viewer_data.js").Turn} turn
 * @param {(phase: import("./viewer_data.js").PathPhase) => void} [choose]
 */
export function pathBar(turn, choose, scaleUs = turn.root.end_us) {
  const { path } = turn.data.summary;
  const pieces = path.map((phase) => {
    const us = phase.end_us - phase.start_us;
    const piece = html("i", { class: `phase ${phase.kind}`, title: `${PHASES[phase.kind]}, ${duration(us)}` });
    piece.style.width = `${(100 * us) / scaleUs}%`;
    if (choose) piece.addEventListener("click", () => choose(phase));
    return piece;
  });
  const times = [...timesByKind(path)].filter(([, us]) => us > 0 && us * 200 >= turn.root.end_us);
  const legend = times.map(([kind, us]) => html("li", {}, html("i", { class: `phase ${kind}` }), `${PHASES[kind]} `, html("b", {}, duration(us))));
  return html("div", { class: "path" }, html("div", { class: "bar", "aria-hidden": "true" }, ...pieces), html("ul", { class: "legend", "aria-label": "The critical path" }, ...legend));
}

/** What the colours in a turn's lanes mean. @param {import("./viewer_data.js").Turn} turn */
export function laneLegend({ data: { agents }, endUs }) {
  const waits = agents.map(({ asked_us, start_us }) => ({ kind: "place", start_us: asked_us, end_us: start_us }));
  const phases = [...waits, ...agents.flatMap(({ spans, hooks }) => [...spans, ...hooks]).flatMap((span) => span.phases)];
  const seen = new Set(phases.filter(({ kind, start_us, end_us }) => kind === "tool" || (end_us - start_us) * 500 > endUs).map(({ kind }) => kind));
  const entries = Object.entries(PHASES).filter(([kind]) => seen.has(kind));
  return [...entries.map(([kind, text]) => html("li", {}, html("i", { class: `phase ${kind}` }), text)), html("li", {}, html("i", { class: "on-path" }), "critical path")];
}

/**
 * Rebuilds a part of the page, and gives the focus to the control with the `data-key` that had it.
 * @param {HTMLElement} element
 * @param {(Node | false | null | undefined)[]} children
 */
export function refill(element, ...children) {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && element.contains(focused) ? focused.dataset.key : undefined;
  element.replaceChildren(...children.flatMap((child) => child || []));
  if (key) /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}

/** @param {(Node | string | false)[]} trail Where the page is. */
export function pageHeader(...trail) {
  return html("header", {}, html("b", { class: "brand" }, "Tine"), html("nav", { "aria-label": "Where you are" }, ...trail));
}
