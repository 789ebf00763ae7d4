"""The runtime's settings, which Python and the command line read with one validator."""

import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from support import PATIENCE_S, ROOT, echo, forking, make_agent, next_line, process, tine_program

import tine


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("limits.fork_widht", 4),
        ("limits.depth", "many"),
        ("limits.depth", 0),
        ("memory.curate", "perhaps"),
        ("memory.entries", -1),
        ("context.shares.tools", 90),
        ("context.evict_order", "oldest"),
        ("cluster.lease", 1),
    ],
)
def test_python_and_the_command_line_refuse_a_setting_in_the_same_words(
    name: str, value: object, tmp_path: Path
) -> None:
    with pytest.raises(tine.UsageError) as caught:
        make_agent(model=echo, settings={name: value})
    command = ["session", "list", "--data", str(tmp_path), "--set", f"{name}={value}"]
    with process(tine_program(), *command) as child:
        assert str(caught.value) in child.communicate(timeout=PATIENCE_S)[1]


def test_a_shorthand_goes_over_its_setting_and_leaves_the_others() -> None:
    def work(task: str) -> None: ...

    settings = {"limits": {"demands": 1, "request_bytes": 4}}
    agent = forking(work, ["a", "b"], settings=settings, limits={"demands": 2})
    assert len(agent.run("Go.").forks) == 2
    with pytest.raises(tine.UsageError, match="request_bytes"):
        agent.run("Go on.")


def test_a_secret_in_the_wrong_place_is_not_quoted() -> None:
    wrong: Any = ["swordfish"]
    with pytest.raises(tine.UsageError, match="api_key must be a string$"):
        tine.Model("openai", api_key=wrong)
    with pytest.raises(tine.UsageError, match="credentials must be a map$"):
        make_agent(model=echo).run("Go.", credentials=wrong[0])


@pytest.fixture(scope="module")
def store() -> Iterator[str]:
    waits = "import os, sys; print(os.environ['TINE_TEST_POSTGRES'], flush=True); sys.stdin.read()"
    command = [str(ROOT / "scripts/with-postgres"), sys.executable, "-c", waits]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, text=True, stdin=pipe, stdout=pipe) as server:
        yield f"postgresql:///postgres?user=tine&host={next_line(server)}"


def test_an_agent_takes_over_a_turn_that_another_left_in_postgresql(store: str) -> None:
    began = threading.Event()
    taken: queue.SimpleQueue[tuple[str, bool]] = queue.SimpleQueue()

    def stuck(task: str, context: tine.Context) -> None:
        began.set()
        context.cancelled.wait(PATIENCE_S)

    def quick(task: str, context: tine.Context) -> object:
        return [task, context.credentials]

    def agent(work: Any, **options: Any) -> tine.Agent:
        return forking(tine.tool(work, name="work", read_only=True), ["a"], **options)

    first = agent(stuck, store=store)
    turn = first.start("Go.", session="s")
    assert began.wait(PATIENCE_S)
    first.close(leave_turns=True)
    settings = {"store": store, "take_over": True, "cluster": {"lease_s": 1}}
    second = agent(quick, settings=settings, on_turn=lambda *turn: taken.put(turn))
    assert taken.get(timeout=PATIENCE_S) == (turn.id, True)
    found = second.find_turn(turn.id)
    assert found and found.wait().forks[0].result == '["a",{}]'


def test_a_worker_in_python_runs_an_agents_executors() -> None:
    def agent(place: str, **options: Any) -> tine.Agent:
        def where(task: str) -> str:
            return place

        return forking(tine.tool(where, read_only=True), ["a"], data_version="1", **options)

    home, worker = agent("home", settings={"cluster": {"listen": "127.0.0.1:0"}}), agent("worker")
    joined: queue.SimpleQueue[str] = queue.SimpleQueue()
    address = f"127.0.0.1:{home.cluster_port}"
    working = threading.Thread(target=lambda: worker.work([address], on_joined=joined.put))
    working.start()
    assert joined.get(timeout=PATIENCE_S) == address
    assert (home.run("Go.").forks[0].result, home.workers) == ("worker", 1)
    worker.close()
    working.join()


@pytest.mark.parametrize("name", ["fallback.api_key", "web.api_key"])
def test_a_key_is_no_setting_of_the_command_line(name: str, tmp_path: Path) -> None:
    command = ["session", "list", "--data", str(tmp_path), "--set", f"{name}=swordfish"]
    with process(tine_program(), *command) as child:
        assert f"there is no setting {name}" in child.communicate(timeout=PATIENCE_S)[1]
