// The standard turn in LangGraph.js: `Send` fans out to a model-and-tools subgraph.

import { setMaxListeners } from "node:events";
import { HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Annotation, START, Send, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { keepFetchConnectionsOpen } from "./keep_alive.js";
import { MODEL, demandText, serve } from "./worker.js";

/**
 * @typedef {import("@langchain/core/messages").AIMessageChunk} AIMessageChunk
 * @typedef {import("@langchain/core/messages").BaseMessage} BaseMessage
 * @typedef {typeof HistoryState.State} History
 */

// MessagesAnnotation merges messages by id, and the mock gives all its replies the same one.
const HistoryState = Annotation.Root({
  messages: Annotation({
    reducer: (/** @type {BaseMessage[]} */ all, /** @type {BaseMessage[]} */ more) => all.concat(more),
    default: () => [],
  }),
});

const TurnState = Annotation.Root({
  ...HistoryState.spec,
  findings: Annotation({
    reducer: (/** @type {string[]} */ all, /** @type {string[]} */ more) => all.concat(more),
    default: () => [],
  }),
});

/** @param {History} state */
function dispatchCall({ messages }) {
  const call = /** @type {AIMessageChunk} */ (messages.at(-1)).tool_calls?.[0];
  if (!call?.id) throw new Error("the model did not fork");
  return { id: call.id, demands: /** @type {import("./worker.js").Demand[]} */ (call.args.demands) };
}

keepFetchConnectionsOpen();
setMaxListeners(0); // The forks share an abort signal, and each warning about that costs CPU.

await serve((turn) => {
  const tools = turn.tools.map(({ name, description, parameters }) =>
    tool(async () => JSON.stringify(turn.searchResult), { name, description, schema: parameters }),
  );
  const model = new ChatOpenAI({
    model: MODEL,
    apiKey: "none",
    maxRetries: 0,
    configuration: { baseURL: turn.baseUrl },
  }).bindTools(tools);
  const system = new SystemMessage(turn.system);

  /**
   * `invoke` with `streaming: true` would also download a tokenizer and count the prompt's tokens.
   * @param {History} state
   */
  async function callModel({ messages }) {
    /** @type {AIMessageChunk | undefined} */
    let reply;
    for await (const chunk of await model.stream([system, ...messages])) {
      reply = reply?.concat(chunk) ?? chunk;
    }
    if (!reply) throw new Error("the model sent nothing");
    return { messages: [reply] };
  }

  const executor = new StateGraph(HistoryState)
    .addNode("model", callModel)
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile();

  /** @param {History} state */
  const fork = (state) =>
    dispatchCall(state).demands.map(
      (demand) => new Send("execute", { messages: [new HumanMessage(demandText(demand))] }),
    );

  /** @param {History} state */
  async function execute(state) {
    const { messages } = await executor.invoke(state);
    return { findings: [messages[messages.length - 1].text] };
  }

  /** @param {typeof TurnState.State} state */
  async function merge(state) {
    const result = new ToolMessage(JSON.stringify(state.findings), dispatchCall(state).id);
    const { messages } = await callModel({ messages: [...state.messages, result] });
    return { messages: [result, ...messages] };
  }

  const graph = new StateGraph(TurnState)
    .addNode("plan", callModel)
    .addNode("execute", execute)
    .addNode("merge", merge)
    .addEdge(START, "plan")
    .addConditionalEdges("plan", fork, ["execute"])
    .addEdge("execute", "merge")
    .compile();

  return async (words) => {
    const { messages } = await graph.invoke({ messages: [new HumanMessage(words)] });
    return messages[messages.length - 1].text;
  };
});
