// What went wrong, for someone who can change no setting. The trace and the API keep the cause in full.

import { Refused } from "./api.js";

const TOO_LONG = "That message is too long. Please shorten it, and send it again.";
const BUSY = "The assistant is busy right now. Please try again in a moment.";
const TOO_MUCH = "That was too much work for one answer. Try asking for fewer things at once.";
const UNAVAILABLE = "The assistant is not available right now. Please try again later.";
const UNKNOWN = "Something went wrong on our side. Please try again.";

/** @type {Record<string, string>} */
const BY_CODE = {
  cancelled: "Stopped.",
  timed_out: "That took too long, so it was given up. Please try again.",
  rate_limited: BUSY,
  overloaded: BUSY,
  limit: TOO_MUCH,
  budget: TOO_MUCH,
  context_too_long: "That is more than the assistant can keep in mind. Try a shorter message, or a new chat.",
  session_busy: "This chat is still at work on an earlier message, or waits for your approval.",
  unreachable: UNAVAILABLE,
  tls: UNAVAILABLE,
  unauthorized: UNAVAILABLE,
  no_credit: UNAVAILABLE,
  unknown_model: UNAVAILABLE,
  rejected: "The assistant could not back up its answer, so it is not shown. Try asking in another way.",
  storage: "That could not be saved. Please try again later.",
};

/** @param {{code: string}} error Of a turn or an executor. */
export function explainError({ code }) {
  return BY_CODE[code] ?? UNKNOWN;
}

/** @param {unknown} cause What a request has thrown. */
export function explainRefusal(cause) {
  if (!(cause instanceof Refused)) return UNKNOWN;
  const { status, code, message } = cause;
  if (status === 0) return "The server cannot be reached. Check your connection, and try again.";
  if (status === 413 || /request_bytes|window_tokens/.test(message)) return TOO_LONG;
  if (status === 429 && code === "rate_limited") return "You are going a little fast. Wait a moment, and try again.";
  if (status === 403) return "This page is not allowed to use the assistant from this address.";
  if (status === 404) return "That is no longer there.";
  if (status === 400) return "That could not be accepted as it is. Please check it, and try again.";
  return code ? explainError(cause) : UNAVAILABLE;
}
