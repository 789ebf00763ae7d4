// Two servers on one database. It runs under scripts/with-postgres.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";

import { COMPARISON, SHOPS, all, home, model, signal } from "./support.js";
import { demandFor, never, weatherAgent } from "./weather.js";

const TURNS = "/v1/sessions/s/turns";
const KEY = { headers: { "Idempotency-Key": "k" } };

/** A signal takes a moment to stop each thread. */
async function pause({ child }) {
  child.kill("SIGSTOP");
  const tasks = `/proc/${child.pid}/task`;
  const isStopped = (task) => /^State:\s+T/m.test(readFileSync(`${tasks}/${task}/status`, "utf8"));
  while (!readdirSync(tasks).every(isStopped)) await nextTurn();
}

/** The first has a turn under way, whose model answers once it is released. */
async function replicas(t) {
  const folder = home(t);
  const [asked, release] = [signal(), signal()];
  const { flags, requests } = await model(t, folder, async () => (asked.fire(), await release, `Reply ${requests.length}`));
  const serve = (...more) => folder.serve(...flags, ...more);
  const [first, second] = [await serve(), await serve()];
  const { frames } = await first.post(TURNS, { text: "Hi", stream: true }, KEY);
  await asked;
  const turns = () => JSON.parse(folder.run("trace", "list", "--json").stdout).turns;
  return { first, second, frames, release, requests, turns, serve };
}

test("a repeat at another replica waits for the same turn, and the session then goes on there", async (t) => {
  const { second, frames, release, requests } = await replicas(t);
  const repeat = await second.post(TURNS, { text: "Hi", stream: true }, KEY);
  assert.equal((await second.post(TURNS, { text: "Other" })).status, 409);
  assert.equal((await second.get("/v1/sessions/s")).body.running_turn, (await frames.next()).value.data.turn);
  release.fire();
  assert.deepEqual((await all(repeat.frames)).at(-1).data, (await all(frames)).at(-1).data);
  assert.equal((await second.post(TURNS, { text: "More" })).body.text, "Reply 2");
  assert.equal(requests[1].messages.length, 4);
});

test("copies of a request at two replicas run once", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, () => "Yes");
  const servers = [await folder.serve(...flags), await folder.serve(...flags)];
  for (let round = 0; round < 10; ++round) {
    const ask = (server) =>
      server.post("/v1/chat/completions", { messages: [{ role: "user", content: "Hi" }] }, { headers: { "Idempotency-Key": `k${round}` } });
    const [one, other] = await Promise.all(servers.map(ask));
    assert.deepEqual(one.body.tine, other.body.tine);
    assert.equal(one.body.tine.text, "Yes");
  }
  assert.equal(requests.length, 10);
});

test("a cancel at another replica stops the turn", async (t) => {
  const { second, frames, requests } = await replicas(t);
  assert.equal((await second.post("/v1/sessions/s/cancel")).body.cancelled, true);
  assert.equal((await all(frames)).at(-1).data.error.code, "cancelled");
  await requests[0].closed;
});

test("when a replica dies, another finishes its turn", async (t) => {
  const { first, second, release, turns } = await replicas(t);
  first.child.kill("SIGKILL");
  await first.ended;
  release.fire();
  assert.equal((await second.post(TURNS, { text: "Hi" }, KEY)).body.text, "Reply 2");
  assert.deepEqual(turns().map((turn) => turn.status), ["answered"]);
});

test("a paused replica cannot answer a turn that another has finished", async (t) => {
  const { first, second, frames, release, turns } = await replicas(t);
  await pause(first);
  release.fire();
  assert.equal((await second.post(TURNS, { text: "Hi" }, KEY)).body.text, "Reply 2");
  first.child.kill("SIGCONT");
  assert.equal((await all(frames)).at(-1).data.error.code, "restarting");
  assert.equal((await first.post(TURNS, { text: "Hi" }, KEY)).body.text, "Reply 2");
  assert.deepEqual(turns().map((turn) => turn.status), ["answered"]);
});

test("a replica with another model leaves a turn to one that can resume it", async (t) => {
  const { first, second, release, serve } = await replicas(t);
  await pause(second);
  const upgraded = await serve("--model", "newer");
  first.child.kill("SIGKILL");
  while (!upgraded.log.includes("cannot be resumed")) await once(upgraded.child.stderr, "data");
  second.child.kill("SIGCONT");
  release.fire();
  assert.equal((await upgraded.post(TURNS, { text: "Hi" }, KEY)).body.text, "Reply 2");
});

test("a user who is forgotten at one replica is forgotten at the other", async (t) => {
  const { first, second, frames, release } = await replicas(t);
  release.fire();
  await all(frames);
  await second.request("DELETE", "/v1/user");
  for (const server of [second, first]) assert.equal((await server.post(TURNS, { text: "New" }, KEY)).body.text, "Reply 2");
});

test("after tine migrate, a repeat, a session and its trace are as they were", async (t) => {
  const folder = home(t);
  const local = await folder.serve(...SHOPS, "--store", "");
  const { body } = await local.post(TURNS, { text: COMPARISON }, KEY);
  local.child.kill("SIGTERM");
  await local.ended;
  const replayed = folder.run("replay", "s", "--store", "").stdout;
  assert.equal(JSON.parse(folder.run("migrate", "--json").stdout).served_turns, 1);
  assert.equal(folder.run("replay", "s").stdout, replayed);
  const shared = await folder.serve(...SHOPS);
  assert.deepEqual((await shared.post(TURNS, { text: COMPARISON }, KEY)).body, body);
  assert.deepEqual((await shared.post(TURNS, { text: "the second one" })).body.items[0].id, body.items[1].id);
});

test("a worker gives the same answer, and one with another catalogue is refused", async (t) => {
  const folder = home(t);
  const server = await folder.serve(...SHOPS, "--workers-at", "127.0.0.1:0");
  if (server.lines.length < 2) await once(server.output, "line");
  const address = server.lines[1].split(" ").at(-1);
  const alone = await server.post(TURNS, { text: COMPARISON });
  const refused = folder.run("worker", "--join", address, ...SHOPS.slice(2));
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /the runtime has catalogue \w+ in USD, and the worker catalogue/);
  await folder.start("worker", "--join", address, ...SHOPS);
  assert.match((await server.get("/metrics")).body, /^tine_workers 1$/m);
  assert.deepEqual((await server.post("/v1/sessions/t/turns", { text: COMPARISON })).body.items, alone.body.items);
});

test("the viewer lists the store's runs and jobs, and knows from the lease what is running", async (t) => {
  const folder = home(t);
  const arrived = signal();
  const agent = await weatherAgent(t, folder, ({ place }) => (place === "Lima" ? (arrived.fire(), never()) : undefined));
  await agent.start("map", folder.write("towns.csv", `task\n${demandFor("Bern")}`), "--name", "towns", "--out", "towns.jsonl");
  const server = await folder.serve(...agent.flags);
  await server.post("/v1/sessions/mine/turns", { text: "Weather: Rome" });
  agent.start("ask", "Weather: Lima", "--session", "others", "--user", "bob");
  await arrived;
  const viewer = new URL((await folder.start("trace", "view")).url).origin;
  const get = async (url) => (await fetch(url)).json();
  const listed = async (url) => (await get(`${url}/v1/runs`)).runs.filter(({ kind }) => kind !== "curator");
  const briefly = (runs) => runs.map(({ text, status }) => `${text}, ${status}`);
  assert.deepEqual(briefly(await listed(viewer)), ["Weather: Lima, running", "Weather: Rome, answered", "towns, done"]);
  assert.deepEqual(briefly(await listed(server.url)), ["Weather: Rome, answered", "towns, done"]);
  assert.equal((await get(`${viewer}/v1/runs/others`)).turns[0].agents[1].status, "running");
  assert.equal((await server.get("/v1/runs/others")).status, 404);
  const [shard] = (await get(`${server.url}/v1/runs?in=${(await listed(server.url))[1].id}`)).runs;
  assert.equal((await server.get(`/v1/runs/${shard.id}`)).body.turns[0].is_shard, true);
});
