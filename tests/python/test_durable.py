import asyncio
import contextlib
import sqlite3
import threading
from pathlib import Path

import pytest
from support import PATIENCE_S, echo, forking, make_agent

import tine


def payer(folder: Path, paid: list[str], **options: object) -> tine.Agent:
    @tine.tool(needs_approval=True)
    def pay(task: str) -> None:
        """Pays."""
        paid.append(task)

    return forking(pay, ["rent", "gas"], data_dir=folder, defer_approvals=True, **options)


def test_another_agent_approves_edits_and_denies(tmp_path: Path) -> None:
    paid: list[str] = []
    waiting = payer(tmp_path, paid).run("Go.", key="k")
    rent, gas = waiting.pending
    assert (waiting.status, rent.arguments) == ("needs_approval", {"task": "rent"})
    later = payer(tmp_path, paid)
    assert later.open_turns()[0]["status"] == "needs_approval"
    with pytest.raises(tine.UsageError, match="do not suit pay"):
        later.approve(waiting.session, rent.id, arguments={})
    assert later.deny(waiting.session, gas.id, reason="Too dear.").wait().pending == [rent]

    async def approve() -> tine.Result:
        with pytest.raises(tine.UsageError, match="no call other"):
            await later.approve(waiting.session, "other")
        return await later.approve(waiting.session, rent.id, arguments={"task": "half"})

    result = asyncio.run(approve())
    assert "Too dear." in result.text
    assert later.run("Go.", key="k").text == result.text
    assert paid == ["half"]


def test_an_approver_leaves_a_call_for_later_with_none(tmp_path: Path) -> None:
    paid: list[str] = []
    agent = payer(tmp_path, paid, approve=lambda _, call, __: call["task"] == "gas" or None)
    waiting = agent.run("Go.")
    assert (len(waiting.pending), paid) == (1, ["gas"])
    assert agent.cancel(waiting.session)
    assert agent.open_turns() == []


def test_closing_leaves_a_turn_for_its_key(tmp_path: Path) -> None:
    asked = threading.Event()

    def stuck(request: tine.ModelRequest) -> str:
        asked.set()
        request.cancelled.wait()
        return ""

    first = make_agent(model=stuck, data_dir=tmp_path)
    turn = first.submit("Go.", key="k", user="ann")
    assert asked.wait(PATIENCE_S)
    onlooker = make_agent(model=echo, data_dir=tmp_path)
    assert onlooker.find_turn(turn.id)
    onlooker.close()
    first.close(leave_turns=True)
    with pytest.raises(tine.TurnError) as left:
        turn.wait()
    assert left.value.result.may_go_on

    second = make_agent(model=echo, data_dir=tmp_path)
    assert second.run("Go.", key="k", user="ann").text == "Go."
    found = second.find_turn(key="k", user="ann")
    assert found
    assert [event.text for event in found] == ["Go."]
    with pytest.raises(tine.UsageError, match="another request"):
        second.submit("Stop.", key="k", user="ann").wait()


def test_a_locked_database_does_not_block_the_event_loop(tmp_path: Path) -> None:
    agent = make_agent(model=echo, data_dir=tmp_path)

    async def run() -> str:
        with contextlib.closing(sqlite3.connect(tmp_path / "tine.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            task = asyncio.create_task(agent.arun("Go.", session="s"))
            await asyncio.sleep(0)
            assert not task.done()
        return (await task).text

    assert asyncio.run(run()) == "Go."
