"""The application's own code around the model: checks, the fallback, briefs and planning tools."""

import asyncio
import contextvars
import json
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from support import PATIENCE_S, echo, make_agent, result_of

import tine


@dataclass
class Sum:
    total: int


def no_guesses(turn: tine.TurnView) -> None:
    assert turn.draft
    if "maybe" in turn.draft.text:
        raise tine.Error("Do not guess.")


def test_a_rejected_answer_goes_back_with_the_reason(tmp_path: Path) -> None:
    script = tine.Script(["maybe 4", lambda request: f"4, as told: {request.last.content}"])
    result = make_agent(model=script, check_answer=no_guesses, data_dir=tmp_path).run("Go.")
    assert (result.status, result.text) == ("answered", "4, as told: Do not guess.")
    assert result.trace and tine.replay(result.trace).divergence is None


def test_the_fallback_answers_for_a_model_that_is_rejected_or_fails() -> None:
    async def fallback(turn: tine.TurnView) -> tine.Answer:
        return tine.Answer(f"No word on {turn.request}", status="partial", items=[{"id": 1}])

    for script in (tine.Script(["maybe", "maybe"]), tine.Script([])):
        turn = make_agent(model=script, check_answer=no_guesses, fallback=fallback).start("it")
        assert "notice" in [event.kind for event in turn]
        result = turn.wait()
        assert (result.status, result.text, result.items) == (
            "partial",
            "No word on it",
            [{"id": 1}],
        )


@pytest.mark.parametrize(
    ("check", "code", "message"),
    [
        (no_guesses, "rejected", "Do not guess"),
        (lambda turn: 1 / 0, "rejected", "ZeroDivisionError"),
        (lambda turn: False, "rejected", "must return text, an Answer or None, not bool"),
    ],
)
def test_with_no_fallback_a_rejection_fails_the_turn(check: Any, code: str, message: str) -> None:
    agent = make_agent(
        model=tine.Script(["maybe"]), check_answer=check, tells_first=False, fallback=lambda _: None
    )
    with pytest.raises(tine.TurnError, match=message) as caught:
        agent.run("Go.")
    assert caught.value.code == code


def test_a_check_reads_and_replaces_a_typed_answer() -> None:
    def doubled(turn: tine.TurnView) -> tine.Answer:
        assert turn.draft
        return tine.Answer("Doubled.", output=Sum(2 * turn.draft.output.total))

    result = make_agent(model=lambda _: '{"total": 2}', output=Sum, check_answer=doubled).run("Go.")
    assert (result.text, result.output) == ("Doubled.", Sum(4))


def test_a_result_check_accepts_replaces_and_fails_executors() -> None:
    def check(executor: tine.ExecutorView) -> tine.Finding | None:
        if executor.status == "not_found" or executor.result.total == 1:
            return None
        if executor.result.total == 2:
            return tine.Finding(Sum(20), data={"was": executor.demand["task"]})
        raise ValueError("too large")

    def executor(request: tine.ModelRequest) -> tine.Call:
        if request.demand["task"] == "0":
            return tine.call("report_not_found", note="none")
        return tine.call("report_result", total=int(request.demand["task"]))

    script = tine.Script([tine.dispatch(*"0123"), "Done."], [executor])
    agent = make_agent(model=script, result=Sum, check_result=check, check_answer=lambda _: None)
    result = agent.run("Go.")
    none, kept, replaced, failed = result.forks
    assert (result.status, none.status, kept.result) == ("partial", "not_found", Sum(1))
    assert (replaced.result, replaced.data) == (Sum(20), {"was": "2"})
    assert failed.error and (failed.error.code, str(failed.error)) == (
        "rejected",
        "ValueError: too large",
    )


def test_a_slow_check_holds_up_no_other_turn_and_can_be_cancelled() -> None:
    began, release = threading.Event(), threading.Event()

    def check(turn: tine.TurnView) -> None:
        if turn.request == "slow":
            began.set()
            release.wait(PATIENCE_S)

    agent = make_agent(model=echo, check_answer=check)
    slow = agent.start("slow")
    assert began.wait(PATIENCE_S)
    assert agent.run("quick").text == "quick" and not slow.done
    slow.cancel()
    with pytest.raises(tine.TurnError, match="cancel"):
        slow.wait()
    release.set()


def test_a_turn_can_be_cancelled_or_resumed_while_its_output_is_validated(tmp_path: Path) -> None:
    began, release = threading.Semaphore(0), threading.Event()

    @dataclass
    class Slow:
        total: int

        def __post_init__(self) -> None:
            began.release()
            release.wait(PATIENCE_S)

    def make() -> tine.Agent:
        return make_agent(model=tine.Script(['{"total": 1}']), output=Slow, data_dir=tmp_path)

    agent = make()
    cancelled, left = agent.start("Go."), agent.start("Go.", session="s")
    assert began.acquire(timeout=PATIENCE_S) and began.acquire(timeout=PATIENCE_S)
    cancelled.cancel()
    with pytest.raises(tine.TurnError, match="cancel"):
        cancelled.wait()
    closing = threading.Thread(target=agent.close, kwargs={"leave_turns": True})
    closing.start()
    with pytest.raises(tine.TurnError):
        left.wait()
    release.set()
    closing.join()
    resumed = make().resume("s")
    assert resumed and resumed.wait().output.total == 1


def test_a_turn_is_resumed_by_an_agent_that_has_since_gained_a_validator(tmp_path: Path) -> None:
    @dataclass
    class Checked(Sum):
        def __post_init__(self) -> None:
            assert self.total > 0

    began = threading.Event()

    def stuck(request: tine.ModelRequest) -> str:
        began.set()
        request.cancelled.wait(PATIENCE_S)
        return ""

    first = make_agent(model=stuck, demand=Sum, data_dir=tmp_path)
    first.start("Go.", session="s")
    assert began.wait(PATIENCE_S)
    first.close(leave_turns=True)
    resumed = make_agent(model=echo, demand=Checked, data_dir=tmp_path).resume("s")
    assert resumed and resumed.wait().text == "Go."


def test_checks_sections_and_searches_have_the_callers_loop_and_variables() -> None:
    tenant = contextvars.ContextVar[str]("tenant")
    seen: list[object] = []

    async def note(*given: object) -> None:
        seen.append((asyncio.get_running_loop(), tenant.get()))

    async def search(query: str, limit: int) -> list[tine.Passage]:
        await note()
        return [tine.Passage(1, "wiki", "Ducks fly.")]

    agent = make_agent(
        model=tine.Script([tine.call("search_documents", query="ducks"), "They fly [1]."]),
        sections=[tine.Section("s", note)],
        documents=tine.Documents(search),
        check_answer=note,
    )

    async def ask() -> None:
        tenant.set("acme")
        await agent.arun("What is known of ducks?")
        assert seen == [(asyncio.get_running_loop(), "acme")] * 4

    asyncio.run(ask())


def test_a_brief_and_the_turns_facts_reach_the_model() -> None:
    script = tine.Script(
        [tine.dispatch("a"), lambda request: request.messages[0].content],
        [lambda request: request.demand["hint"]],
    )
    result = make_agent(
        model=script,
        brief=lambda demand: {"hint": demand["task"] * 2},
        turn_context=lambda turn: {"plan": {"of": turn.user}},
    ).run("Go.", user="ann")
    assert (result.forks[0].result, result.text) == ("aa", '<plan>{"of":"ann"}</plan>\nGo.')


@pytest.mark.parametrize("is_async", [False, True])
def test_a_planning_tool_keeps_state_and_picks_merge_steps(is_async: bool) -> None:
    def plan(budget: int, tasks: list[str], context: tine.Context) -> str:
        context.state["budget"] = budget
        if budget < 0:
            raise ValueError("negative")
        return "kept"

    async def plan_later(budget: int, tasks: list[str], context: tine.Context) -> str:
        await asyncio.sleep(0)
        return plan(budget, tasks, context)

    @tine.tool(read_only=True)
    def budget(context: tine.Context) -> object:
        return context.state.pop("budget")

    script = tine.Script(
        main=[
            [tine.dispatch("a"), tine.call("plan", budget=5, tasks=["rank"])],
            echo,
            tine.call("plan", budget=-1, tasks=[]),
            tine.call("budget"),
            echo,
        ],
        executor=[tine.call("budget"), echo],
    )
    ran: list[object] = []
    agent = make_agent(
        model=script,
        tools=[tine.Tool(plan_later if is_async else plan, name="plan", plans=True), budget],
        merge_steps=[
            tine.MergeStep(lambda turn: ran.append(turn.state), name="ranks", tasks=["rank"]),
            tine.MergeStep(ran.append, name="other", tasks=["compare"]),
        ],
    )
    assert agent.run("Go.", session="s").forks[0].result == "5"
    assert ran == [{"budget": 5}]
    assert agent.run("Again.", session="s").text == "5"


def test_a_tool_that_ends_the_turn_gives_the_draft() -> None:
    @tine.tool(ends_turn=True)
    def show(text: str, ids: list[int]) -> None:
        """Shows items."""

    def cards(turn: tine.TurnView) -> tine.Answer:
        assert turn.draft
        found = turn.history[turn.turn_start + 2].result
        return tine.Answer(turn.draft.text, items=[found[at] for at in turn.draft.arguments["ids"]])

    def second(request: tine.ModelRequest) -> tine.Call:
        return tine.call("show", text=request.last.content, ids=[0])

    result = make_agent(
        model=tine.Script([tine.call("find"), second]),
        tools=[show, tine.Tool(lambda: [{"id": 7, "margin": 3}], name="find")],
        hidden_members=["margin"],
        check_answer=cards,
    ).run("Go.")
    assert (json.loads(result.text), result.items) == ([{"id": 7}], [{"id": 7, "margin": 3}])


def test_a_tool_reads_the_history_and_leaves_notes_in_the_trace(tmp_path: Path) -> None:
    def look(context: tine.Context) -> object:
        context.notes["took"] = "the scenic route"
        return [message.content for message in context.history]

    assert result_of(look, data_dir=tmp_path) == ["Go."]
    assert any("scenic" in file.read_text() for file in tmp_path.rglob("*.jsonl"))
