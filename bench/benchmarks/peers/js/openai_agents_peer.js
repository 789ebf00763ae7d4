// The standard turn in the OpenAI Agents SDK: the dispatch tool runs the agent once for each demand.

import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { keepFetchConnectionsOpen } from "./keep_alive.js";
import { DISPATCH, MODEL, demandText, serve } from "./worker.js";

keepFetchConnectionsOpen();
setTracingDisabled(true);

await serve((turn) => {
  const provider = { baseURL: turn.baseUrl, apiKey: "none", useResponses: false };
  const runner = new Runner({ modelProvider: new OpenAIProvider(provider), tracingDisabled: true });

  /** @param {any} input */
  const dispatch = (input) => Promise.all(input.demands.map(demandText).map(ask));
  const search = async () => turn.searchResult;
  const tools = turn.tools.map((definition) =>
    tool({
      ...definition,
      strict: false,
      errorFunction: null, // An executor's failure must fail the turn.
      execute: definition.name === DISPATCH ? dispatch : search,
    }),
  );
  const agent = new Agent({ name: "agent", model: MODEL, instructions: turn.system, tools });

  /** @type {import("./worker.js").Ask} */
  async function ask(words) {
    const result = await runner.run(agent, words, { stream: true });
    await result.completed;
    return result.finalOutput ?? "";
  }

  return ask;
});
