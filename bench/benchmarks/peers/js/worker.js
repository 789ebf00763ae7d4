// Runs a JavaScript peer's turns for the driver: one batch for each line of standard input.

import { createInterface } from "node:readline";

/**
 * @typedef {{name: string, description: string, parameters: any}} ToolDefinition
 * @typedef {{baseUrl: string, system: string, tools: ToolDefinition[], searchResult: object}} StandardTurn
 * @typedef {(words: string) => Promise<string>} Ask Runs one turn, from the user's words to the answer.
 * @typedef {{task: string}} Demand
 */

export const DISPATCH = "parallel_dispatch";
export const MODEL = "mock";

/** @param {Demand} demand */
export function demandText(demand) {
  return `<demand>${JSON.stringify(demand)}</demand>`;
}

/**
 * @param {string} baseUrl
 * @returns {Promise<StandardTurn>}
 */
async function fetchStandardTurn(baseUrl) {
  const response = await fetch(`${baseUrl}/standard-turn`);
  if (!response.ok) throw new Error(`/standard-turn answered ${response.status}`);
  const texts = /** @type {any} */ (await response.json());
  return { baseUrl, system: texts.system, tools: texts.tools, searchResult: texts.search_result };
}

/**
 * @param {Ask} ask
 * @param {{forks: number, turns: number, concurrency: number}} batch
 */
async function runBatch(ask, { forks, turns, concurrency }) {
  let remaining = turns;
  async function takeTurns() {
    while (remaining-- > 0) {
      if (!(await ask(`Fork ${forks} ways.`))) throw new Error("a turn ended with no answer");
    }
  }
  const wall = performance.now();
  const cpu = process.cpuUsage();
  await Promise.all(Array.from({ length: concurrency }, takeTurns));
  const { user, system } = process.cpuUsage(cpu);
  return { wall_s: (performance.now() - wall) / 1e3, cpu_s: (user + system) / 1e6 };
}

/** @param {(turn: StandardTurn) => Ask} build */
export async function serve(build) {
  /** @type {Record<string, Ask>} */
  const agents = {};
  try {
    for await (const line of createInterface({ input: process.stdin })) {
      const batch = JSON.parse(line);
      agents[batch.base_url] ??= build(await fetchStandardTurn(batch.base_url));
      console.log(JSON.stringify(await runBatch(agents[batch.base_url], batch)));
    }
  } catch (error) {
    // The driver shows the last line as the cause.
    console.error(error, `\n${error}`);
    process.exit(1);
  }
  process.exit(0);
}
