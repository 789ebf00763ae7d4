import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from support import make_agent

import tine


@dataclass
class Square:
    value: int


@dataclass
class Number:
    n: int


def squarer(asked: list[int], **options: Any) -> tine.Agent:
    @tine.tool(read_only=True)
    def square(n: int) -> int:
        """Squares a number."""
        asked.append(n)
        return n * n

    def model(request: tine.ModelRequest) -> tine.Call:
        if not request.demand:
            lines = [line for line in request.last.content.splitlines() if line.startswith("{")]
            total = sum(json.loads(line)["result"]["value"] for line in lines)
            return tine.call("give_answer", value=total)
        if request.last.role == "user":
            return tine.call("square", n=request.demand["n"])
        return tine.call("report_result", value=request.last.content)

    return make_agent(model=model, tools=[square], result=Square, **options)


def numbers(count: int) -> Iterator[Number]:
    return (Number(n) for n in range(count))


def test_each_row_of_an_iterator_comes_back_typed() -> None:
    job = squarer([]).map(numbers(1200), key="n")
    rows = list(job)
    assert {row.key: row.result for row in rows} == {str(n): Square(n * n) for n in range(1200)}
    assert (len(rows), rows[0].usage.model_calls, job.wait().status) == (1200, 2, "done")


def test_leaving_the_loop_stops_it_and_the_same_call_resumes(tmp_path: Path) -> None:
    asked: list[int] = []
    agent, out = squarer(asked), tmp_path / "out.jsonl"
    for row in agent.map(numbers(600), out=out, concurrency=2):
        assert tine.replay(row.trace).divergence is None
        break
    assert len(list(agent.map(numbers(600), out=out))) == 600
    assert sorted(asked) == list(range(600))
    assert len({json.loads(line)["key"] for line in out.read_text().splitlines()}) == 600


def test_a_file_is_reduced_to_one_typed_answer_on_an_event_loop(tmp_path: Path) -> None:
    (tmp_path / "in.csv").write_text("n;note\r\n3;a\r\n4;b\r\n", encoding="utf-16")
    agent = squarer([], output=Square)

    async def main() -> tuple[list[int], tine.JobReport]:
        job = agent.map(tmp_path / "in.csv", reduce="Add them.")
        return sorted([row.result.value async for row in job]), await job

    values, report = asyncio.run(main())
    assert (values, report.output) == ([9, 16], Square(25))


def test_bad_rows_and_an_iterator_that_raises_run_nothing() -> None:
    def breaking() -> Iterator[Number]:
        yield Number(1)
        raise KeyError("mine")

    asked: list[int] = []
    agent = squarer(asked, demand=Number)
    with pytest.raises(KeyError, match="mine"):
        agent.map(breaking()).wait()
    with pytest.raises(tine.UsageError, match=r"row 2: .*row 3: the key 1 is also that of row 1"):
        agent.map([{"n": 1}, {"n": "many"}, {"n": 1}], key="n").wait()
    with pytest.raises(tine.UsageError, match="concurrency"):
        agent.map([{"n": 1}], concurency=2).wait()  # type: ignore[call-arg]
    assert asked == []
