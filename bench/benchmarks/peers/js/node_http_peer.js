// The standard turn with no framework: node:http, JSON and a loop.

import http from "node:http";
import https from "node:https";
import { DISPATCH, MODEL, demandText, serve } from "./worker.js";

/**
 * @typedef {{id: string, type: "function", function: {name: string, arguments: string}}} ToolCall
 * @typedef {{role: string, content: string, tool_calls?: ToolCall[], tool_call_id?: string}} Message
 */

const pooling = { keepAlive: true, maxFreeSockets: Infinity };
const plainAgent = new http.Agent(pooling);
const tlsAgent = new https.Agent(pooling);

/**
 * @param {Message} reply
 * @param {string} event
 */
function addEvent(reply, event) {
  const data = event.slice("data: ".length);
  const delta = data === "[DONE]" ? undefined : JSON.parse(data).choices[0]?.delta;
  reply.content += delta?.content ?? "";
  for (const { index, id, function: piece } of delta?.tool_calls ?? []) {
    const calls = (reply.tool_calls ??= []);
    calls[index] ??= { id, type: "function", function: { name: piece.name, arguments: "" } };
    calls[index].function.arguments += piece.arguments ?? "";
  }
}

/**
 * @param {URL} url
 * @param {object} body
 * @returns {Promise<Message>}
 */
function streamReply(url, body) {
  return new Promise((resolve, reject) => {
    const overTls = url.protocol === "https:";
    const agent = overTls ? tlsAgent : plainAgent;
    const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
    const request = (overTls ? https : http).request(url, options, (response) => {
      if (response.statusCode !== 200) return reject(new Error(`HTTP ${response.statusCode}`));
      const reply = { role: "assistant", content: "" };
      let unread = "";
      response.setEncoding("utf8").on("data", (text) => {
        const events = (unread + text).split("\n\n");
        unread = events.pop() ?? "";
        for (const event of events) addEvent(reply, event);
      });
      response.on("end", () => resolve(reply)).on("error", reject);
    });
    request.on("error", reject).end(JSON.stringify(body));
  });
}

await serve((turn) => {
  const url = new URL(`${turn.baseUrl}/chat/completions`);
  const settings = {
    model: MODEL,
    stream: true,
    stream_options: { include_usage: true },
    tools: turn.tools.map((tool) => ({ type: "function", function: tool })),
  };

  /** @param {ToolCall} call */
  async function runTool(call) {
    const { demands } = JSON.parse(call.function.arguments);
    if (call.function.name !== DISPATCH) return turn.searchResult;
    return Promise.all(demands.map(demandText).map(ask));
  }

  /** @type {import("./worker.js").Ask} */
  async function ask(words) {
    /** @type {Message[]} */
    const messages = [
      { role: "system", content: turn.system },
      { role: "user", content: words },
    ];
    for (;;) {
      const reply = await streamReply(url, { ...settings, messages });
      if (!reply.tool_calls) return reply.content;
      messages.push(reply);
      for (const call of reply.tool_calls) {
        const content = JSON.stringify(await runTool(call));
        messages.push({ role: "tool", tool_call_id: call.id, content });
      }
    }
  }

  return ask;
});
