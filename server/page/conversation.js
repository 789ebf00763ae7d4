// The messages on the screen, and the turn that is running.

import { answerOf, failureOf } from "./answer.js";
import { eventsOf, insist, randomName } from "./api.js";
import { byId, html } from "./dom.js";
import { markdown } from "./markdown.js";
import { ForkTree } from "./panels.js";
import { explainRefusal } from "./problems.js";
import { sendStop, stopsTaken } from "./stops.js";
import { Working } from "./working.js";

/**
 * @typedef {import("./answer.js").Result} Result
 * @typedef {object} Hooks
 * @property {(text: string) => unknown} send
 * @property {import("./answer.js").Actions["decide"]} decide
 * @property {(text: string) => unknown} giveBack A message that the server is not known to have.
 * @property {() => unknown} onChange The server has something new on this chat.
 * @typedef {{path: string[], body?: object, text?: string, turn?: string, isNew?: boolean}} Request `text` is the turn's own.
 */

const messages = byId("messages");
const sendButton = /** @type {HTMLButtonElement} */ (byId("send"));

let mayScroll = true;
for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) messages.addEventListener(type, () => (mayScroll = false), { passive: true });

/**
 * Shows as much of an answer as fits, but never so much that its start is lost.
 * @param {Element} answer
 */
function reveal(answer) {
  if (!mayScroll) return;
  const question = answer.previousElementSibling;
  const first = question && question.clientHeight < messages.clientHeight / 4 ? question : answer;
  messages.scrollTop += first.getBoundingClientRect().top - messages.getBoundingClientRect().top - 12;
}

/** @param {string} text */
function said(text) {
  return html("p", { class: "said", dir: "auto" }, text);
}

/** One chat, for as long as it is the one on the screen. */
export class Conversation {
  /** @type {{stop: () => void, leave: () => void} | undefined} */
  #running;
  #hooks;

  /**
   * @param {string} id
   * @param {Hooks} hooks
   */
  constructor(id, hooks) {
    this.id = id;
    this.#hooks = hooks;
  }

  get isRunning() {
    return this.#running !== undefined;
  }

  /** A turn that runs goes on at the server. */
  leave() {
    this.#running?.leave();
  }

  stop() {
    this.#running?.stop();
  }

  /** @param {string | undefined} text */
  #actions(text) {
    return { decide: this.#hooks.decide, retry: text === undefined ? undefined : () => this.#hooks.send(text) };
  }

  /** @param {{last_turns: {id: string, text: string, result: Result | null}[], turns: number, running_turn: string | null}} known */
  async show({ last_turns, turns, running_turn }) {
    const notice = last_turns.length > 0 ? "Earlier messages are not shown." : "The messages of this chat are no longer kept.";
    messages.replaceChildren(turns > last_turns.length + (running_turn ? 1 : 0) ? html("p", { class: "notice" }, notice) : "");
    for (const { id, text, result } of last_turns) {
      messages.append(said(text));
      if (result && id !== running_turn) messages.append(answerOf(result, this.#actions(text)));
    }
    mayScroll = true;
    if (messages.lastElementChild) reveal(messages.lastElementChild);
    const last = last_turns.at(-1);
    if (last?.result) new ForkTree().takeResult(last.result);
    if (running_turn) await this.#follow({ path: ["turns", running_turn, "events"], text: last?.text, turn: running_turn });
  }

  /** @param {string} text If it is refused, it leaves the screen again. */
  async send(text) {
    const welcome = messages.querySelector(".welcome");
    const message = said(text);
    welcome?.remove();
    messages.append(message);
    await this.#follow({ path: ["sessions", this.id, "turns"], body: { text, stream: true, reopen: true }, text, isNew: true }, () => {
      message.replaceWith(welcome ?? "");
      this.#hooks.giveBack(text);
    });
  }

  /**
   * @param {import("./approval.js").Decision} decision
   * @param {HTMLElement} asking
   */
  async decide(decision, asking) {
    // The turn's next result asks again for whatever is still open.
    asking.hidden = true;
    await this.#follow({ path: ["sessions", this.id, "approvals"], body: { decisions: [decision], stream: true } }, () => (asking.hidden = false));
    asking.remove();
  }

  /**
   * The turn may have ended before the server hears of the stop. Its answer is then shown after all.
   * @param {import("./stops.js").Stop} stop
   * @param {{notice: HTMLElement, text?: string, tree?: ForkTree}} shown
   */
  async #stopAtServer(stop, { notice, text, tree }) {
    try {
      const turn = await sendStop(stop);
      const result = turn && (await insist("GET", "turns", turn));
      const isFinished = result && !result.error;
      const error = { code: "cancelled" };
      tree?.take("finished", isFinished ? result : { error });
      if (isFinished) notice.replaceWith(html("p", { class: "notice" }, "The answer was finished before it could be stopped."), answerOf(result, this.#actions(undefined)));
      else notice.replaceChildren(failureOf(error, this.#actions(text).retry));
    } catch (cause) {
      notice.replaceChildren(html("p", { class: "notice problem" }, `It may not have stopped. ${explainRefusal(cause)}`));
    }
    await this.#hooks.onChange();
  }

  /**
   * @param {Request} request
   * @param {() => unknown} onRefusal If it is refused, or left, before it has begun.
   */
  async #follow({ path, body, text, turn, isNew }, onRefusal = () => {}) {
    const key = randomName();
    const over = new AbortController();
    const working = new Working();
    const draft = new Draft();
    /** @type {ForkTree | undefined} */
    let tree;
    const leave = () => {
      if (over.signal.aborted) return;
      over.abort();
      working.end();
      draft.element.remove();
      sendButton.ariaDisabled = null;
      this.#running = undefined;
    };
    const stop = () => {
      const notice = html("div", { class: "answer" }, html("p", { class: "notice" }, "Stopping…"));
      draft.element.after(notice);
      leave();
      this.#stopAtServer({ session: this.id, key: isNew ? key : undefined, turn }, { notice, text, tree });
    };
    this.#running = { stop, leave: () => (leave(), turn || onRefusal()) };
    sendButton.ariaDisabled = "true";
    try {
      await stopsTaken();
      for await (const { type, data } of eventsOf(path, { body, key, signal: over.signal })) {
        if (over.signal.aborted) return;
        working.take(type, data);
        // After a restart of the server, the turn is told again from its start.
        if (type === "started") [turn, tree, this.id] = [data.turn, new ForkTree(), data.session];
        if (type === "started") draft.clear();
        if (type === "started") this.#hooks.onChange();
        if (type === "text") draft.add(data.text);
        tree?.take(type, data);
        if (type === "finished") draft.finish(answerOf(data, this.#actions(text)));
      }
    } catch (cause) {
      if (over.signal.aborted) return;
      if (!turn) onRefusal();
      throw cause;
    } finally {
      leave();
    }
    await this.#hooks.onChange();
  }
}

/** An answer while it is being written. */
class Draft {
  element = html("div", { class: "answer", "aria-busy": "true" });
  #text = "";
  #isStale = false;

  constructor() {
    messages.append(this.element);
    mayScroll = true;
    reveal(this.element);
  }

  clear() {
    this.#text = "";
    this.element.replaceChildren();
  }

  /** @param {string} piece */
  add(piece) {
    this.#text += piece;
    if (this.#isStale) return;
    this.#isStale = true;
    requestAnimationFrame(() => {
      this.#isStale = false;
      if (!this.element.isConnected) return;
      this.element.replaceChildren(markdown(this.#text));
      reveal(this.element);
    });
  }

  /** @param {HTMLElement} answer */
  finish(answer) {
    this.element.replaceWith(answer);
    reveal(answer);
  }
}
