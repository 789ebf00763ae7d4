import asyncio
import contextvars
import datetime
import functools
import json
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from support import PATIENCE_S, calling, forking, make_agent, result_of

import tine


@dataclass
class Page:
    path: Path
    day: datetime.date
    tags: set[str]


def test_results_become_json() -> None:
    def page() -> Page:
        return Page(Path("a/b"), datetime.date(2020, 1, 2), {"y", "x\ud800"})

    assert result_of(page) == {"path": "a/b", "day": "2020-01-02", "tags": ["x?", "y"]}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "type object has no JSON form"),
        (float("nan"), "not JSON compliant"),
        (json.loads("[" * 100 + "]" * 100), "nests deeper"),
    ],
)
def test_a_result_that_is_no_json_fails_its_call(value: object, cause: str) -> None:
    def odd() -> object:
        return value

    message = result_of(odd)["error"]["message"]
    assert message.startswith("odd gave an unusable result") and cause in message


def made_async(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    async def wrapper(**arguments: object) -> object:
        return function(**arguments)

    return wrapper


@pytest.mark.parametrize("wrap", [lambda function: function, made_async])
def test_an_exception_costs_only_its_call(wrap: Any, caplog: pytest.LogCaptureFixture) -> None:
    def work(task: str) -> str:
        if task == "raise":
            raise KeyError("lost")
        if task == "exit":
            sys.exit(3)
        if task == "refuse":
            raise tine.Error("not today", "refused")
        return "done"

    result = forking(wrap(work), ["raise", "exit", "refuse", "work"]).run("Go.")
    assert [json.loads(fork.result) for fork in result.forks[:3]] == [
        {"error": {"code": "tool_failed", "message": "KeyError: 'lost'"}},
        {"error": {"code": "tool_failed", "message": "SystemExit: 3"}},
        {"error": {"code": "refused", "message": "not today"}},
    ]
    assert result.forks[3].result == "done"
    assert 'raise KeyError("lost")' in caplog.text


def test_a_plain_wrapper_of_an_async_function_is_awaited() -> None:
    def wrapped() -> object:
        return asyncio.sleep(0, "awaited")

    assert result_of(wrapped) == "awaited"


def test_the_context_is_filled_in_and_its_credentials_stay_secret(tmp_path: Path) -> None:
    seen: list[tine.Context] = []

    @tine.tool(timeout_s=500)
    def work(task: str, context: tine.Context) -> str:
        seen.append(context)
        assert 0 < context.seconds_left <= 200
        return f"used {context.credentials['token']}"

    agent = forking(work, ["a"], data_dir=tmp_path, limits={"executor_timeout_s": 200})
    result = agent.run("Go.", user="ann", session="s", credentials={"token": "swordfish-1"})
    assert list(work.parameters["properties"]) == ["task"]
    assert result.forks[0].result == "used [redacted]"
    [context] = seen
    assert (context.user, context.session, context.request) == ("ann", "s", "Go.")
    assert (context.demand, context.credentials) == ({"task": "a"}, {"token": "swordfish-1"})
    assert context.idempotency_key.startswith("s/1/1/0/")
    assert result.trace and "swordfish" not in result.trace.read_text() + repr(context)


def test_tools_see_the_callers_context_variables() -> None:
    tenant = contextvars.ContextVar[str]("tenant")
    tenant.set("acme")

    def whose() -> str:
        return tenant.get()

    assert result_of(whose) == result_of(made_async(whose)) == "acme"


def test_plain_tools_run_side_by_side_while_the_caller_waits() -> None:
    everyone = threading.Barrier(12, timeout=PATIENCE_S)

    def meet(task: str) -> int:
        return everyone.wait()

    result = forking(meet, [str(i) for i in range(12)]).run("Go.")
    assert sorted(int(fork.result) for fork in result.forks) == list(range(12))


def test_a_tools_concurrency_holds() -> None:
    pair = threading.Barrier(2, timeout=PATIENCE_S)
    inside: set[str] = set()

    @tine.tool(concurrency=2)
    def meet(task: str) -> int:
        inside.add(task)
        pair.wait()
        count = len(inside)
        pair.wait()
        inside.remove(task)
        return count

    assert [fork.result for fork in forking(meet, list("abcdef")).run("Go.").forks] == ["2"] * 6


def test_a_call_past_its_time_limit_fails_and_is_told() -> None:
    @tine.tool(timeout_s=0.02)
    def stuck(context: tine.Context) -> None:
        context.cancelled.wait()  # Otherwise its thread outlives the test, which fails it.

    assert result_of(stuck)["error"]["code"] == "timed_out"


def test_only_its_callers_may_call_a_tool() -> None:
    @tine.tool(callers="executors")
    def read() -> None: ...

    assert result_of(read)["error"]["code"] == "refused"


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("verdict", [True, False, "yes", RuntimeError()])
def test_a_tool_that_needs_approval_runs_only_on_true(verdict: Any, is_async: bool) -> None:
    asked, paid = [], []

    @tine.tool(needs_approval=True)
    def pay(amount: int) -> None:
        paid.append(amount)

    def approve(name: str, arguments: dict[str, Any], context: tine.Context) -> Any:
        asked.append((name, arguments, context.user))
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    async def approve_later(name: str, arguments: dict[str, Any], context: tine.Context) -> Any:
        return approve(name, arguments, context)

    calling(pay, {"amount": 5}, approve=approve_later if is_async else approve).run("Go.", user="u")
    assert asked == [("pay", {"amount": 5}, "u")]
    assert paid == ([5] if verdict is True else [])


def test_a_tool_may_run_another_turn() -> None:
    inner = make_agent(model=tine.Script(["inner answer"]))

    def ask() -> str:
        return inner.run("Go.").text

    assert result_of(ask) == "inner answer"


def test_wrapping_a_tool_keeps_its_need_for_approval() -> None:
    @tine.tool(needs_approval=True)
    def danger(token: str = "") -> str:
        return "ran"

    @functools.wraps(danger)
    def logged(**keywords: Any) -> str:
        return danger(**keywords)

    for wrapped in (functools.partial(danger, token="t"), tine.tool(danger, name="x"), logged):
        assert result_of(wrapped)["error"]["code"] == "refused"


def test_the_result_type_need_not_be_importable() -> None:
    def table(rows: "int") -> Any:
        return rows

    table.__annotations__["return"] = "pandas.DataFrame"
    assert result_of(table, {"rows": 2}) == 2
