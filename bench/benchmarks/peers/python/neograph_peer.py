"""The standard turn in NeoGraph: concurrent runs of graphs of its built-in C++ nodes.

`Send` gives each branch a copy of the parent's state, which holds all N demands, so its cost grows
with the square of N. Gathering runs is the library's other way to fan out, and the cheaper one.
"""

import asyncio
import json
import uuid
from typing import Any
from urllib.parse import urlsplit

import neograph_engine as ng
from neograph_engine.llm import SchemaProvider

from worker import MODEL, Ask, StandardTurn, ToolDefinition, compact, demand_text, serve

EXECUTOR = {
    "schema_version": ng.TOPOLOGY_SCHEMA_VERSION,
    "name": "executor",
    "channels": {"messages": {"reducer": "append"}},
    "nodes": {"model": {"type": "llm_call"}, "tools": {"type": "tool_dispatch"}},
    "edges": [{"from": ng.START_NODE, "to": "model"}, {"from": "tools", "to": "model"}],
    "conditional_edges": [
        {
            "from": "model",
            "condition": "has_tool_calls",
            "routes": {"true": "tools", "false": ng.END_NODE},
        }
    ],
}

MAIN_AGENT = {
    "schema_version": ng.TOPOLOGY_SCHEMA_VERSION,
    "name": "main",
    "channels": {"messages": {"reducer": "append"}},
    "nodes": {"model": {"type": "llm_call"}},
    "edges": [{"from": ng.START_NODE, "to": "model"}, {"from": "model", "to": ng.END_NODE}],
}

Messages = list[dict[str, Any]]


class FixedResultTool(ng.Tool):
    def __init__(self, definition: ToolDefinition, result: object) -> None:
        self._name = definition["name"]
        self._definition = ng.ChatTool(**definition)
        self._result = result

    def get_name(self) -> str:
        return self._name

    def get_definition(self) -> ng.ChatTool:
        return self._definition

    def execute(self, arguments: dict[str, Any]) -> str:
        return compact(self._result)


def chat_provider(base_url: str) -> SchemaProvider:
    url = urlsplit(base_url)
    path = f"{url.path}/chat/completions"
    descriptor = {
        "descriptor_version": 1,
        "revision": 1,
        "id": "mock",
        "family": "openai.chat",
        "connection": {
            "base_url": f"{url.scheme}://{url.netloc}",
            "paths": {"buffered": path, "streaming": path},
        },
    }
    options = ng.ProviderRuntimeOptions(default_timeout_ms=600_000)
    limits = options.limits
    limits.max_operations = 4096
    options.limits = limits
    return SchemaProvider(ng.load_provider_descriptor(json.dumps(descriptor)), options)


def unthrottled_tools() -> ng.ToolExecutionController:
    """By default a tool runs one call at a time, and only 128 may wait."""
    policy = ng.ToolExecutionPolicy()
    policy.concurrency = ng.ToolConcurrency.Reentrant
    policies = ng.ToolExecutionPolicyRegistry()
    policies.set_default(policy)
    return ng.ToolExecutionController(policies)


async def run(engine: ng.GraphEngine, messages: Messages) -> Messages:
    config = ng.RunConfig(
        thread_id=uuid.uuid4().hex, input={"messages": messages}, stream_mode=ng.StreamMode.TOKENS
    )
    # Only a run with a listener asks the model to stream.
    result = await engine.run_stream_async(config, lambda event: None)
    history: Messages = result.output["channels"]["messages"]["value"]
    return history


async def build(turn: StandardTurn) -> Ask:
    context = ng.NodeContext(
        provider=chat_provider(turn.base_url),
        model=MODEL,
        instructions=turn.system,
        tools=[FixedResultTool(tool, turn.search_result) for tool in turn.tools],
    )
    main_agent = ng.GraphEngine.compile(MAIN_AGENT, context)
    executor = ng.GraphEngine.compile(EXECUTOR, context)
    executor.set_tool_execution_controller(unthrottled_tools())

    async def execute(demand: object) -> str:
        history = await run(executor, [{"role": "user", "content": demand_text(demand)}])
        return str(history[-1]["content"])

    async def ask(words: str) -> str:
        history = await run(main_agent, [{"role": "user", "content": words}])
        call = history[-1]["tool_calls"][0]
        findings = await asyncio.gather(*map(execute, json.loads(call["arguments"])["demands"]))
        result = {"role": "tool", "tool_call_id": call["id"], "content": compact(findings)}
        return str((await run(main_agent, [*history, result]))[-1]["content"])

    return ask


if __name__ == "__main__":
    serve(build)
