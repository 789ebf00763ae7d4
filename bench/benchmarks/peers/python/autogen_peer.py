"""The standard turn on AutoGen's actor runtime: a main agent sends each executor a message."""

import asyncio
import json
from dataclasses import dataclass

from autogen_core import (
    AgentId,
    FunctionCall,
    MessageContext,
    RoutedAgent,
    SingleThreadedAgentRuntime,
    message_handler,
)
from autogen_core.models import (
    AssistantMessage,
    CreateResult,
    FunctionExecutionResult,
    FunctionExecutionResultMessage,
    LLMMessage,
    SystemMessage,
    UserMessage,
)
from autogen_core.tools import FunctionTool
from autogen_ext.models.openai import OpenAIChatCompletionClient

from openai_transport import unthrottled_client
from worker import DISPATCH, MODEL, Ask, StandardTurn, compact, demand_text, serve


@dataclass
class Text:
    content: str


class ToolLoopAgent(RoutedAgent):
    """Calls the model and its tools until it answers. `parallel_dispatch` asks other agents."""

    def __init__(
        self, turn: StandardTurn, client: OpenAIChatCompletionClient, search: FunctionTool
    ) -> None:
        super().__init__("Answers one request.")
        self._system = SystemMessage(content=turn.system)
        self._tools = turn.tools
        self._client = client
        self._search = search

    @message_handler
    async def answer(self, message: Text, ctx: MessageContext) -> Text:
        history = [self._system, UserMessage(content=message.content, source="user")]
        while not isinstance(reply := (await self._call_model(history)).content, str):
            results = await asyncio.gather(*(self._run_tool(call, ctx) for call in reply))
            history.append(AssistantMessage(content=reply, source=self.id.type))
            history.append(FunctionExecutionResultMessage(content=results))
        return Text(reply)

    async def _call_model(self, history: list[LLMMessage]) -> CreateResult:
        stream = self._client.create_stream(history, tools=self._tools, include_usage=True)
        return [piece async for piece in stream][-1]

    async def _run_tool(self, call: FunctionCall, ctx: MessageContext) -> FunctionExecutionResult:
        arguments = json.loads(call.arguments)
        if call.name == DISPATCH:
            content = compact(await self._dispatch(arguments["demands"]))
        else:
            content = await self._search.run_json(arguments, ctx.cancellation_token)
        return FunctionExecutionResult(
            call_id=call.id, name=call.name, content=content, is_error=False
        )

    async def _dispatch(self, demands: list[object]) -> list[str]:
        # The runtime never frees an agent, so turns share the executors, which keep no state.
        findings = await asyncio.gather(
            *(
                self.send_message(Text(demand_text(demand)), AgentId("executor", str(index)))
                for index, demand in enumerate(demands)
            )
        )
        return [finding.content for finding in findings]


async def build(turn: StandardTurn) -> Ask:
    async def search(query: str) -> str:
        return compact(turn.search_result)

    search_tool = FunctionTool(search, description="Searches.")
    client = OpenAIChatCompletionClient(
        model=MODEL,
        base_url=turn.base_url,
        api_key="none",
        max_retries=0,
        http_client=unthrottled_client(),
        model_info={
            "family": "unknown",
            "function_calling": True,
            "json_output": False,
            "structured_output": False,
            "vision": False,
        },
    )
    runtime = SingleThreadedAgentRuntime()
    for role in ("main", "executor"):
        await ToolLoopAgent.register(
            runtime, role, lambda: ToolLoopAgent(turn, client, search_tool)
        )
    runtime.start()

    async def ask(words: str) -> str:
        answer: Text = await runtime.send_message(Text(words), AgentId("main", "default"))
        return answer.content

    return ask


if __name__ == "__main__":
    serve(build)
