"""A job's row as one run of a pydantic-ai agent."""

import openai
from pydantic_ai import Agent, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from openai_transport import unthrottled_client
from worker import MODEL, Ask, StandardTurn, demand_text, serve


async def build(turn: StandardTurn) -> Ask:
    async def search(query: str) -> object:
        return turn.search_result

    client = openai.AsyncOpenAI(
        base_url=turn.base_url, api_key="none", http_client=unthrottled_client()
    )
    agent = Agent(
        OpenAIChatModel(MODEL, provider=OpenAIProvider(openai_client=client)),
        instructions=turn.system,
        tools=[
            Tool.from_schema(search, each["name"], each["description"], each["parameters"])
            for each in turn.tools
        ],
    )

    async def ask(words: str) -> str:
        return str((await agent.run(demand_text({"task": words}))).output)

    return ask


if __name__ == "__main__":
    serve(build)
