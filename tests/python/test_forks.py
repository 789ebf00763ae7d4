"""Forks whose demands come from the program or from a tool."""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from support import make_agent

import tine


@dataclass
class Quote:
    price: int


async def quoting(request: tine.ModelRequest) -> str | tine.Call:
    if not request.demand:
        return request.last.content
    if request.demand["task"] == "stall":
        await asyncio.Event().wait()
    return tine.call("report_result", price=request.demand["task"])


def quoter(**options: Any) -> tine.Agent:
    return make_agent(**{"model": quoting, "result": Quote, **options})


def counted(forks: list[tine.Fork]) -> list[int]:
    return [fork.result.price for fork in forks if not fork.lost]


def test_results_stream_and_no_model_plans_or_sums_up(tmp_path: Path) -> None:
    turn = quoter(data_dir=tmp_path).fork(["3", {"task": "4"}])
    streamed = [event.fork for event in turn if event.kind == "fork_finished" and event.fork]
    result = turn.wait()
    assert sorted(counted(streamed)) == counted(result.forks) == [3, 4]
    assert result.usage.model_calls == 2
    assert result.trace
    assert tine.replay(result.trace).divergence is None


def test_with_a_request_the_main_agent_answers_from_the_results() -> None:
    result = quoter().fork(["3"], "Which is cheapest?").wait()
    assert json.loads(result.text)["forks"][0]["result"] == {"price": 3}


def test_a_judge_gets_the_typed_result_and_the_losers_are_cancelled() -> None:
    def is_cheap(quote: Quote) -> bool:
        return quote.price < 5

    agent = quoter(judges=[is_cheap])
    result = agent.fork(["stall", "9", "3"], join=tine.Join(first=1, good=is_cheap)).wait()
    assert (result.status, counted(result.forks)) == ("answered", [3])
    assert result.forks[0].status == "cancelled"
    with pytest.raises(tine.UsageError, match="no judge of this agent"):
        agent.fork(["1"], join=tine.Join(good=lambda quote: True))


def test_the_agents_own_join_may_score_with_an_async_function() -> None:
    async def distance(quote: Quote) -> float:
        return abs(quote.price - 5)

    result = quoter(join=tine.Join(best="lowest", by=distance)).fork(["1", "6", "9"]).wait()
    assert counted(result.forks) == [6]
    assert [fork.score for fork in result.forks] == [4, 1, 4]


def test_an_invalid_result_goes_once_to_the_main_model() -> None:
    def small(request: tine.ModelRequest) -> str | tine.Call:
        return tine.call("report_result", price=100) if request.demand["task"] == "1" else "Dunno."

    result = quoter(executor_model=small, escalate=True).fork(["1", "2"]).wait()
    assert counted(result.forks) == [100, 2]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tool_forks_inside_its_turn(is_async: bool) -> None:
    def plain(context: tine.Context) -> int:
        """Adds."""
        return sum(counted(context.fork(["2", "5"])))

    async def awaiting(context: tine.Context) -> int:
        """Adds."""
        return sum(counted(await context.afork(["2", "stall", "5"], join=tine.Join(first=2))))

    async def model(request: tine.ModelRequest) -> str | tine.Call:
        assert "parallel_dispatch" not in [tool["name"] for tool in request.tools]
        is_first = not request.demand and request.last.role == "user"
        return tine.call("add") if is_first else await quoting(request)

    add = tine.tool(awaiting if is_async else plain, name="add", read_only=True, forks=True)
    result = quoter(model=model, tools=[add], may_dispatch=False, tool_threads=1).run("Add.")
    assert result.text == "7"
    assert result.usage.model_calls >= 4
