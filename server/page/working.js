import { isReachable } from "./api.js";
import { byId, inWords } from "./dom.js";

const TICK_MS = 1000;
const QUIET_MS = 3000;

/** The line that says what a running turn is doing, for how long, and whether the server is still there. */
export class Working {
  #began = Date.now();
  #heard = Date.now();
  #isProbing = false;
  #isOver = false;
  #phase = "Sending…";
  #parts = new Set();
  #partsDone = new Set();
  #timer = setInterval(() => this.#tick(), TICK_MS);

  constructor() {
    byId("working").hidden = false;
    byId("elapsed").textContent = "";
    this.#show(true);
  }

  /** @param {boolean} isReached */
  #show(isReached) {
    if (this.#isOver) return;
    const words = isReached ? this.#phase : "The server cannot be reached. Trying again…";
    // A screen reader would repeat the same words.
    if (byId("phase").textContent !== words) byId("phase").textContent = words;
    byId("working").classList.toggle("problem", !isReached);
  }

  async #tick() {
    const seconds = Math.round((Date.now() - this.#began) / 1000);
    byId("elapsed").textContent = seconds > 1 ? `${seconds} s` : "";
    if (this.#isProbing || Date.now() - this.#heard < QUIET_MS) return;
    this.#isProbing = true;
    const asked = this.#heard;
    const isReached = await isReachable();
    this.#isProbing = false;
    if (asked !== this.#heard) return;
    this.#heard = Date.now();
    this.#show(isReached);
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
    this.#show(type !== "unreachable");
  }

  end() {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#timer);
    byId("working").hidden = true;
  }
}
