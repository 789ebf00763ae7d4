import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";

import { COMPARISON, ROOT, SHOPS, TOKENS, all, home, model, payer, signal } from "./support.js";

const TURNS = "/v1/sessions/s/turns";
const key = (name) => ({ headers: { "Idempotency-Key": name } });

/** A server whose model says "One", and " two" once it is released. */
async function holding(t, ...words) {
  const folder = home(t);
  const [asked, release] = [signal(), signal()];
  const { flags, requests } = await model(t, folder, async (_, say) => (say("One"), asked.fire(), await release, " two"));
  const serve = (...more) => folder.serve(...flags, ...words, ...more);
  return { server: await serve(), serve, asked, release, requests };
}

test("every described route is served, in the described shape", async (t) => {
  const folder = home(t);
  folder.run("memory", "add", "--user", "local", "I hate wool");
  const server = await folder.serve(...SHOPS);
  const session = `/v1/sessions/${(await server.post("/v1/sessions")).body.id}`;
  assert.equal((await server.post(`${session}/turns`, { text: "I want to buy something" })).body.status, "needs_input");
  const { body: result } = await server.post(`${session}/answer`, { text: "A water bottle under $30" });
  assert.equal(result.status, "answered");
  assert.equal((await server.post(`${session}/answer`, { text: "More" })).status, 409);
  assert.deepEqual((await server.get(`/v1/turns/${result.turn}`)).body, result);
  assert.deepEqual((await all((await server.get(`/v1/turns/${result.turn}/events`)).frames)).at(-1).data, result);
  const { body: shown } = await server.get(session);
  assert.equal(shown.state.budget.amount, 30);
  assert.deepEqual(shown.last_turns[1].result, result);
  assert.equal(folder.run("replay", folder.write("t.jsonl", (await server.get(`${session}/trace`)).body)).status, 0);
  assert.equal((await server.get(`${session}/timeline`)).body.replay.status, "exact");
  const [run] = (await server.get("/v1/runs")).body.runs;
  assert.equal((await server.get(`/v1/runs/${run.id}`)).body.turns.length, 2);
  assert.equal((await server.post(`${session}/cancel`)).body.cancelled, false);
  const messages = [{ role: "user", content: COMPARISON }];
  await server.post("/v1/chat/completions", { messages });
  await all((await server.post("/v1/agui", { threadId: "t", runId: "r", messages })).frames);
  for (const path of ["/v1/models", "/v1/models/tine", "/healthz", "/readyz", "/metrics"]) await server.get(path);
  const [{ key: entry }] = (await server.get("/v1/memory")).body.preferences;
  assert.deepEqual((await server.request("DELETE", `/v1/memory/${entry}`)).body.forgotten, [entry]);
  assert.equal((await server.get("/v1/agent")).body.user, "local");
  const { chats } = (await server.get("/v1/chats")).body;
  assert.equal(chats.at(-1).topic, "I want to buy something");
  assert.deepEqual((await server.get(`/v1/chats/before/${chats[0].id}`)).body.chats.map(({ id }) => id), chats.slice(1).map(({ id }) => id));
  assert.equal((await server.post("/v1/requests/none/cancel")).body.turn, null);
  const [{ id: message }] = (await server.get("/v1/user")).body.messages;
  assert.equal((await server.request("DELETE", `/v1/memory/messages/${message}`)).status, 204);
  assert.equal((await server.request("DELETE", `/v1/memory/messages/${message}`)).status, 404);
  await server.request("DELETE", "/v1/memory");
  assert.deepEqual((await server.get("/v1/user")).body.messages, []);
  await server.request("DELETE", session);
  assert.equal((await server.get(session)).body.status, "ended");
  await server.request("DELETE", "/v1/user");
  assert.deepEqual((await server.get("/v1/sessions")).body.sessions, []);
  assert.equal((await server.get(`/v1/turns/${result.turn}`)).status, 404);

  const paying = await folder.serve(...(await payer(t, folder)).flags);
  const [{ id: call }] = (await paying.post(TURNS, { text: "rent" })).body.pending;
  await paying.get("/v1/turns");
  await paying.post("/v1/sessions/s/approvals", { decisions: [{ call, approved: true }] });
  for (const route of paying.served) server.served.add(route);

  const described = Object.entries(server.description.paths).flatMap(([path, item]) =>
    Object.keys(item).filter((name) => name !== "parameters").map((method) => `${method.toUpperCase()} ${path}`),
  );
  assert.deepEqual([...server.served].sort(), described.sort());
});

test("a chat's topic is its first request that is no small talk, however short", async (t) => {
  const server = await home(t).serve(...SHOPS);
  const chats = { short: ["usb hub", "the second one"], polite: ["Good morning!", "hi", "How are you?", "水杯"], idle: ["Hello there!", "thanks"] };
  for (const [name, texts] of Object.entries(chats)) for (const text of texts) await server.post(`/v1/sessions/${name}/turns`, { text });
  assert.deepEqual((await server.get("/v1/chats")).body.chats.map(({ topic }) => topic).sort(), ["Hello there!", "usb hub", "水杯"]);
});

test("after a comparison, a session looks for all of its products, and no longer for the earlier one", async (t) => {
  const server = await home(t).serve(...SHOPS);
  const after = async (text) => (await server.post(TURNS, { text }), (await server.get("/v1/sessions/s")).body.constraints.map(Object.values));
  assert.deepEqual(await after("find a mouse under $30"), [["Looking for", "mouse"], ["Budget", "$30.00"]]);
  const both = ["Looking for", "Brother HL-4570CDW, Logitech F540"];
  assert.deepEqual(await after("Compare the Brother HL-4570CDW and the Logitech F540"), [both]);
  assert.deepEqual(await after("under $500"), [both, ["Budget", "$500.00"]]);
});

test("forgetting everything leaves no word behind if the user has no session", async (t) => {
  const folder = home(t);
  folder.run("memory", "add", "--user", "local", "I am allergic to latex");
  const server = await folder.serve(...SHOPS);
  assert.match(JSON.stringify((await server.get("/v1/user")).body), /latex/);
  await server.request("DELETE", "/v1/memory");
  assert.doesNotMatch(JSON.stringify((await server.get("/v1/user")).body), /latex/);
});

test("a request can be cancelled by its key, also before it comes, and only by its user", async (t) => {
  const { server, asked, requests } = await holding(t, "--tokens", "tokens.yaml");
  const [ann, bob] = [{ token: TOKENS.ann }, { token: TOKENS.bob }];
  await server.post("/v1/requests/early/cancel", undefined, ann);
  assert.equal((await server.post(TURNS, { text: "Go." }, { ...ann, ...key("early") })).status, 409);
  assert.equal(requests.length, 0);
  const running = server.post(TURNS, { text: "Go." }, { ...ann, ...key("late") });
  await asked;
  assert.equal((await server.post("/v1/requests/late/cancel", undefined, bob)).body.turn, null);
  const { turn } = (await server.post("/v1/requests/late/cancel", undefined, ann)).body;
  assert.deepEqual([(await running).body.turn, (await running).body.error.code], [turn, "cancelled"]);
});

test("an ended session goes on only if it is reopened, and nobody erases another's memory", async (t) => {
  const server = await home(t).serve(...SHOPS, "--tokens", "tokens.yaml");
  const [ann, bob] = [{ token: TOKENS.ann }, { token: TOKENS.bob }];
  const { items, session } = (await server.post(TURNS, { text: COMPARISON }, ann)).body;
  assert.deepEqual(items.map(({ product, cheapest, saving }) => [product, cheapest, saving?.price]), [[items[0].id, true, 10.99], [items[0].id, undefined, undefined]]);
  const afterItsEnd = async (more) => {
    await server.request("DELETE", "/v1/sessions/s", ann);
    return (await server.post(TURNS, { text: "the second one", ...more }, ann)).body.items.map(({ id }) => id);
  };
  assert.deepEqual(await afterItsEnd({ reopen: true }), [items[1].id]);
  assert.deepEqual(await afterItsEnd({}), []);
  assert.deepEqual((await server.get("/v1/chats", ann)).body.chats.map(({ id, topic }) => [id, topic]), [[session, "the second one"]]);
  assert.deepEqual((await server.get("/v1/chats", bob)).body.chats, []);
  const { messages } = (await server.get("/v1/user", ann)).body;
  assert.equal((await server.request("DELETE", `/v1/memory/messages/${messages[0].id}`, bob)).status, 404);
  await server.request("DELETE", "/v1/memory", bob);
  assert.deepEqual((await server.get("/v1/user", ann)).body.messages, messages);
});

test("a stream goes on from Last-Event-ID, and ends with one final event", async (t) => {
  const { server, release, requests } = await holding(t);
  const seen = [];
  for await (const frame of (await server.post(TURNS, { text: "Go.", stream: true })).frames) {
    if (seen.push(frame) === 2) break;
  }
  const after = ({ id }) => server.get(`/v1/turns/${seen[0].data.turn}/events`, { headers: { "Last-Event-ID": id } });
  const rest = await after(seen[1]);
  release.fire();
  seen.push(...(await all(rest.frames)));
  assert.deepEqual(seen.map(({ event, data }) => [event, data.text]), [["started", undefined], ["text", "One"], ["text", " two"], ["finished", "One two"]]);
  assert.equal((await after(seen[3])).status, 204);
  assert.equal(requests.length, 1);
});

test("a repeated request runs once: at the same time, later, and after a restart", async (t) => {
  const { server, serve, asked, release, requests } = await holding(t);
  const copies = [1, 2, 3].map(() => server.post(TURNS, { text: "Go." }, key("k")));
  await asked;
  assert.equal((await server.post(TURNS, { text: "Go." })).status, 409);
  assert.equal((await server.post(TURNS, { text: "Stop." }, key("k"))).status, 422);
  release.fire();
  const [{ body }, ...others] = await Promise.all(copies);
  server.child.kill("SIGKILL");
  await server.ended;
  others.push(await (await serve()).post(TURNS, { text: "Go." }, key("k")));
  for (const other of others) assert.deepEqual(other.body, body);
  assert.equal(requests.length, 1);
});

test("a cancel ends the stream and the model's call", async (t) => {
  const { server, asked, requests } = await holding(t);
  const { frames } = await server.post(TURNS, { text: "Go.", stream: true });
  await asked;
  assert.equal((await server.post("/v1/sessions/s/cancel")).body.cancelled, true);
  assert.equal((await all(frames)).at(-1).data.error.code, "cancelled");
  await requests[0].closed;
});

test("approvals wait through a kill, for their own user, and each is answered once", async (t) => {
  const folder = home(t);
  const { flags, paid } = await payer(t, folder);
  const [ann, bob] = [{ token: TOKENS.ann }, { token: TOKENS.bob }];
  const first = await folder.serve(...flags, "--tokens", "tokens.yaml");
  const ask = (server) => server.post(TURNS, { text: "rent gas toys" }, { ...ann, ...key("k") });
  const { body: waiting } = await ask(first);
  assert.equal(waiting.status, "needs_approval");
  first.child.kill("SIGKILL");
  await first.ended;

  const server = await folder.serve(...flags, "--tokens", "tokens.yaml");
  assert.deepEqual((await ask(server)).body, waiting);
  assert.deepEqual((await server.get("/v1/turns", ann)).body.turns[0].pending, waiting.pending);
  assert.deepEqual((await server.get("/v1/turns", bob)).body.turns, []);
  assert.equal((await server.post(TURNS, { text: "more" }, ann)).status, 409);
  const [rent, gas, toys] = waiting.pending.map(({ id }) => id);
  const decide = (decision, user = ann) => server.post("/v1/sessions/s/approvals", { decisions: [decision] }, user);
  assert.equal((await decide({ call: rent, approved: true }, bob)).status, 404);
  assert.equal((await decide({ call: rent, approved: "yes" })).status, 400);
  assert.equal((await decide({ call: rent, approved: true, editedArgs: { what: "less" } })).status, 400);
  const decisions = [{ call: toys, approved: false, reason: "No toys." }, { call: gas, approved: true, arguments: { what: "half" } }, { call: rent, approved: true }];
  for (const { status } of await Promise.all([...decisions, ...decisions].map((decision) => decide(decision)))) assert.equal(status, 200);
  assert.match((await ask(server)).body.text, /No toys/);
  assert.deepEqual(paid().sort(), ["half", "rent"]);
});

test("a trusted header keeps a front end's users apart, and below its token", async (t) => {
  const server = await home(t).serve(...SHOPS, "--tokens", "tokens.yaml", "--user-header", "X-User");
  const as = (token, name) => ({ token, headers: { "X-User": name } });
  const sessions = async (who) => (await server.get("/v1/sessions", who)).body.sessions.map(({ user }) => user);
  for (const name of ["cy", "di"]) await server.post(TURNS, { text: COMPARISON }, as(TOKENS.ann, name));
  assert.deepEqual(await sessions(as(TOKENS.bob, "cy")), []);
  assert.deepEqual(await sessions({ token: TOKENS.ann }), []);
  await server.request("DELETE", "/v1/user", as(TOKENS.ann, "di"));
  assert.deepEqual([await sessions(as(TOKENS.ann, "cy")), await sessions(as(TOKENS.ann, "di"))], [["ann/cy"], []]);
  assert.equal((await server.get("/v1/sessions", as(TOKENS.ann, "x".repeat(300)))).status, 400);
});

test("a long trace comes whole, and one beyond the limit has no timeline", async (t) => {
  const folder = home(t);
  const { flags } = await model(t, folder, () => "x".repeat(400_000));
  const server = await folder.serve(...flags, "--set", "serve.timeline_bytes=300000", "--set", "context.window_tokens=0");
  await server.post(TURNS, { text: "Go." });
  assert.equal(folder.run("replay", folder.write("t.jsonl", (await server.get("/v1/sessions/s/trace")).body)).stdout.length, 400_001);
  assert.equal((await server.get("/v1/sessions/s/timeline")).status, 413);
});

test("it is not ready while its disk is full, and a key then takes its failed turn up again", { skip: "TINE_TEST_POSTGRES" in process.env }, async (t) => {
  const folder = home(t, ["env", "--ignore-signal=XFSZ"]);
  const limit = (bytes) => spawnSync("prlimit", ["--pid", server.child.pid, `--fsize=${bytes}:`]);
  const { flags, requests } = await model(t, folder, () => (requests.length === 1 && limit(1), "Yes"));
  const server = await folder.serve(...flags);
  const chat = () => server.post("/v1/chat/completions", { messages: [{ role: "user", content: "Go." }] }, key("k"));
  assert.equal((await chat()).status, 500);
  assert.equal((await server.get("/readyz")).status, 503);
  limit("unlimited");
  while ((await server.get("/readyz")).status !== 200);
  assert.equal(requests.length, 1);
  assert.equal((await chat()).body.tine.text, "Yes");
});

test("a reader that takes nothing holds up neither its turn nor another reader", async (t) => {
  const folder = home(t);
  const piece = "x".repeat(8000);
  const { flags } = await model(t, folder, (_, say) => (Array.from({ length: 1000 }, () => say(piece)), "."));
  const server = await folder.serve(...flags, "--set", "context.window_tokens=0");
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  t.after(() => socket.destroy());
  const body = JSON.stringify({ text: "Go.", stream: true });
  socket.write(`POST ${TURNS} HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: k\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
  await once(socket, "readable");
  assert.equal((await server.post(TURNS, { text: "Go." }, key("k"))).body.text.length, 8_000_001);
});

test("SIGTERM lets turns finish, and takes no new ones", async (t) => {
  const { server, asked, release } = await holding(t);
  const running = server.post(TURNS, { text: "Go." });
  await asked;
  server.child.kill("SIGTERM");
  while ((await server.get("/readyz")).status === 200);
  const refused = await server.post("/v1/sessions/other/turns", { text: "Go." });
  assert.deepEqual([refused.status, refused.headers.get("retry-after")], [503, "1"]);
  release.fire();
  assert.equal((await running).body.text, "One two");
  assert.deepEqual(await server.ended, [0, null]);
});

for (const ending of ["SIGTERM", "SIGKILL"]) {
  test(`a restart resumes the turn that ${ending} left unfinished`, async (t) => {
    const { server, serve, asked, release } = await holding(t, "--set", "serve.drain_s=0");
    const { frames } = await server.post(TURNS, { text: "Go.", stream: true });
    const { turn } = (await frames.next()).value.data;
    await asked;
    server.child.kill(ending);
    if (ending === "SIGTERM") assert.match((await all(frames)).at(-1).data.error.message, /goes on when it starts again/);
    await server.ended;
    const restarted = await serve();
    assert.equal((await restarted.get("/v1/sessions/s")).body.running_turn, turn);
    release.fire();
    assert.equal((await restarted.get(`/v1/turns/${turn}`)).body.text, "One two");
  });
}

test("a restart resumes more turns than it would admit, and a chat keeps its session", async (t) => {
  const { server, serve, release, requests } = await holding(t, "--set", "serve.drain_s=0");
  const messages = [{ role: "user", content: "Go." }];
  const chat = (to, name) => to.post("/v1/chat/completions", { messages }, key(name));
  const waiting = ["a", "b"].map((name) => chat(server, name));
  while (requests.length < 2) await server.get("/healthz");
  server.child.kill("SIGTERM");
  for (const { status, headers } of await Promise.all(waiting)) assert.deepEqual([status, headers.get("x-should-retry")], [503, "true"]);
  await server.ended;
  release.fire();
  const restarted = await serve("--set", "serve.turns=1");
  const answers = [(await chat(restarted, "a")).body, (await chat(restarted, "b")).body];
  messages.push(answers[0].choices[0].message, { role: "user", content: " " });
  assert.equal((await chat(restarted, "c")).status, 400);
  messages[2].content = "More.";
  assert(answers.map(({ tine }) => tine.session).includes((await chat(restarted, "d")).body.tine.session));
});

test("a token reaches only its own user's sessions, turns, traces and memory", async (t) => {
  const folder = home(t);
  folder.run("memory", "add", "--user", "ann", "I hate wool");
  const server = await folder.serve(...SHOPS, "--tokens", "tokens.yaml");
  const [ann, bob] = [{ token: TOKENS.ann }, { token: TOKENS.bob }];
  const { turn, session } = (await server.post(TURNS, { text: COMPARISON }, { ...ann, ...key("k") })).body;
  const body = { text: COMPARISON };
  for (const [method, path, sent] of [
    ...["", "/trace", "/timeline"].map((rest) => ["GET", `/v1/sessions/s${rest}`]),
    ["POST", "/v1/sessions/s/answer", body],
    ["GET", `/v1/sessions/${session}`],
    ["POST", "/v1/sessions/s/cancel"],
    ["DELETE", "/v1/sessions/s"],
    ["GET", `/v1/turns/${turn}`],
    ["GET", `/v1/turns/${turn}/events`],
    ["DELETE", "/v1/memory/wool"],
  ]) {
    assert.equal((await server.request(method, path, { ...bob, body: sent })).status, 404, path);
    assert.equal((await server.request(method, path, { token: "wrong", body: sent })).status, 401, path);
  }
  for (const name of ["s", session]) {
    const { body: own } = await server.post(`/v1/sessions/${name}/turns`, body, { ...bob, ...key(name === "s" ? "k" : "l") });
    assert(own.turn !== turn && own.session !== session);
  }
  assert.deepEqual((await server.get("/v1/memory", bob)).body.preferences, []);
  await server.request("DELETE", "/v1/user", bob);
  assert.deepEqual((await server.get("/v1/sessions", ann)).body.sessions.map(({ id }) => id), [session]);
  assert.equal((await server.get("/metrics")).status, 401);
  assert(!(await server.get("/v1/sessions/s/trace", ann)).body.includes(TOKENS.ann) && !server.log.includes(TOKENS.ann));
});

test("it refuses another address without tokens, and a weak token without showing it", (t) => {
  const folder = home(t);
  assert.match(folder.run("serve", "--host", "0.0.0.0", ...SHOPS).stderr, /needs --tokens/);
  const { stderr } = folder.run("serve", "--tokens", folder.write("t.yaml", "version: 1\nusers:\n  ann: hunter2"), ...SHOPS);
  assert.match(stderr, /t.yaml:3: a token needs 16/);
  assert(!stderr.includes("hunter2"));
});

test("idle connections leave the server files to work with", async (t) => {
  const server = await home(t, ["prlimit", "--nofile=256:256"]).serve(...SHOPS);
  const idle = Array.from({ length: 300 }, () => connect(new URL(server.url).port, "127.0.0.1").on("error", () => {}));
  t.after(() => idle.forEach((socket) => socket.destroy()));
  const [refusal] = await once(idle.at(-1), "data");
  assert.match(refusal.toString(), /^HTTP\/1.1 429 /);
  assert.ok(readdirSync(`/proc/${server.child.pid}/fd`).length < 200);
});

test("each bad request gets its own 4xx, and the server goes on", async (t) => {
  const limits = ["--set", "serve.header_timeout_s=0.3", "--allow-host", "shop.example", "--allow-origin", "https://app.example"];
  const server = await home(t).serve(...SHOPS, ...limits);
  const get = (headers, path = "/v1/models") => server.raw(`GET ${path} HTTP/1.1\r\n${headers}\r\n\r\n`);
  const post = (body, length = body.length, type = "application/json") =>
    server.raw(`POST ${TURNS} HTTP/1.1\r\nHost: localhost\r\nContent-Type: ${type}\r\nContent-Length: ${length}\r\n\r\n${body}`);
  assert.equal(await get("Host: other.example"), 403);
  assert.equal(await get("Host: localhost.other.example", "/"), 403);
  assert.equal(await get("Host: localhost\r\nOrigin: http://localhost:1"), 403);
  assert.equal(await get("Host: localhost\r\nOrigin: null"), 403);
  assert.equal(await get("Host: shop.example:80\r\nOrigin: https://app.example"), 200);
  assert.equal(await get(`Host: localhost\r\nX: ${"a".repeat(20_000)}`), 431);
  assert.equal(await get("Host: localhost", "/v1/%zz"), 400);
  assert.equal(await get("Host: localhost", "/v1/nothing"), 404);
  assert.equal(await get("Host: localhost", TURNS), 405);
  assert.equal(await server.raw("GET / HTTP/1.1\r\nHost: local"), 408);
  assert.equal(await server.raw("nonsense\r\n\r\n"), 400);
  assert.equal(await post("", 2_000_000), 413);
  assert.equal(await post("{", 9), 408);
  assert.equal(await post(`{"text": ${"[".repeat(100_000)}`), 400);
  assert.equal(await post('{"text": " "}'), 400);
  assert.equal(await post('{"text": "Hi"}', 14, "text/plain"), 415);
  assert.equal(await post('{"text": "Hi"}'), 200);
});

test("overload and too many requests get a 429 with Retry-After", async (t) => {
  const { server, asked } = await holding(t, "--set", "serve.turns=1", "--set", "serve.requests_per_minute=8");
  await server.post(TURNS, { text: "Go.", stream: true });
  await asked;
  const codes = new Set();
  for (let count = 0; count < 9; ++count) {
    const { status, headers, body } = await server.post("/v1/sessions/other/turns", { text: "Go." });
    assert(status === 429 && headers.get("retry-after") >= 1);
    codes.add(body.error.code);
  }
  assert.deepEqual([...codes], ["overloaded", "rate_limited"]);
});

test("the metrics count what happened, and hold all that the alerts name", async (t) => {
  const folder = home(t);
  const mock = await folder.start("mock");
  const server = await folder.serve(...SHOPS, "--provider", "openai", "--base-url", mock.url, "--set", "context.window_tokens=8000");
  let tokens = 0;
  for (let turn = 0; turn < 12; ++turn) tokens += (await server.post(TURNS, { text: COMPARISON })).body.usage.input_tokens;
  const { body } = await server.get("/metrics");
  const values = Object.fromEntries(body.split("\n").map((line) => line.split(" ")));
  assert.equal(values['tine_turns_total{status="answered"}'], "12");
  assert.equal(values['tine_executors_total{status="not_found"}'], "12");
  assert.equal(values['tine_tokens_total{kind="input"}'], String(tokens));
  assert.equal(values.tine_executors_in_flight, "0");
  assert(values.tine_cache_share > 0.5 && values['tine_evictions_total{kind="finished_work"}'] > 0);
  for (const name of readFileSync(`${ROOT}examples/alerts.yaml`, "utf8").match(/tine_\w+/g)) assert(body.includes(`\n${name}`), name);
});

test("citations are counted", async (t) => {
  const folder = home(t);
  const { flags } = await model(t, folder, () => "Leaves [1]. Meat [2].");
  folder.write("zoo.md", "Okapis eat leaves.");
  folder.write("agent.yaml", JSON.stringify({ ...JSON.parse(readFileSync(flags[1])), documents: { paths: ["zoo.md"] } }));
  const server = await folder.serve(...flags);
  assert.equal((await server.post(TURNS, { text: "What do okapis eat?" })).body.sources[0].source, "zoo.md");
  assert.match((await server.get("/metrics")).body, /use="cited"} 1\n.*use="supplied"} 1\n.*\ntine_false_citations_total 1\n/s);
});

test("a picture reaches the model from each API, and tells two chats apart", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, () => "A shoe.");
  const server = await folder.serve(...flags);
  const [data, other] = [btoa("GIF89a one"), btoa("GIF89a two")];
  const url = (base64) => `data:image/gif;base64,${base64}`;
  const sent = () => JSON.stringify(requests.at(-1).messages);
  const asking = (part) => [{ role: "user", content: [{ type: "text", text: "What is it?" }, part] }];
  const showing = (address) => asking({ type: "image_url", image_url: { url: address } });

  await server.post(TURNS, { text: "What is it?", files: [{ name: "a.gif", data }] });
  assert.ok(sent().includes(url(data)));
  const messages = asking({ type: "image", source: { type: "data", value: other, mimeType: "image/gif" } });
  await all((await server.post("/v1/agui", { threadId: "t", runId: "r", messages })).frames);
  assert.ok(sent().includes(url(other)));

  for (const each of [data, other]) await server.post("/v1/chat/completions", { messages: showing(url(each)) });
  const more = [{ role: "assistant", content: "A shoe." }, { role: "user", content: "Its colour?" }];
  await server.post("/v1/chat/completions", { messages: [...showing(url(data)), ...more] });
  assert.ok(sent().includes(url(data)) && !sent().includes(url(other)));

  const refused = await server.post("/v1/chat/completions", { messages: showing("https://shop.example/a.gif") });
  assert.equal(refused.status, 400);
  assert.match(refused.body.error.message, /fetches no other URL/);
});
