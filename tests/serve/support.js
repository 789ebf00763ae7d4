import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

import Ajv from "ajv/dist/2020.js";

export const ROOT = new URL("../../", import.meta.url).pathname;
export const TINE = process.env.TINE_PROGRAM ?? join(ROOT, "build/tine");
export const SHOPS = ["amazon", "walmart"].flatMap((shop) => ["--catalog", join(ROOT, `examples/catalog/${shop}.csv`)]);
export const COMPARISON = "Compare the Aurel AH-500 headphones and the Aurel AH-900";
export const TOKENS = { ann: "ann-0123456789abcdef", bob: "bob-0123456789abcdef" };

/** A promise with its resolver, for a test to wait on an event. */
export function signal() {
  let fire;
  return Object.assign(new Promise((resolve) => (fire = resolve)), { fire: (value) => fire(value) });
}

/** The settings for an empty database, if scripts/with-postgres runs the tests. */
function newStore() {
  const url = (name) => `postgresql://tine@/${name}?host=${process.env.TINE_TEST_POSTGRES}`;
  if (!process.env.TINE_TEST_POSTGRES) return {};
  const name = `test${randomBytes(8).toString("hex")}`;
  assert.equal(spawnSync("psql", [url("postgres"), "-c", `CREATE DATABASE ${name}`]).status, 0);
  return { TINE_STORE: url(name), TINE_CLUSTER_LEASE_S: "2" };
}

/** A folder for one test, and the commands that run in it. Servers start under `wrapper`, if there is one. */
export function home(t, wrapper = []) {
  const path = mkdtempSync(join(tmpdir(), "tine-serve-"));
  const children = [];
  t.after(async () => {
    for (const { child, ended } of children) await (child.kill("SIGKILL"), ended);
    rmSync(path, { recursive: true });
  });
  const options = { cwd: path, env: { HOME: path, PATH: process.env.PATH, ...newStore() } };
  const write = (name, text) => (writeFileSync(join(path, name), text), join(path, name));
  write("tokens.yaml", JSON.stringify({ version: 1, users: TOKENS }));
  return {
    path,
    options,
    write,
    run: (...words) => spawnSync(TINE, words, { ...options, encoding: "utf8", maxBuffer: 1 << 28 }),
    async start(...words) {
      const [program, ...rest] = [...wrapper, TINE, ...words];
      const child = spawn(program, rest, { ...options, stdio: ["ignore", "pipe", "pipe"] });
      const started = { child, ended: once(child, "exit"), log: "", lines: [] };
      child.stderr.on("data", (bytes) => (started.log += bytes));
      children.push(started);
      const died = started.ended.then(() => assert.fail(started.log));
      started.output = createInterface(child.stdout).on("line", (line) => started.lines.push(line));
      [started.url] = await Promise.race([once(started.output, "line"), died]);
      return started;
    },
    async serve(...words) {
      const server = await this.start("serve", ...(words.includes("--port") ? [] : ["--port", "0"]), ...words);
      return Object.assign(server, await clientOf(server.url));
    },
  };
}

/**
 * A model for an agent of its own. `script(last, say)` returns the reply's text or a call, and may
 * stream text before that.
 */
export async function model(t, folder, script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const entry = { messages, closed: once(response, "close") };
    requests.push(entry);
    const send = (delta, reason) => response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`);
    const reply = await script(messages.at(-1), (content) => send({ content }), entry);
    if (reply instanceof Error) return response.writeHead(400).end(reply.message);
    const call = { index: 0, id: `c${requests.length}`, function: { name: reply.tool, arguments: JSON.stringify(reply.with) } };
    send(reply.tool ? { tool_calls: [call] } : { content: reply }, "stop");
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.closeAllConnections(), server.close()));
  const base_url = `http://127.0.0.1:${server.address().port}/v1`;
  const agent = { version: 1, prompt: "Help.", ask_user: true, model: { provider: "openai", base_url } };
  return { requests, flags: ["--app", folder.write("agent.yaml", JSON.stringify(agent)), "--set", "cache.wait_s=0"] };
}

/** An agent with an executor for each word of a request, which asks to pay for it. */
export async function payer(t, folder) {
  const { flags, requests } = await model(t, folder, ({ role, content }) => {
    if (role === "tool") return `Told: ${content}`;
    const demand = /<demand>(.*)<\/demand>/.exec(content);
    if (demand) return { tool: "pay", with: { what: JSON.parse(demand[1]).task } };
    return { tool: "parallel_dispatch", with: { demands: content.split(" ").map((task) => ({ task })) } };
  });
  const servers = { pay: { command: [process.execPath, join(ROOT, "tests/serve/pay_server.js")], protocol: "2025-06-18" } };
  folder.write("agent.yaml", JSON.stringify({ ...JSON.parse(readFileSync(flags[1])), servers, tools: { pay: { approval: true } } }));
  const file = folder.write("paid", "");
  return { flags: [...flags, "--defer-approvals"], requests, paid: () => readFileSync(file, "utf8").split("\n").slice(0, -1) };
}

export async function* framesOf(response) {
  let unread = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (unread + text).split("\n\n");
    unread = frames.pop();
    for (const frame of frames.filter((one) => !one.startsWith(":"))) {
      const fields = Object.fromEntries(frame.split("\n").map((line) => line.split(/: (.*)/s, 2)));
      yield { ...fields, data: fields.data === "[DONE]" ? fields.data : JSON.parse(fields.data) };
    }
  }
}

export async function all(frames) {
  const list = [];
  for await (const frame of frames) list.push(frame);
  return list;
}

/** Each response that it gets is checked against the server's own description. */
async function clientOf(url) {
  const description = await (await fetch(`${url}/openapi.json`)).json();
  const ajv = new Ajv({ strict: false });
  const check = (schema, value) =>
    assert(ajv.validate({ ...schema, components: description.components }, value), `${ajv.errorsText()}: ${JSON.stringify(value)}`);
  const served = new Set();

  async function request(method, path, { body, token, headers, signal } = {}) {
    const response = await fetch(url + path, {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...headers },
    });
    const route = Object.keys(description.paths).find((name) => RegExp(`^${name.replace(/{\w+}/g, "[^/]+")}$`).test(path));
    const operation = description.paths[route][method.toLowerCase()];
    const described = response.ok ? operation.responses[response.status] : description.components.responses.Refusal;
    const result = { status: response.status, headers: response.headers };
    assert(described, `${method} ${route} does not describe ${response.status}`);
    if (response.ok) served.add(`${method} ${route}`);
    if (response.ok && body) check(operation.requestBody.content["application/json"].schema, body);
    if (response.status === 204) return result;
    const type = response.headers.get("content-type").split(";")[0];
    const { schema } = described.content[type];
    if (type === "text/event-stream") {
      const checked = async function* () {
        for await (const frame of framesOf(response)) {
          if (frame.event) check(description.components.schemas.Event, frame);
          yield frame;
        }
      };
      return { ...result, frames: checked() };
    }
    result.body = await (type === "application/json" ? response.json() : response.text());
    check(schema, result.body);
    return result;
  }

  return {
    description,
    served,
    request,
    get: (path, options) => request("GET", path, options),
    post: (path, body, options) => request("POST", path, { body, ...options }),
    /** Sends these bytes, and gives the status. */
    async raw(bytes) {
      const socket = connect(new URL(url).port, "127.0.0.1");
      socket.write(bytes);
      const [head] = await once(socket, "data");
      socket.destroy();
      return Number(head.toString().split(" ")[1]);
    },
  };
}
