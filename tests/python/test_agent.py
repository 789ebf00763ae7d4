import json
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from support import (
    PATIENCE_S,
    ROOT,
    calling,
    echo,
    forking,
    make_agent,
    next_line,
    process,
    tine_program,
)

import tine


def shout(task: str) -> str:
    return task.upper()


def test_a_turn_forks_and_merges() -> None:
    def count(turn: tine.TurnView) -> int:
        return len(turn.forks)

    async def double(turn: tine.TurnView) -> object:
        return turn.steps["count"] * 2

    def broken(turn: tine.TurnView) -> None:
        raise OSError(turn.request)

    result = forking(shout, ["a", "b"], merge_steps=[count, double, broken]).run("Go.")
    assert (result.status, result.usage.model_calls, result.trace) == ("answered", 6, None)
    assert result.forks[1] == tine.Fork(1, {"task": "b"}, "found", "B", None)
    shown = json.loads(result.text)
    assert (shown["count"], shown["double"]) == (2, 4)
    assert shown["broken"]["error"]["message"] == "OSError: Go."


def test_events_come_in_order_and_can_be_read_again() -> None:
    turn = forking(shout, ["a"]).start("Go.")
    events = [event for event in turn if event.text != "parallel_dispatch"]
    assert [event.kind for event in events] == [
        "fork_started",
        "tool_called",
        "fork_finished",
        "text",
    ]
    assert [event.fork.status for event in events if event.fork] == ["running", "found"]
    assert (events[1].agent, events[1].arguments) == ("1/1/0", {"task": "a"})
    assert turn.done and events[-1].text == turn.wait().text == list(turn)[-1].text


def test_a_model_of_ones_own_sees_the_prefix_streams_and_counts() -> None:
    async def model(request: tine.ModelRequest) -> tine.Reply:
        assert request.system == "Help."
        assert [tool["name"] for tool in request.tools] == ["parallel_dispatch", "shout"]
        request.stream("Hel")
        request.stream("lo")
        return tine.Reply("Hello", usage=tine.Usage(input_tokens=7, output_tokens=2))

    turn = make_agent(model=model, tools=[shout]).start("Hi.")
    assert [event.text for event in turn] == ["Hel", "lo"]
    assert turn.wait().usage == tine.Usage(7, 2, model_calls=1)


@pytest.mark.parametrize(
    ("model", "code", "message"),
    [
        (tine.Script([]), "provider", "the script has no reply 1 under `main`"),
        (lambda request: 1 / 0, "provider", "ZeroDivisionError"),
        (lambda request: None, "bad_reply", "must return text, calls or a Reply, not NoneType"),
    ],
)
def test_a_failed_turn_raises_with_its_result(model: object, code: str, message: str) -> None:
    agent = make_agent(model=model)
    with pytest.raises(tine.TurnError, match=message) as raised:
        agent.run("Go.")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.result.status) == (code, "failed")
    with pytest.raises(tine.TurnError, match=message):
        list(agent.start("Go."))


def test_a_failed_executor_makes_the_answer_partial() -> None:
    def executor(request: tine.ModelRequest) -> str:
        if request.demand["task"] == "bad":
            raise tine.Error("no credit left", "no_credit")
        return "fine"

    script = tine.Script([tine.dispatch("good", "bad"), "Half."], [executor])
    result = make_agent(model=script).run("Go.")
    assert result.status == "partial"
    assert [fork.error and fork.error.code for fork in result.forks] == [None, "no_credit"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None}, "needs a model"),
        ({"model": "nobody"}, "nobody"),
        ({"model": "openai"}, "needs a key: pass api_key, or set OPENAI_API_KEY"),
        ({"model": "llama.cpp", "limits": {"turn_cost": 1}}, "needs a Model with prices"),
        ({"prompt": " "}, "no prompt"),
        ({"limits": {"forks": 2}}, "no setting limits.forks; the nearest is limits.fork_"),
        ({"limits": {"depth": "2"}}, "limits.depth must be a whole number"),
        ({"limits": {"fork_width": 0}}, "limits.fork_width must be between"),
        ({"fork_mode": "new"}, "fork_mode must be one of fresh, inherit"),
        ({"tools": [shout, shout]}, "shout is already taken"),
        ({"tools": [tine.tool(shout, concurrency=-1)]}, "shout.limits.concurrency"),
        ({"merge_steps": [lambda turn: 1]}, "<lambda>"),
        ({"demand": int}, "a dataclass or a TypedDict"),
        ({"tool_threads": 0}, "tool_threads"),
    ],
)
def test_a_bad_setting_is_named(
    options: dict[str, Any], message: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    for variable in ("TINE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(tine.UsageError, match=message):
        make_agent(**dict[str, Any](model=echo) | options)


def test_a_bad_request_and_a_busy_session_raise_at_once() -> None:
    def hold(context: tine.Context) -> None:
        context.cancelled.wait()

    agent = calling(hold)
    with pytest.raises(tine.UsageError, match="the request is empty"):
        agent.run("")
    agent.start("First.", session="s")
    with pytest.raises(tine.Error) as raised:
        agent.run("Second.", session="s")
    assert raised.value.code == "session_busy"


def test_demands_must_fit_their_type() -> None:
    @dataclass
    class Demand:
        page: int

    script = tine.Script([tine.dispatch("x"), tine.dispatch({"page": 3}), "Done."], ["Read."])
    result = make_agent(model=script, demand=Demand).run("Go.")
    assert [fork.demand for fork in result.forks] == [{"page": 3}]


def test_executors_may_inherit_the_history() -> None:
    script = tine.Script([tine.dispatch("a"), "Done."], [lambda r: r.messages[0].content])
    result = make_agent(model=script, fork_mode="inherit").run("The question.")
    assert result.forks[0].result == "The question."


def test_a_session_lasts_across_agents_until_it_ends(tmp_path: Path) -> None:
    script = tine.Script([tine.call("ask_user", question="Where?"), echo])
    options: dict[str, Any] = {"model": script, "may_ask_user": True, "data_dir": tmp_path}
    first = make_agent(**options).run("Weather?", session="s", user="ann")
    assert (first.status, first.text) == ("needs_input", "Where?")

    agent = make_agent(**options)
    assert "Oslo" in agent.run("Oslo", session="s", user="ann").text
    assert (len(agent.sessions()), agent.sessions("bob")) == (1, [])
    agent.end_session("s")
    assert agent.run("Weather?", session="s", user="ann").text == "Where?"


def test_long_term_memory_is_recalled_and_forgotten() -> None:
    agent = make_agent(model=lambda request: request.messages[0].content, memory="Diets.")
    key = agent.remember("ann", "dislike:food:peanuts", "Allergic to peanuts")
    assert "Allergic to peanuts" in agent.run("A snack?", user="ann").text
    assert agent.forget("ann", "peanuts") == [key]
    assert agent.memory("ann")["preferences"] == []
    agent.forget_user("ann")
    assert agent.sessions("ann") == []


def test_a_trace_replays_and_a_damaged_one_is_refused(tmp_path: Path) -> None:
    result = forking(shout, ["a", "b"], data_dir=tmp_path).run("Go.")
    assert result.trace
    replay = tine.replay(result.trace)
    assert (replay.divergence, replay.unfinished_turns) == (None, 0)
    assert [(turn.text, turn.forks) for turn in replay.turns] == [(result.text, result.forks)]

    result.trace.write_text(result.trace.read_text().replace("Go.", "No."))
    with pytest.raises(tine.Error, match="line"):
        tine.replay(result.trace)
    with pytest.raises(tine.UsageError, match="cannot read"):
        tine.replay(tmp_path / "\udcff")


def test_threads_share_an_agent() -> None:
    everyone = threading.Barrier(8, timeout=PATIENCE_S)

    def whose(context: tine.Context) -> str:
        everyone.wait()
        return context.user

    agent = calling(whose, threads=2)
    users = [f"user{i}" for i in range(64)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda user: agent.run("Go.", user=user).text, users)
    assert list(answers) == users


@pytest.fixture
def mock_url() -> Iterator[str]:
    with process(tine_program(), "mock", "--port", "0") as mock:
        yield next_line(mock)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_providers_model_is_called_over_http(provider: str, mock_url: str) -> None:
    queries = []

    def search(query: str) -> None:
        queries.append(query)

    model = tine.Model(
        provider,
        "mock",
        base_url=mock_url,
        api_key="none",
        request={"extra": {"temperature": 0}},
        prices={"input": 1, "output": 2},
    )
    result = make_agent(model=model, tools=[search]).run("Fork 3 ways.")
    assert (len(queries), result.usage.model_calls) == (3, 8)
    assert result.usage.input_tokens > 0 and result.usage.cost


def test_the_shop_compares_prices_follows_up_and_learns() -> None:
    catalogs = [ROOT / "examples/catalog" / name for name in ("amazon.csv", "walmart.csv")]
    agent = make_agent(tine.shop.application(catalogs))
    words = "Compare prices for the Aurel AH-500 headphones and the Aurel AH-900"
    result = agent.run(words, session="s", user="ann")
    assert [(item["id"], item["price"]) for item in result.items] == [
        ("walmart:1", 169),
        ("amazon:1", 179.99),
    ]
    assert [fork.status for fork in result.forks] == ["found", "not_found"]

    agent.run("I have always hated plastic", session="s", user="ann")
    agent.end_session("s")
    assert agent.wait_for_curator(PATIENCE_S)
    assert agent.memory("ann")["preferences"][0]["key"] == "dislike:material:plastic"


def test_the_shop_names_a_missing_catalogue(tmp_path: Path) -> None:
    with pytest.raises(tine.UsageError, match="no catalogue"):
        tine.shop.application(data_dir=tmp_path)
    with pytest.raises(tine.UsageError, match=r"absent\.csv"):
        make_agent(tine.shop.application(tmp_path / "absent.csv"))
