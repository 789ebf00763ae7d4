// A weather agent, whose model fails in whatever way a test asks for.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { ROOT, TINE } from "./support.js";

export const demandFor = (place) => `Look up tomorrow's weather in ${place} and report the temperature in Celsius`;
export const dispatch = (places) => ({ tool: "parallel_dispatch", with: { demands: places.map((place) => ({ task: demandFor(place) })) } });
export const never = () => new Promise(() => {});

/**
 * The main agent forks over what follows the colon in its request, and an executor calls the tool and then answers.
 * `trouble({place, call, results})` may wait, and may give an HTTP error as {status, message} or another reply.
 * `call` counts that place's requests from 1, and `results` the tool results in this one.
 */
export async function weatherAgent(t, folder, trouble = () => {}, more = {}) {
  const calls = new Map();
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const asked = messages.findLast(({ role }) => role === "user");
    const place = /<demand>.*?weather in (.*?) and report/.exec(asked.content)?.[1];
    const results = messages.slice(messages.indexOf(asked)).filter(({ role }) => role === "tool").length;
    const call = calls.set(place, (calls.get(place) ?? 0) + 1).get(place);
    const places = /: (.*)/.exec(asked.content)?.[1].split(", ");
    const usual = place ? [{ tool: "forecast", with: { place } }, `Mild in ${place}.`] : [places ? dispatch(places) : "Hello.", "It is mild nearly everywhere."];
    const reply = (await trouble({ place, call, results })) ?? usual[Math.min(results, 1)];
    if (reply.status) return response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.message } }));
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const toolCall = { index: 0, id: `c${messages.length}`, function: { name: reply.tool, arguments: JSON.stringify(reply.with) } };
    send({ choices: [{ delta: reply.tool ? { tool_calls: [toolCall] } : { content: reply } }] });
    send({ choices: [{ delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: { cached_tokens: place ? 800 : 0 } } });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.closeAllConnections(), server.close()));
  const agent = {
    version: 1,
    prompt: `You report the weather. ${"Be brief, and never guess. ".repeat(100)}`,
    model: { provider: "openai", name: "breeze", base_url: `http://127.0.0.1:${server.address().port}/v1`, prices: { input: 2, cached: 1, output: 10 } },
    servers: { weather: { command: [process.execPath, join(ROOT, "tests/serve/forecast_server.js")], protocol: "2025-06-18" } },
    tools: { forecast: { read_only: true } },
    ...more,
  };
  const settings = ["cache.wait_s=0", "http.retry_delay_s=0.02", "http.read_every_ms=0"].flatMap((setting) => ["--set", setting]);
  const flags = ["--app", folder.write(`weather-${server.address().port}.yaml`, JSON.stringify(agent)), ...settings];

  /** Not `folder.run`, which would keep this process from answering. */
  function start(...words) {
    const child = spawn(TINE, [...words.slice(0, 2), ...flags, ...words.slice(2)], { ...folder.options, stdio: "ignore" });
    t.after(() => child.kill("SIGKILL"));
    return Object.assign(once(child, "exit").then(([status]) => status), { child });
  }
  return { flags, start };
}
