"""A research agent behind FastAPI. With a key in OPENAI_API_KEY: uvicorn research:app"""

import os
from collections.abc import Callable, Iterator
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
    files = Path(__file__).parent.glob("leases/*/*.md")
    return {each.name: text for each in files if word.lower() in (text := each.read_text()).lower()}


@tine.tool(needs_approval=True, callers="main_agent")
def publish(summary: str) -> None:
    """Shares the findings with the team."""
    Path("published.txt").write_text(summary)


app, EVENTS = FastAPI(), "text/event-stream"
agent = tine.Agent(
    "Dispatch searches, then a second round for what is still open. Publish, and then report.",
    model=tine.Model("openai", "gpt-5", base_url=os.getenv("MODEL_URL", "")),
    executor_model=tine.Model("openai", "gpt-5-mini", base_url=os.getenv("MODEL_URL", "")),
    tools=[search, publish], output=Report, limits={"fork_rounds": 2},
    defer_approvals=True, detailed_events=True, data_dir="research-data",
)  # fmt: skip


def stream(begin: Callable[[], tine.Turn[Report]]) -> Iterator[str]:
    try:  # A turn that is found, unlike one's own, goes on if its reader leaves.
        turn = agent.find_turn((own := begin()).id) or own
        yield from (f"data: {event.to_json()}\n\n" for event in turn)
        yield f"event: result\ndata: {turn.wait().to_json()}\n\n"
    except tine.Error as error:
        yield f"event: error\ndata: {error.code}: {error}\n\n"


@app.post("/research")
def research(question: str) -> StreamingResponse:
    return StreamingResponse(stream(lambda: agent.submit(question)), media_type=EVENTS)


@app.post("/research/{session}/approve")
def approve(session: str, call: str) -> StreamingResponse:
    return StreamingResponse(stream(lambda: agent.approve(session, call)), media_type=EVENTS)
