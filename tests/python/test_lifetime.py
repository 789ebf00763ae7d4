"""Closing, Ctrl-C, exit, a crash and fork()."""

import gc
import shutil
import signal
import sys
import threading
import weakref
from pathlib import Path

import pytest
from support import (
    PATIENCE_S,
    calling,
    echo,
    forking,
    next_line,
    output_of,
    process,
    python,
)

import tine

PLAIN_TOOL = """
    def hold(context: tine.Context) -> None:
        print("holding", flush=True)
        context.cancelled.wait()
        print("tool cancelled", flush=True)
"""
ASYNC_TOOL = """
    async def hold() -> None:
        try:
            print("holding", flush=True)
            await asyncio.Future()
        finally:
            print("tool cancelled", flush=True)
"""
# A shell that runs the tests in the background has SIGINT ignored.
START = """
    import asyncio, os, signal, sys, threading, tine
    signal.signal(signal.SIGINT, signal.default_int_handler)
"""
AGENT = """
    def model(request):
        return tine.call("hold") if request.last.content == "Go." else "Done."
    agent = tine.Agent("Help.", tools=[hold], model=model)
"""


@pytest.mark.parametrize("tool", [PLAIN_TOOL, ASYNC_TOOL], ids=["plain", "async"])
@pytest.mark.parametrize(
    "wait",
    [
        'agent.run("Go.", session="s")',
        'list(agent.start("Go.", session="s"))',
        'asyncio.run(agent.arun("Go.", session="s"))',
    ],
)
def test_ctrl_c_cancels_the_turn_and_leaves_the_agent_usable(tool: str, wait: str) -> None:
    main = f"""
        try:
            {wait}
        except KeyboardInterrupt:
            answer = agent.run("Again.", session="s").text
            agent.close()
            print(answer)
    """
    with python(START, tool, AGENT, main) as child:
        assert next_line(child) == "holding"
        child.send_signal(signal.SIGINT)
        assert output_of(child) == "tool cancelled\nDone.\n"


@pytest.mark.parametrize("tool", [PLAIN_TOOL, ASYNC_TOOL], ids=["plain", "async"])
def test_exit_cancels_the_turns_in_flight(tool: str) -> None:
    main = """
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        done = threading.Event()
        agent.start("Go.")
        done.wait()
    """
    with python(START, tool, AGENT, main) as child:
        assert next_line(child) == "holding"
        child.terminate()
        assert output_of(child) == "tool cancelled\n"


def test_exit_cancels_a_tool_that_waits_in_a_worker_thread() -> None:
    tool = """
        holding = threading.Event()
        async def hold(context: tine.Context) -> None:
            await asyncio.to_thread(lambda: holding.set() or context.cancelled.wait())
    """
    with python(START, tool, AGENT, 'agent.start("Go."); holding.wait()') as child:
        assert output_of(child) == ""


def test_the_terminal_is_asked_about_one_call_at_a_time() -> None:
    main = """
        reading, writing = os.pipe()
        os.dup2(reading, 0)
        os.write(writing, b"n\\ny\\nn\\n")
        @tine.tool(needs_approval=True)
        def pay(whom: str) -> None:
            print(whom, flush=True)
        script = tine.Script([[tine.call("pay", whom=whom) for whom in "abc"], "Done."])
        tine.Agent("Help.", model=script, tools=[pay], approve=tine.ask_on_terminal).run("Go.")
    """
    with python(START, main) as child:
        paid, questions = child.communicate(timeout=PATIENCE_S)
        assert f'"{paid.strip()}"' in questions.split("Allow")[2]


def test_exit_waits_for_no_function_that_never_returns() -> None:
    main = """
        everyone = threading.Barrier(4)
        def forever(*_):
            everyone.wait()
            threading.Event().wait()
        def hold() -> None:
            forever()
        tine.Agent("Help.", model=forever).start("Go.")
        tine.Agent("Help.", model=tine.Script([tine.call("hold")]), tools=[hold]).start("Go.")
        script = tine.Script([tine.dispatch("a")], ["Found."])
        tine.Agent("Help.", model=script, merge_steps=[forever]).start("Go.")
        everyone.wait()
        print("leaving")
    """
    with python(START, main) as child:
        assert output_of(child) == "leaving\n"


@pytest.mark.parametrize("attempt", range(3))
def test_exit_is_clean_with_daemon_threads_inside_the_module(attempt: int) -> None:
    main = """
        busy = threading.Barrier(5)
        def churn():
            first = True
            while True:
                try:
                    tine.Agent("Help.", model=tine.Script(["Hi."])).run("Go.")
                except (tine.Error, RuntimeError):  # Closed by the exit, or no new threads.
                    pass
                if first:
                    first = busy.wait() and False
        for _ in range(4):
            threading.Thread(target=churn, daemon=True).start()
        busy.wait()
        print("leaving")
    """
    with python(START, main) as child:
        assert output_of(child) == "leaving\n"


def test_a_turn_is_resumed_after_a_kill(tmp_path: Path) -> None:
    agent = f"""
        @tine.tool(read_only=True)
        def hold() -> str:
            if dies:
                os.kill(os.getpid(), signal.SIGKILL)
            return "second life"
        script = tine.Script([tine.call("hold"), lambda request: request.last.content])
        agent = tine.Agent("Help.", tools=[hold], model=script, data_dir={str(tmp_path)!r})
    """
    with python(START, "dies = True", agent, 'agent.run("Go.", session="s")') as child:
        assert child.wait(PATIENCE_S) == -signal.SIGKILL
    resume = 'print(agent.resume("s").wait().text, agent.resume("s"))'
    with python(START, "dies = False", agent, resume) as child:
        assert output_of(child) == "second life None\n"


def test_a_forked_child_is_told_to_make_its_own_agent() -> None:
    main = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        agent = tine.Agent("Help.", model=tine.Script(["parent"]))
        agent.run("Go.")
        if os.fork() == 0:
            try:
                agent.run("Go.")
            except tine.UsageError as error:
                print(error)
            print(tine.Agent("Help.", model=tine.Script(["child"])).run("Go.").text)
        else:
            assert os.wait()[1] == 0
            print(agent.run("Go.").text)
    """
    with python(START, main) as child:
        assert output_of(child).endswith("make it in each child\nchild\nparent\n")


def test_close_cancels_turns_and_refuses_more() -> None:
    merging, release = threading.Event(), threading.Event()

    def work(task: str) -> None: ...

    def slow(turn: tine.TurnView) -> None:
        merging.set()
        release.wait()

    with forking(work, ["a"], merge_steps=[slow]) as agent:
        turn = agent.start("Go.")
        assert merging.wait(PATIENCE_S)
        closer = threading.Thread(target=agent.close)
        closer.start()
        with pytest.raises(tine.TurnError) as raised:
            turn.wait()
        release.set()
    closer.join()
    assert raised.value.code == "cancelled"
    with pytest.raises(tine.UsageError, match="closed"):
        agent.run("Go.")


def test_a_tool_may_close_its_own_agent() -> None:
    def leave() -> None:
        agent.close()

    agent = calling(leave)
    with pytest.raises(tine.TurnError, match="cancel"):
        agent.run("Go.")


def test_a_dropped_agent_finishes_its_turn_and_then_goes() -> None:
    release = threading.Event()

    class Service:
        def __init__(self) -> None:
            script = tine.Script([tine.call("work"), echo])
            self.agent = tine.Agent("Help.", model=script, tools=[self.work])

        def work(self) -> bool:
            return release.wait()

    service = Service()
    turn, gone = service.agent.start("Go."), threading.Event()
    weakref.finalize(service, gone.set)
    del service
    gc.collect()
    release.set()
    assert turn.wait().text == "true"
    del turn
    while not gone.is_set():  # Its threads let go a moment after the turn's end.
        gc.collect()


def test_a_library_that_cannot_be_loaded_says_what_to_install(tmp_path: Path) -> None:
    copy = Path(shutil.copytree(Path(tine.__file__).parent, tmp_path / "tine"))
    # A wheel's own libraries lie beside the package, so the copy lacks them anyway.
    [module] = copy.glob("_native*.so")
    module.write_bytes(module.read_bytes().replace(b"libcaf_core.so", b"libcaf_gone.so"))
    with process(sys.executable, "-c", "import tine", cwd=tmp_path) as child:
        errors = child.communicate(timeout=PATIENCE_S)[1]
    assert "tine cannot load its native module: lib" in errors
    assert "apt-get install" in errors and "libcaf-dev" in errors
