// An MCP server whose one tool adds its argument to the file "paid".

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object", required: ["what"], properties: { what: { type: "string" } } };
const methods = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "pay", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "pay", description: "Pays.", inputSchema }] }),
  "tools/call": ({ arguments: { what } }) => (appendFileSync("paid", `${what}\n`), { content: [{ type: "text", text: "paid" }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? {} }));
}
