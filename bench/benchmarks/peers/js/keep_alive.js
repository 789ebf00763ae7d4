import { Agent, setGlobalDispatcher } from "undici";

/** By default `fetch` closes a connection after four idle seconds, as between two rounds. */
export function keepFetchConnectionsOpen() {
  setGlobalDispatcher(new Agent({ keepAliveTimeout: 600_000, connect: { timeout: 600_000 } }));
}
