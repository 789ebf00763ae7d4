// Numbers, statuses and names as the viewer writes them.

/**
 * @typedef {import("./viewer_data.js").Agent} NamedAgent
 * @typedef {"good" | "plain" | "warm" | "bad" | "live"} Tone
 */

/** @param {number} number */
export const figure = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;

/** As `time_text` in trace/summary.cpp. @param {number} us */
export function duration(us) {
  const s = Math.round(us / 1e6);
  if (us < 9950) return us === 0 ? "0 ms" : `${(us / 1e3).toFixed(us < 995 ? 2 : 1)} ms`;
  if (us < 999500) return `${(us / 1e3).toFixed(0)} ms`;
  if (s < 60) return `${(us / 1e6).toFixed(us < 9995000 ? 2 : 1)} s`;
  return s < 3600 ? `${Math.floor(s / 60)} min ${s % 60} s` : `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
}

/** Prices have no currency of their own. @param {number | null} cost */
export function costText(cost) {
  if (cost === null) return "–";
  return cost.toLocaleString("en", cost < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

/** @param {number | null} share */
export const percent = (share) => (share === null ? "–" : `${share > 0.99 && share < 1 ? 99 : Math.round(share * 100)}%`);

/** @param {number} unixMs */
export function dateText(unixMs) {
  const date = new Date(unixMs);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" });
}

/**
 * @param {string} text
 * @param {number} most
 */
export function shortened(text, most) {
  const letters = [...text.slice(0, 2 * most + 2)];
  return letters.length > most ? `${letters.slice(0, most).join("")}…` : text;
}

/** @param {string[]} parts */
export const inSeries = (parts) => new Intl.ListFormat("en-GB").format(parts);

/** A word, a sign that does without colour, and a tone. In the order in which they are listed. @type {Record<string, [string, string, Tone]>} */
export const STATUSES = {
  running: ["running", "●", "live"],
  queued: ["queued", "○", "plain"],
  answered: ["answered", "✓", "good"],
  found: ["found", "✓", "good"],
  done: ["done", "✓", "good"],
  not_found: ["not found", "∅", "plain"],
  partial: ["partial", "◐", "warm"],
  needs_input: ["asked a question", "?", "live"],
  needs_approval: ["needs approval", "?", "live"],
  failed: ["failed", "✕", "bad"],
  timed_out: ["timed out", "◷", "bad"],
  unreadable: ["unreadable", "✕", "bad"],
  unfinished: ["interrupted", "!", "warm"],
  stopped: ["stopped", "!", "warm"],
  cancelled: ["cancelled", "⊘", "warm"],
  set_aside: ["set aside", "–", "plain"],
  replaced: ["replaced", "↷", "plain"],
  never_started: ["never started", "○", "plain"],
};

/** @param {string} status @returns {[string, string, Tone]} */
export const statusOf = (status) => STATUSES[status] ?? [status, "·", "plain"];

/** In the legend's order. @type {Record<string, string>} */
export const PHASES = {
  place: "waiting for a place",
  queue: "queued for the model",
  held: "held before the call",
  first_token: "until the first token",
  reply: "model's reply",
  unanswered: "no reply",
  failed: "failed attempt",
  pause: "pause before a retry",
  tool: "tool",
  hook: "application's code",
  approval: "waiting for approval",
  runtime: "between steps",
};

const ATTEMPTS = ["", "twin", "escalation"];

/** @param {NamedAgent} agent */
export const attemptOf = (agent) => ATTEMPTS[agent.attempt] ?? "";

/** @param {NamedAgent} agent */
export function labelOf(agent) {
  return agent.role === "executor" ? agent.label : { main: "Main agent", merge: "Merge", curator: "Curator" }[agent.role] ?? agent.id;
}

/** For the middle of a sentence. @param {NamedAgent | undefined} agent */
export function nameOf(agent) {
  if (!agent) return "an agent";
  if (agent.role !== "executor") return `the ${labelOf(agent).toLowerCase()}`;
  return `${agent.attempt ? `the ${attemptOf(agent)} of` : "executor"} “${shortened(agent.label, 60)}”`;
}

/** @param {import("./viewer_data.js").Join} join */
export function joinText({ first, deadline_s, stop_on_failure, good, best, by }) {
  const parts = [];
  if (first > 0) parts.push(first === 1 ? "takes the first good result" : `takes the first ${figure(first)} good results`);
  if (best === "vote") parts.push(`votes${by ? ` on ${by}` : ""}`);
  else if (best !== "none") parts.push(`takes the ${best} ${by || "result"}`);
  if (parts.length === 0) parts.push("waits for all");
  if (good) parts.push(`judged by ${good}`);
  if (deadline_s > 0) parts.push(`for ${duration(deadline_s * 1e6)} at most`);
  if (stop_on_failure) parts.push("stops at a failure");
  return parts.join(", ");
}
