import asyncio
import json
import threading

import pytest
from support import PATIENCE_S, calling, echo, forking, make_agent

import tine


class Stuck:
    """An async tool that waits to be cancelled, and takes a few steps to clean up."""

    def __init__(self) -> None:
        self.started = asyncio.Event()
        self.cleaned_up = asyncio.Event()

    async def __call__(self, context: tine.Context) -> str:
        if context.request != "Hang.":
            return "quick"
        self.started.set()
        try:
            return await asyncio.Future[str]()
        finally:
            for _ in range(20):
                await asyncio.sleep(0)
            self.cleaned_up.set()


def test_async_tools_run_on_the_loop_of_each_caller() -> None:
    async def which_loop() -> int:
        return id(asyncio.get_running_loop())

    agent = calling(which_loop)

    async def main() -> None:
        own = str(id(asyncio.get_running_loop()))
        assert (await agent.arun("Go.")).text == (await agent.start("Go.")).text == own
        # A blocking call cannot use this loop, so the agent has one of its own.
        assert agent.run("Go.").text != own

    asyncio.run(main())
    asyncio.run(main())


def test_many_turns_wait_at_once_without_threads() -> None:
    async def main() -> None:
        everyone = asyncio.Barrier(300)

        async def meet(task: str) -> int:
            return await everyone.wait()

        agent = forking(meet, ["a", "b", "c"], tool_threads=1)
        results = await asyncio.gather(*(agent.arun("Go.") for _ in range(100)))
        assert len({fork.result for result in results for fork in result.forks}) == 300

    asyncio.run(main())


def test_events_arrive_while_the_turn_runs() -> None:
    async def main() -> None:
        seen = asyncio.Event()

        async def wait(task: str) -> str:
            await seen.wait()
            return task

        turn = forking(wait, ["a"]).start("Go.")
        text = ""
        async for event in turn:
            if event.kind == "fork_started":
                seen.set()
            elif event.kind == "text":
                text += event.text
        assert text == (await turn).text

    asyncio.run(main())


def test_a_failed_turn_ends_its_events_with_the_error() -> None:
    async def main() -> None:
        with pytest.raises(tine.TurnError, match="no reply 1"):
            await anext(aiter(make_agent(model=tine.Script([])).start("Go.")))

    asyncio.run(main())


@pytest.mark.parametrize("iterates", [False, True])
def test_cancelling_the_task_cancels_the_turn_and_its_tools(iterates: bool) -> None:
    async def main() -> None:
        stuck = Stuck()
        agent = calling(stuck)

        async def use() -> object:
            if iterates:
                return [event async for event in agent.start("Hang.", session="s")]
            return await agent.arun("Hang.", session="s")

        task = asyncio.create_task(use())
        await stuck.started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert stuck.cleaned_up.is_set()
        assert (await agent.arun("Again.", session="s")).text == "quick"

    asyncio.run(main())


def test_leaving_the_events_early_cancels_the_turn() -> None:
    async def main() -> None:
        stuck = Stuck()
        turn = calling(stuck).start("Hang.")
        async for _ in turn:
            await stuck.started.wait()
            break
        with pytest.raises(tine.TurnError) as raised:
            await turn
        assert raised.value.code == "cancelled" and stuck.cleaned_up.is_set()

    asyncio.run(main())


def test_a_session_is_free_as_soon_as_its_turn_is_cancelled() -> None:
    def hold(context: tine.Context) -> None:
        if context.request == "Hang.":
            context.cancelled.wait()

    agent = calling(hold)
    for _ in range(20):
        for _ in agent.start("Hang.", session="s"):
            break
        assert agent.run("Again.", session="s").text == "null"


def test_cancel_ends_the_events_quietly_and_stops_a_model() -> None:
    started, stopped = threading.Event(), threading.Event()

    def model(request: tine.ModelRequest) -> str:
        started.set()
        request.cancelled.wait()
        stopped.set()
        return "late"

    turn = make_agent(model=model).start("Go.")
    assert started.wait(PATIENCE_S)
    turn.cancel()
    assert list(turn) == [] and stopped.wait(PATIENCE_S)


def test_blocking_the_loop_that_a_tool_needs_is_refused() -> None:
    async def main() -> None:
        with pytest.raises(tine.UsageError, match="use `await` or `async for`"):
            calling(Stuck()).start("Hang.").wait()
        assert make_agent(model=echo).start("Plain.").wait().text == "Plain."

    asyncio.run(main())


def test_a_turn_outlives_its_loop_but_its_async_tools_fail() -> None:
    loop_has_closed = threading.Event()

    async def work() -> None: ...

    def call_late(request: tine.ModelRequest) -> tine.Call:
        loop_has_closed.wait()
        return tine.call("work")

    async def main() -> tine.Turn:
        return make_agent(model=tine.Script([call_late, echo]), tools=[work]).start("Go.")

    turn = asyncio.run(main())
    loop_has_closed.set()
    assert "loop is closed" in json.loads(turn.wait().text)["error"]["message"]
