import { isReachable } from "./api.js";
import { byId, inWords } from "./dom.js";

const TICK_MS = 1000;
const QUIET_MS = 3000;
const UNNOTICED_MS = 300;

const [line, phase, elapsed, stopButton] = ["working", "phase", "elapsed", "stop"].map(byId);

/** The line that says what the page waits for, for how long, and whether the server is still there. */
export class Working {
  /** @type {Working[]} The last is shown. */
  static #all = [];
  #began = Date.now();
  #heard = Date.now();
  #isProbing = false;
  #isReached = true;
  #phase;
  #canStop;
  #parts = new Set();
  #partsDone = new Set();
  #timer = setInterval(() => this.#tick(), TICK_MS);

  constructor(words = "Sending…", canStop = true) {
    this.#phase = words;
    this.#canStop = canStop;
    canStop ? Working.#all.push(this) : Working.#all.unshift(this);
    Working.#show();
  }

  /**
   * For a wait that cannot be stopped. A short one shows nothing.
   * @template T
   * @param {string} words
   * @param {Promise<T>} work
   */
  static during(words, work) {
    /** @type {Working | undefined} */
    let working;
    const timer = setTimeout(() => (working = new Working(words, false)), UNNOTICED_MS);
    return work.finally(() => (clearTimeout(timer), working?.end()));
  }

  static #show() {
    const shown = Working.#all.at(-1);
    line.hidden = !shown;
    if (!shown) return;
    const words = shown.#isReached ? shown.#phase : "The server cannot be reached. Trying again…";
    // A screen reader would repeat the same words.
    if (phase.textContent !== words) phase.textContent = words;
    const seconds = Math.round((Date.now() - shown.#began) / 1000);
    elapsed.textContent = seconds > 1 ? `${seconds} s` : "";
    line.classList.toggle("problem", !shown.#isReached);
    stopButton.hidden = !shown.#canStop;
  }

  async #tick() {
    Working.#show();
    if (this.#isProbing || Date.now() - this.#heard < QUIET_MS) return;
    this.#isProbing = true;
    const asked = this.#heard;
    const isReached = await isReachable();
    this.#isProbing = false;
    if (asked !== this.#heard) return;
    this.#heard = Date.now();
    this.#isReached = isReached;
    Working.#show();
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  take(type, data) {
    this.#heard = Date.now();
    const part = data.agent?.replace(/~\d+/g, "");
    if (type === "started") for (const parts of [this.#parts, this.#partsDone]) parts.clear();
    if (type === "fork_started" || type === "fork_finished") this.#parts.add(part);
    if (type === "fork_finished") this.#partsDone.add(part);
    if (type === "text") this.#phase = "Writing…";
    else if (this.#partsDone.size < this.#parts.size) this.#phase = `Working on it: ${this.#partsDone.size} of ${this.#parts.size} done…`;
    else if (type === "tool_called") this.#phase = `Working on it: ${inWords(data.tool)}…`;
    else if (type !== "unreachable") this.#phase = this.#parts.size > 0 ? "Putting it together…" : "Thinking…";
    this.#isReached = type !== "unreachable";
    Working.#show();
  }

  end() {
    clearInterval(this.#timer);
    Working.#all = Working.#all.filter((other) => other !== this);
    Working.#show();
  }
}
