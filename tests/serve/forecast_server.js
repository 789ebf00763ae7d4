// An MCP server with one tool, which knows the weather of any place but Atlantis.

import { createInterface } from "node:readline";

const inputSchema = { type: "object", required: ["place"], properties: { place: { type: "string" }, day: { type: "integer" } } };
const forecastFor = (place) => (place === "Tolstoy" ? `${"War and peace. ".repeat(400)}The end.` : JSON.stringify({ place, celsius: place.length * 3 }));
const methods = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "weather", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "forecast", description: "The weather in a place.", inputSchema }] }),
  "tools/call": ({ arguments: { place } }) => ({
    isError: place === "Atlantis",
    content: [{ type: "text", text: place === "Atlantis" ? "no station reports from there" : forecastFor(place) }],
  }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? {} }));
}
