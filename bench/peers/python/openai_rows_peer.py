"""A job's row with asyncio and OpenAI's SDK alone: no ledger, validation or trace."""

import json
from typing import Any

import openai

from openai_transport import unthrottled_client
from worker import MODEL, Ask, StandardTurn, compact, demand_text, serve


async def build(turn: StandardTurn) -> Ask:
    client = openai.AsyncOpenAI(
        base_url=turn.base_url, api_key="none", http_client=unthrottled_client()
    )
    tools = [{"type": "function", "function": definition} for definition in turn.tools]

    async def ask(words: str) -> str:
        messages: list[dict[str, Any]] = [
            {"role": "system", "content": turn.system},
            {"role": "user", "content": demand_text({"task": words})},
        ]
        while True:
            completion = await client.chat.completions.create(
                model=MODEL, messages=messages, tools=tools
            )
            reply = completion.choices[0].message
            if not reply.tool_calls:
                return str(reply.content)
            messages.append(reply.to_dict())
            for call in reply.tool_calls:
                json.loads(call.function.arguments)
                result = compact(turn.search_result)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

    return ask


if __name__ == "__main__":
    serve(build)
