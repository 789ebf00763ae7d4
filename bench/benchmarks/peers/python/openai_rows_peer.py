"""A job's row with asyncio and OpenAI's SDK alone: no ledger, validation or trace.

With --stream it reads each reply as a stream, as Tine does.
"""

import json
import sys
from typing import Any

import openai

from openai_transport import unthrottled_client
from worker import MODEL, Ask, StandardTurn, compact, demand_text, serve

Message = dict[str, Any]


async def build(turn: StandardTurn) -> Ask:
    chat = openai.AsyncOpenAI(
        base_url=turn.base_url, api_key="none", http_client=unthrottled_client()
    ).chat.completions
    tools = [{"type": "function", "function": definition} for definition in turn.tools]

    async def whole(messages: list[Message]) -> Message:
        completion = await chat.create(model=MODEL, messages=messages, tools=tools)
        return dict(completion.choices[0].message.to_dict())

    async def streamed(messages: list[Message]) -> Message:
        text = ""
        calls: dict[int, Message] = {}
        stream = await chat.create(model=MODEL, messages=messages, tools=tools, stream=True)
        async for chunk in stream:
            for choice in chunk.choices:
                text += choice.delta.content or ""
                for piece in choice.delta.tool_calls or ():
                    if piece.index in calls:
                        calls[piece.index]["function"]["arguments"] += piece.function.arguments
                    else:
                        calls[piece.index] = piece.to_dict()
        return {"role": "assistant", "content": text, "tool_calls": list(calls.values())}

    reply_to = streamed if "--stream" in sys.argv else whole

    async def ask(words: str) -> str:
        messages: list[Message] = [
            {"role": "system", "content": turn.system},
            {"role": "user", "content": demand_text({"task": words})},
        ]
        while (reply := await reply_to(messages)).get("tool_calls"):
            messages.append(reply)
            for call in reply["tool_calls"]:
                json.loads(call["function"]["arguments"])
                result = compact(turn.search_result)
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        return str(reply["content"])

    return ask


if __name__ == "__main__":
    serve(build)
