"""A research agent behind FastAPI. With a key in OPENAI_API_KEY: uvicorn research:app"""

import os
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

import tine


class Report(BaseModel):
    summary: str
    sources: list[str] = Field(min_length=1)


@tine.tool(read_only=True)
def search(word: str) -> dict[str, str]:
    """Returns the leases that hold a word, by name."""
    texts = {file.name: file.read_text() for file in Path(__file__).parent.glob("leases/*/*.md")}
    return {name: text for name, text in texts.items() if word.lower() in text.lower()}


@tine.tool(needs_approval=True, callers="main_agent")
def publish(summary: str) -> None:
    """Shares the findings with the team."""
    Path("published.txt").write_text(summary)


app = FastAPI()
agent = tine.Agent(
    "Dispatch a search for each part of the question, and then a second round for what the "
    "first left open. Publish the findings, and give the report. An executor searches and tells.",
    model=tine.Model("openai", "gpt-5", base_url=os.getenv("MODEL_URL", "")),
    executor_model=tine.Model("openai", "gpt-5-mini", base_url=os.getenv("MODEL_URL", "")),
    tools=[search, publish], output=Report, limits={"fork_rounds": 2},
    defer_approvals=True, detailed_events=True, data_dir="research-data",
)  # fmt: skip


async def stream(turn: tine.Turn[Report]) -> AsyncIterator[str]:
    async for event in turn:
        yield f"data: {event.to_json()}\n\n"
    yield f"event: result\ndata: {(await turn).to_json()}\n\n"


@app.post("/research")
async def research(question: str) -> StreamingResponse:
    return StreamingResponse(stream(agent.start(question)), media_type="text/event-stream")


@app.post("/research/{session}/approve")
async def approve(session: str, call: str) -> StreamingResponse:
    return StreamingResponse(stream(agent.approve(session, call)), media_type="text/event-stream")
