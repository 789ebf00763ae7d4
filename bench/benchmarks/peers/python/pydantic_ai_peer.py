"""The standard turn in pydantic-ai: the dispatch tool delegates each demand to a run of its own.

With `--rows` it runs a job's row instead, which is one executor and does not stream.
"""

import asyncio
import sys
from collections.abc import AsyncIterable

import openai
from pydantic_ai import Agent, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from openai_transport import unthrottled_client
from worker import DISPATCH, MODEL, Ask, StandardTurn, demand_text, serve


async def discard_events(context: object, events: AsyncIterable[object]) -> None:
    """Only a run with a handler asks the model to stream."""
    async for _ in events:
        pass


async def build(turn: StandardTurn) -> Ask:
    async def search(query: str) -> object:
        return turn.search_result

    async def dispatch(demands: list[object]) -> list[str]:
        return await asyncio.gather(*(ask(demand_text(demand)) for demand in demands))

    client = openai.AsyncOpenAI(
        base_url=turn.base_url, api_key="none", max_retries=0, http_client=unthrottled_client()
    )
    agent = Agent(
        OpenAIChatModel(MODEL, provider=OpenAIProvider(openai_client=client)),
        # Without a name, each run would look through its caller's frame for one.
        name="agent",
        instructions=turn.system,
        tools=[
            Tool.from_schema(
                dispatch if each["name"] == DISPATCH else search,
                each["name"],
                each["description"],
                each["parameters"],
                strict=False,
            )
            for each in turn.tools
        ],
    )

    async def ask(words: str) -> str:
        return str((await agent.run(words, event_stream_handler=discard_events)).output)

    async def run_row(words: str) -> str:
        return str((await agent.run(demand_text({"task": words}))).output)

    return run_row if "--rows" in sys.argv else ask


if __name__ == "__main__":
    serve(build)
