// Stops that the server has yet to take. They outlast the page, since a turn outlasts a restart of the server.

import { insist } from "./api.js";

/** @typedef {{session: string, key?: string, turn?: string}} Stop `key` is that of the request that began the turn. */

/** Of this user's stops at this server. Each is one item, so that tabs do not overwrite each other's. */
let prefix = "";
/** @type {Promise<unknown>} */
let sent = Promise.resolve();

/**
 * @param {Stop} stop
 * @returns {Promise<string | undefined>} The turn, if it had begun.
 */
async function cancel({ session, key, turn }) {
  if (key) return (await insist("POST", "requests", key, "cancel")).turn ?? undefined;
  // By now the chat may be at work on a later message.
  if (!turn || (await insist("GET", "sessions", session)).open_turn?.id === turn) await insist("POST", "sessions", session, "cancel");
  return turn;
}

/**
 * Settles once the server has taken it.
 * @param {Stop} stop
 */
export function sendStop(stop) {
  const name = prefix + JSON.stringify(stop);
  const taken = sent.then(() => cancel(stop)).finally(() => localStorage.removeItem(name));
  sent = taken.catch(() => {});
  try {
    localStorage.setItem(name, "");
  } catch {
    // With full storage, it is still sent for as long as the page is open.
  }
  return taken;
}

/** @param {string} user Whose stops an earlier page may have left. */
export function resumeStops(user) {
  prefix = `stop ${JSON.stringify([location.pathname, user])} `;
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(prefix)) sendStop(JSON.parse(name.slice(prefix.length)));
  }
}

/** Nothing new may be sent before them. */
export function stopsTaken() {
  return sent;
}
