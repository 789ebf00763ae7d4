"""Runs a Python peer's turns for the driver: one batch for each line of standard input."""

import asyncio
import json
import sys
import time
import urllib.request
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypedDict

import uvloop

DISPATCH = "parallel_dispatch"
MODEL = "mock"


class ToolDefinition(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class StandardTurn:
    base_url: str
    system: str
    tools: list[ToolDefinition]
    search_result: dict[str, Any]


Ask = Callable[[str], Awaitable[str]]
"""Runs one turn, from the user's words to the answer."""

Build = Callable[[StandardTurn], Awaitable[Ask]]


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def demand_text(demand: object) -> str:
    return f"<demand>{compact(demand)}</demand>"


def fetch_standard_turn(base_url: str) -> StandardTurn:
    with urllib.request.urlopen(f"{base_url}/standard-turn") as response:
        texts = json.load(response)
    return StandardTurn(base_url, texts["system"], texts["tools"], texts["search_result"])


async def run_batch(ask: Ask, forks: int, turns: int, concurrency: int) -> dict[str, float]:
    remaining = iter(range(turns))

    async def take_turns() -> None:
        for _ in remaining:
            if not await ask(f"Fork {forks} ways."):
                raise RuntimeError("a turn ended with no answer")

    wall, cpu = time.perf_counter(), time.process_time()
    await asyncio.gather(*(take_turns() for _ in range(concurrency)))
    return {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}


async def run_batches(build: Build) -> None:
    agents: dict[str, Ask] = {}
    while line := await asyncio.to_thread(sys.stdin.readline):
        batch = json.loads(line)
        base_url = batch.pop("base_url")
        if base_url not in agents:
            agents[base_url] = await build(fetch_standard_turn(base_url))
        print(json.dumps(await run_batch(agents[base_url], **batch)), flush=True)


def serve(build: Build) -> None:
    uvloop.run(run_batches(build))
