import { approvalOf } from "./approval.js";
import { html, link } from "./dom.js";

/**
 * @typedef {{price: number | null, currency: string}} Price
 * @typedef {Price & {id: string, title: string, platform: string, url?: string, rating?: number,
 *   reason?: string, score?: number, note?: string, doubt?: string, converted?: Price}} Item
 * @typedef {{n: number, source: string, version?: string, valid_from?: string, valid_until?: string}} Source
 * @typedef {{status: string, text: string, items: Item[], sources?: Source[], error?: {message: string},
 *   forks: {index: number, demand: object, status: string}[], pending?: import("./approval.js").PendingCall[],
 *   resumed?: Result}} Result
 */

/** @param {Price} amount */
export function money({ price, currency }) {
  if (typeof price !== "number") return "no price";
  if (!/^[A-Z]{3}$/.test(currency)) return `${price} ${currency}`;
  return price.toLocaleString("en", { style: "currency", currency });
}

/** @param {Item} item */
function priceOf(item) {
  return money(item) + (item.converted ? ` ≈ ${money(item.converted)}` : "");
}

/**
 * @param {Item} item
 * @param {number} index
 */
function card(item, index) {
  const facts = [item.platform, item.rating !== undefined && `★ ${item.rating}`].filter(Boolean);
  const remark = item.note ?? (item.score !== undefined && item.reason);
  return html(
    "li",
    {},
    html("span", {}, `${index + 1}. `, link(item.url, item.title)),
    html("span", { class: "price" }, priceOf(item)),
    html("span", { class: "soft" }, facts.join(" · ")),
    item.doubt && html("span", { class: "soft" }, item.doubt),
    remark && html("span", { class: "soft" }, remark),
  );
}

/** @param {Item[]} items */
function priceTable(items) {
  const compared = (/** @type {Item} */ item) => item.converted ?? item;
  const rows = items
    .map((item, index) => ({ item, position: index + 1 }))
    // Prices in currencies that have no rate cannot be compared.
    .sort((a, b) => {
      const [first, second] = [compared(a.item), compared(b.item)];
      return first.currency.localeCompare(second.currency) || (first.price ?? Infinity) - (second.price ?? Infinity);
    })
    .map(({ item, position }) =>
      html("tr", {}, ...[`${position}.`, item.title, item.platform, priceOf(item)].map((text) => html("td", {}, text))),
    );
  const head = html("tr", {}, ...["No.", "Offer", "Shop", "Price"].map((name) => html("th", { scope: "col" }, name)));
  return html("table", {}, html("caption", {}, "By price"), html("thead", {}, head), html("tbody", {}, ...rows));
}

/** @param {string} text */
function withLinks(text) {
  const parts = text.split(/(https?:\/\/[^\s<>"'）。，]*[^\s<>"'）。，.,;:!?)\]])/);
  return parts.map((part, index) => (index % 2 === 1 ? link(part, part) : part));
}

/** @param {Source} source */
function sourceLine({ n, source, version, valid_from, valid_until }) {
  const facts = [source, version && `version ${version}`, valid_from && `from ${valid_from}`, valid_until && `until ${valid_until}`];
  return html("div", { class: "soft" }, `[${n}] ${facts.filter(Boolean).join(", ")}`);
}

/**
 * @param {Result} result
 * @param {(decision: import("./approval.js").Decision, answer: HTMLElement) => unknown} decide
 * @returns {HTMLElement}
 */
export function answerOf({ text, items, sources = [], error, pending = [], resumed }, decide) {
  const offers = items.filter((item) => typeof item?.title === "string" && typeof item.currency === "string");
  /** @type {HTMLElement} */
  const answer = html(
    "div",
    { class: "answer" },
    resumed && answerOf(resumed, decide),
    text && html("p", {}, ...withLinks(text)),
    error && html("p", { class: "problem" }, `No answer: ${error.message}.`),
    offers.length > 0 && html("ol", { class: "cards" }, ...offers.map(card)),
    offers.length > 1 && priceTable(offers),
    ...sources.map(sourceLine),
    ...pending.map((call) => approvalOf(call, (decision) => decide(decision, answer))),
  );
  return answer;
}
