// The Markdown that models write, built as elements. No text is ever parsed as HTML, and no picture is loaded.

import { html, link } from "./dom.js";

const DEEPEST = 6;
const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const HEADING = /^#{1,6}\s+(.*)/;
const RULE = /^\s*([-*_])(?: *\1){2,} *$/;
const QUOTE = /^\s*> ?/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-|: ]+$/;

// A mark inside a word stays as it is, since names such as 10*20*30 or a_b_c hold them. Each span is bounded, and so is the time.
const SPAN = RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`{1,3})(?<code>[^`].{0,999}?)\k<ticks>/,
    /!?\[(?<label>[^\][]{1,300})\]\((?<target>(?:[^\s()]|\([^\s()]{0,200}\)){1,2000})(?: "[^"]{0,200}")?\)/,
    /(?<address>https?:\/\/[^\s<>"'`）。，]{0,2000}[^\s<>"'`）。，.,;:!?\]*_])/,
    /(?<![A-Za-z0-9*_])(?<mark>\*{1,3}|_{1,3}|~~)(?<inner>[^\s*_](?:.{0,999}?\S)??)\k<mark>(?![A-Za-z0-9*_])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/**
 * A label may say anything, so the host that it leads to stands beside it.
 * @param {string} label
 * @param {string} target
 */
function labelledLink(label, target) {
  const made = link(target, label);
  if (typeof made === "string" || label === target) return [made];
  return [made, html("span", { class: "soft" }, ` (${made.host})`)];
}

/**
 * A closing bracket at its end belongs to it only if it has opened one.
 * @param {string} written
 */
function bareLink(written) {
  let unopened = written.split(")").length - written.split("(").length;
  let end = written.length;
  while (written[end - 1] === ")" ? unopened-- > 0 : ".,;:!?]*_".includes(written[end - 1])) --end;
  const address = written.slice(0, end);
  return [link(address, address), written.slice(end)];
}

/**
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function inline(text, depth = 0) {
  const parts = [];
  let done = 0;
  for (const match of depth < DEEPEST ? text.matchAll(SPAN) : []) {
    const { escaped, code, label, target, address, mark, inner } = match.groups ?? {};
    parts.push(text.slice(done, match.index));
    done = match.index + match[0].length;
    if (escaped) parts.push(escaped);
    if (code) parts.push(html("code", {}, code));
    if (label) parts.push(...labelledLink(label, target));
    if (address) parts.push(...bareLink(address));
    if (!mark) continue;
    const marked = html(mark === "~~" ? "s" : mark.length === 1 ? "em" : "strong", {}, ...inline(inner, depth + 1));
    parts.push(mark.length === 3 ? html("em", {}, marked) : marked);
  }
  return [...parts, text.slice(done)];
}

/** The lines that are yet to be read. */
class Lines {
  #at = 0;
  #lines;

  /** @param {string[]} lines */
  constructor(lines) {
    this.#lines = lines;
  }

  get isOver() {
    return this.#at >= this.#lines.length;
  }

  peek(ahead = 0) {
    return this.#lines[this.#at + ahead] ?? "";
  }

  take() {
    return this.#lines[this.#at++] ?? "";
  }

  /** @param {(line: string) => unknown} holds */
  takeWhile(holds) {
    const taken = [];
    while (!this.isOver && holds(this.peek())) taken.push(this.take());
    return taken;
  }

  get startsTable() {
    return this.peek().includes("|") && TABLE_RULE.test(this.peek(1));
  }
}

/** @param {Lines} lines */
function table(lines) {
  const cellsOf = (/** @type {string} */ line) => line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
  const names = cellsOf(lines.take());
  const classes = cellsOf(lines.take()).map((rule) => (/^ *-+: *$/.test(rule) ? "right" : ""));
  /**
   * @param {"th" | "td"} tag
   * @param {string[]} cells
   */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, at) => html(tag, { class: classes[at] ?? "" }, ...inline(cell.trim()))));
  const rows = lines.takeWhile((line) => line.includes("|")).map((line) => row("td", cellsOf(line)));
  return html("div", { class: "wide", tabindex: 0 }, html("table", {}, html("thead", {}, row("th", names)), html("tbody", {}, ...rows)));
}

/**
 * @param {Lines} lines
 * @param {number} depth
 */
function list(lines, depth) {
  const [, indent, start] = ITEM.exec(lines.peek()) ?? [];
  const element = start ? html("ol", { start }) : html("ul");
  const isInner = (/** @type {string} */ line) => line.search(/\S/) > indent.length + 1;
  for (let item; (item = ITEM.exec(lines.peek())) && Boolean(item[2]) === Boolean(start); ) {
    const first = lines.take().slice(item[0].length);
    const margin = RegExp(`^ {0,${item[0].length}}`);
    const rest = lines.takeWhile((line) => isInner(line) || !line.trim()).map((line) => line.replace(margin, ""));
    // The numbers are the model's own, since its words may refer to them.
    element.append(html("li", start ? { value: item[2] } : {}, ...blocks([first, ...rest], depth + 1)));
  }
  return element;
}

/**
 * @param {Lines} lines Its first is not blank.
 * @param {number} depth
 * @returns {HTMLElement}
 */
function block(lines, depth) {
  const fence = FENCE.exec(lines.peek())?.[1];
  if (fence) {
    lines.take();
    const code = lines.takeWhile((line) => !line.trim().startsWith(fence));
    lines.take();
    return html("pre", { tabindex: 0 }, html("code", {}, code.join("\n")));
  }
  if (HEADING.test(lines.peek())) return html("h3", {}, ...inline(lines.take().replace(HEADING, "$1")));
  if (RULE.test(lines.peek())) return (lines.take(), html("hr"));
  if (lines.startsTable) return table(lines);
  if (depth < DEEPEST && ITEM.test(lines.peek())) return list(lines, depth);
  if (depth < DEEPEST && QUOTE.test(lines.peek())) {
    const quoted = lines.takeWhile((line) => QUOTE.test(line)).map((line) => line.replace(QUOTE, ""));
    return html("blockquote", {}, ...blocks(quoted, depth + 1));
  }
  const goesOn = (/** @type {string} */ line) =>
    line.trim() && !lines.startsTable && ![FENCE, HEADING, RULE, ITEM, QUOTE].some((start) => start.test(line));
  return html("p", {}, ...inline([lines.take(), ...lines.takeWhile(goesOn)].join("\n")));
}

/**
 * @param {string[]} text
 * @param {number} depth
 */
function blocks(text, depth) {
  const lines = new Lines(text);
  const elements = [];
  for (; lines.takeWhile((line) => !line.trim()), !lines.isOver; ) elements.push(block(lines, depth));
  return elements;
}

/** @param {string} text It may break off anywhere, as a stream does. */
export function markdown(text) {
  return html("div", { class: "prose", dir: "auto" }, ...blocks(text.replaceAll("\t", "    ").split(/\r?\n/), 0));
}
