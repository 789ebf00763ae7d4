// Offers on the chat page, by product. The cards say which are one product, and which of those is cheapest.

import { html, link } from "./dom.js";

/**
 * @typedef {{price: number | null, currency: string}} Price
 * @typedef {Price & {title: string, platform: string, url?: string, rating?: number, reason?: string, score?: number,
 *   note?: string, doubt?: string, condition?: string, in_stock?: boolean, converted?: Price, product?: string,
 *   cheapest?: boolean, saving?: Price, landed?: {landed_cost: number | null, currency: string, estimated?: boolean}}} Offer
 * @typedef {{offer: Offer, number: number}} Placed Its number is how the user can refer to it.
 */

/** @param {Price} amount */
function money({ price, currency }) {
  if (typeof price !== "number") return "no price";
  if (!/^[A-Z]{3}$/.test(currency)) return `${price} ${currency}`;
  return price.toLocaleString("en", { style: "currency", currency });
}

/** @param {Offer} offer */
function priceOf(offer) {
  const { converted, landed } = offer;
  const shipped = typeof landed?.landed_cost === "number" && money({ price: landed.landed_cost, currency: landed.currency });
  return html(
    "span",
    { class: "amounts" },
    html("span", { class: "price" }, money(offer)),
    converted && html("span", { class: "soft" }, `≈ ${money(converted)}`),
    shipped && html("span", { class: "soft" }, `${landed.estimated ? "about " : ""}${shipped} with shipping`),
  );
}

/** @param {Offer} offer */
function remarksOn({ rating, condition, in_stock, doubt, note, score, reason }) {
  const facts = [rating !== undefined && `★ ${rating}`, score !== undefined && reason].filter(Boolean).join(" · ");
  const warnings = [in_stock === false && "Out of stock", condition, doubt, note].filter(Boolean).join(" · ");
  return [facts && html("span", { class: "soft" }, facts), warnings && html("span", { class: "soft warning" }, warnings)];
}

/**
 * @param {Placed} placed
 * @param {boolean} isAlone
 */
function row({ offer, number }, isAlone) {
  const isCheapest = offer.cheapest && !isAlone;
  const shop = html("span", { class: "shop" }, offer.platform, isCheapest && html("span", { class: "badge" }, "Cheapest"));
  const title = html("span", { class: isAlone ? "title" : "soft" }, link(offer.url, offer.title));
  return html(
    "li",
    { class: isCheapest ? "offer cheapest" : "offer" },
    html("span", { class: "number" }, String(number)),
    html("span", { class: "about" }, ...(isAlone ? [title, shop] : [shop, title]), ...remarksOn(offer)),
    priceOf(offer),
  );
}

/** @param {Placed[]} offers */
function product(offers) {
  if (offers.length === 1) return html("section", { class: "product" }, html("ul", {}, row(offers[0], true)));
  const name = offers.map(({ offer }) => offer.title).reduce((best, title) => (title.length < best.length ? title : best));
  const saving = offers.find(({ offer }) => offer.saving)?.offer.saving;
  const cheapestFirst = offers.toSorted((a, b) => Number(b.offer.cheapest ?? false) - Number(a.offer.cheapest ?? false));
  return html(
    "section",
    { class: "product", "aria-label": name },
    html("div", { class: "heading" }, html("h3", {}, name), saving && html("span", { class: "saving" }, `You save ${money(saving)}`)),
    html("ul", {}, ...cheapestFirst.map((placed) => row(placed, false))),
  );
}

/** @param {any[]} items */
export function cardsOf(items) {
  /** @type {Map<string | number, Placed[]>} */
  const products = new Map();
  for (const [index, offer] of items.entries()) {
    if (typeof offer?.title !== "string" || typeof offer.currency !== "string") continue;
    const key = offer.product ?? index;
    products.set(key, [...(products.get(key) ?? []), { offer, number: index + 1 }]);
  }
  return products.size > 0 && html("div", { class: "products" }, ...[...products.values()].map(product));
}

/**
 * @param {string} task
 * @param {any} demand
 */
export function labelOf(task, demand) {
  return demand?.platform ? `${task} on ${demand.platform}` : task;
}
