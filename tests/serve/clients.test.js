import assert from "node:assert/strict";
import { test } from "node:test";

import { HttpAgent } from "@ag-ui/client";
import OpenAI from "openai";

import { COMPARISON, SHOPS, TOKENS, home, model, payer, signal } from "./support.js";

const openai = ({ url }, apiKey = "none") => new OpenAI({ baseURL: `${url}/v1`, apiKey });
const user = (content) => ({ role: "user", content });

test("OpenAI's client lists the model and holds a conversation, streamed or not", async (t) => {
  const client = openai(await home(t).serve(...SHOPS, "--tokens", "tokens.yaml"), TOKENS.ann);
  assert.deepEqual((await client.models.list()).data.map(({ id }) => id), ["tine"]);
  const messages = [{ role: "system", content: "Be brief." }, user([{ type: "text", text: COMPARISON }])];
  const first = await client.chat.completions.create({ model: "tine", messages });
  assert.match(first.choices[0].message.content, /\$169\.00 at walmart.*\n2\. Aurel AH-500 .*179\.99 USD \(amazon\)/s);
  messages.push(first.choices[0].message);
  for (const [words, id] of [["The second one", "amazon:1"], ["The first one", "walmart:1"]]) {
    messages.push(user(words));
    const stream = client.chat.completions.stream({ model: "tine", messages, stream_options: { include_usage: true } });
    const next = await stream.finalChatCompletion();
    assert.equal(next.tine.session, first.tine.session);
    assert.equal(next.tine.items[0].id, id);
    assert.equal(next.usage.total_tokens, 0);
    messages.push(next.choices[0].message);
  }
});

test("a chat that the server has not seen, or that was regenerated, keeps its context", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, () => "Noted.");
  const server = await folder.serve(...flags);
  const messages = [user("I am <b>Ann</b>."), { role: "assistant", content: "Hello." }, user("Who am I?")];
  const ask = () => openai(server).chat.completions.create({ model: "any", messages });
  const [first, again] = [await ask(), await ask()];
  assert.notEqual(first.tine.session, again.tine.session);
  assert.deepEqual(requests[1].messages.slice(1).map(({ content }) => content), ["I am &lt;b>Ann&lt;/b>.", "Hello.", "Who am I?"]);
  assert.equal(folder.run("replay", again.tine.session).stdout, "Noted.\n");
});

test("OpenAI's client sees failures as errors, and hanging up stops the turn", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, ({ content }, say) =>
    content === "Fail." ? new Error("no") : (say("One"), signal()),
  );
  const { completions } = openai(await folder.serve(...flags)).chat;
  await assert.rejects(completions.create({ messages: [user("Fail.")] }), { status: 502, code: "provider" });
  await assert.rejects(completions.stream({ messages: [user("Fail.")] }).done(), { code: "provider" });
  assert.equal(requests.length, 2);
  await assert.rejects(completions.create({ messages: [user([{ type: "image_url" }])] }), { status: 400 });
  for await (const chunk of await completions.create({ messages: [user("Go on.")], stream: true })) {
    if (chunk.choices[0].delta.content === "One") break;
  }
  await requests[2].closed;
});

test("AG-UI's client gets steps, text and state, and goes on in its thread", async (t) => {
  const { url } = await home(t).serve(...SHOPS);
  const agent = new HttpAgent({ url: `${url}/v1/agui`, threadId: "1" });
  const types = [];
  const say = (content) => {
    agent.addMessage({ id: content, ...user(content) });
    return agent.runAgent({}, { onEvent: ({ event }) => void types.push(event.type) });
  };
  const { newMessages } = await say(COMPARISON);
  assert.match(newMessages[0].content, /Not found: Aurel AH-900/);
  assert.equal(types.filter((type) => type === "STEP_FINISHED").length, 2);
  assert.equal(types.at(-1), "RUN_FINISHED");
  await say("The second one");
  assert.deepEqual(agent.state.items.map(({ id }) => id), ["amazon:1"]);
  const { session } = agent.state;
  agent.setMessages([]);
  await say("Find the Korvo K2 keyboard");
  assert.notEqual(agent.state.session, session);
});

test("AG-UI's client is told of a failure", async (t) => {
  const folder = home(t);
  const { flags } = await model(t, folder, () => new Error("no"));
  const agent = new HttpAgent({ url: `${(await folder.serve(...flags)).url}/v1/agui` });
  agent.addMessage({ id: "1", ...user("Go.") });
  const codes = [];
  await agent.runAgent({}, { onRunErrorEvent: ({ event }) => void codes.push(event.code) }).catch(() => {});
  assert.deepEqual(codes, ["provider"]);
});

test("AG-UI's client gets interrupts, and resumes with its answers", async (t) => {
  const folder = home(t);
  const { flags, paid } = await payer(t, folder);
  const agent = new HttpAgent({ url: `${(await folder.serve(...flags)).url}/v1/agui` });
  agent.addMessage({ id: "1", ...user("rent gas") });
  await agent.runAgent();
  const [rent, gas] = agent.pendingInterrupts;
  assert.deepEqual(rent.metadata, { tool: "pay", arguments: { what: "rent" } });
  const resume = [
    { interruptId: rent.id, status: "resolved", payload: { approved: true, editedArgs: { what: "half" } } },
    { interruptId: gas.id, status: "cancelled" },
  ];
  const { newMessages } = await agent.runAgent({ resume });
  assert.match(newMessages[0].content, /did not approve/);
  assert.deepEqual([paid(), agent.pendingInterrupts], [["half"], []]);
  const { session } = agent.state;
  agent.addMessage({ id: "2", ...user("toys") });
  await agent.runAgent();
  assert.deepEqual([agent.state.session, agent.pendingInterrupts.length], [session, 1]);
});
