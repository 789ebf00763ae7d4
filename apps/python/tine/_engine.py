"""Takes the runtime's messages to turns and to the user's functions, and ends its threads."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import itertools
import json
import os
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._bridge import checked, encode, native, refusal, to_utf8
from ._job import Job, log
from ._models import ModelFunction, ModelRequest, Reply, as_reply, read_message
from ._results import Loaders, TurnView, read_event, read_result, read_turn_view
from ._threads import OwnLoop, Pool
from ._tools import Context, Tool, is_async
from ._turn import Turn

Approver: TypeAlias = Callable[[str, dict[str, Any], Context], Awaitable[bool | None] | bool | None]
Way: TypeAlias = Literal["start", "submit", "resume", "decide", "find", "cancel"]
MergeStep: TypeAlias = Callable[[TurnView], object]

_GRACE_S = 2.0
"""How long closing waits for functions that have been cancelled."""

# A turn's credentials are all that reaches its tools untraced, so they carry its number. It is in
# the name, since a value would be redacted from results.
_TURN_MARK = "tine.turn:"

_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
_running: set[Turn] = set()
"""Keeps an agent alive while it has a turn in flight."""


@dataclass
class Functions:
    tools: dict[str, Tool[..., Any]]
    merge_steps: dict[str, MergeStep]
    approve: Approver | None
    model: ModelFunction | None
    loaders: Loaders


class Engine:
    def __init__(self, bridge: native.Bridge, functions: Functions, threads: int) -> None:
        self._bridge = bridge
        self._functions = functions
        self._numbers = itertools.count(1)
        self._turns: dict[int, Turn] = {}
        self._jobs: dict[int, Job] = {}
        self._process = os.getpid()
        self._tool_pool = Pool("tine-tool", threads)
        self._model_pool = Pool("tine-model", threads)
        self._approval_pool = Pool("tine-approval", threads)
        self._own_loop = OwnLoop()
        self._runners = (self._tool_pool, self._model_pool, self._approval_pool, self._own_loop)
        # The thread holds the engine weakly, so that dropping an agent closes it.
        self._receiver = threading.Thread(
            target=_receive,
            args=[bridge, weakref.ref(self), self._runners],
            name="tine",
            daemon=True,
        )
        weakref.finalize(self, bridge.close).atexit = False
        self._receiver.start()
        _engines.add(self)

    def command(self, name: str, arguments: object) -> Any:
        return json.loads(checked(self._bridge.command, name, encode(arguments)))

    def launch(
        self,
        way: Way,
        request: dict[str, Any],
        loop: asyncio.AbstractEventLoop | None,
        *,
        listens: bool,
    ) -> Turn | None:
        """Starts, resumes or finds a turn. None if there was none."""
        for other in self.ending_in(request["session"]):
            other._block()
        turn = self._new_turn(way, request, loop)
        order = {"way": way, "request": request, "listens": listens}
        return turn if self._launch(turn, order) else None

    def decide(
        self, request: dict[str, Any], decision: object, loop: asyncio.AbstractEventLoop | None
    ) -> Turn:
        """On an event loop it waits for the store on a thread, and the turn has any refusal."""
        turn = self._new_turn("decide", request, loop)
        order = {"way": "decide", "request": request, "decision": decision, "listens": True}

        def launch_aside() -> None:
            try:
                self._launch(turn, order)
            except Exception as cause:
                turn._refusal = cause
                turn._wake()

        if loop is None:
            self._launch(turn, order)
        else:
            loop.run_in_executor(None, launch_aside)
        return turn

    def ending_in(self, session: str) -> list[Turn]:
        """A turn that was cancelled holds its session for a moment longer."""
        if not session or self._process != os.getpid():
            return []
        turns = self._turns.copy().values()
        return [turn for turn in turns if turn._cancel_asked and turn._session == session]

    def _new_turn(
        self, way: Way, request: dict[str, Any], loop: asyncio.AbstractEventLoop | None
    ) -> Turn:
        number = next(self._numbers)
        request["credentials"] = {**request.get("credentials", {}), f"{_TURN_MARK}{number}": ""}
        return Turn(self, number, request["session"], loop, is_own=way != "find")

    def _launch(self, turn: Turn, order: dict[str, Any]) -> bool:
        try:
            self._turns[turn._number] = turn
            _running.add(turn)
            turn.id = self.command("launch", order | {"turn": turn._number}) or ""
        finally:
            # Ctrl-C may have come just after its start.
            if turn._cancel_asked or (not turn.id and turn._is_own):
                self.cancel(turn)
            if not turn.id:
                self._forget(turn)
        return bool(turn.id)

    def cancel(self, turn: Turn) -> None:
        self._bridge.cancel(turn._number)

    def needs_loop(self, loop: asyncio.AbstractEventLoop | None, turn: Turn) -> bool:
        """Whether blocking that loop could keep the turn from ending."""
        if loop is None:
            return False
        functions = self._functions
        on_turns_loop: list[object] = [*functions.tools.values(), functions.approve]
        on_own_loop = [*functions.merge_steps.values(), functions.model]
        waiting = on_turns_loop if loop is (turn._loop or self._own_loop.loop) else []
        if loop is self._own_loop.loop:
            waiting = [*waiting, *on_own_loop]
        return any(function and is_async(function) for function in waiting)

    def close(self) -> None:
        self._bridge.close()
        self._join(time.monotonic() + _GRACE_S)

    def _join(self, deadline: float) -> None:
        def join(thread: threading.Thread) -> None:
            if thread is not threading.current_thread():
                thread.join(max(0.0, deadline - time.monotonic()))

        join(self._receiver)
        for runner in self._runners:
            for thread in runner.threads:
                join(thread)

    def _forget(self, turn: Turn) -> None:
        self._turns.pop(turn._number, None)
        _running.discard(turn)

    def _deliver(self, kind: str, number: int, content: Any) -> None:
        if kind == "stop":
            if job := self._jobs.get(number):
                job.cancel()
        elif kind == "refused":
            if turn := self._turns.get(number):
                turn._refusal = refusal(**content)
        elif kind in ("event", "end"):
            if turn := self._turns.get(number):
                if kind == "event":
                    turn._events.append(read_event(content, self._functions.loaders))
                else:
                    turn._result = read_result(content, self._functions.loaders)
                    self._forget(turn)
                turn._wake()
        elif kind in ("info", "warning"):
            getattr(log, kind)("%s", content)
        else:
            turn = self._take_turn(content["context"]) if "context" in content else None
            job = Job(self._bridge, number, self._jobs, self._own_loop, turn)
            try:
                self._start(job, kind, content)
            except Exception as cause:  # No thread can be started, or the loop has closed.
                job.fail(cause)

    def _take_turn(self, context: dict[str, Any]) -> Turn | None:
        credentials = context["credentials"]
        mark = next(name for name in credentials if name.startswith(_TURN_MARK))
        del credentials[mark]
        return self._turns.get(int(mark.removeprefix(_TURN_MARK)))

    def _start(self, job: Job, kind: str, content: dict[str, Any]) -> None:
        functions, pool = self._functions, self._tool_pool
        function: Any
        arguments: tuple[object, ...]
        if kind == "model":
            job.name, job.error_code, pool = "the model", "provider", self._model_pool
            function, arguments = functions.model, (self._model_request(job, content),)
        elif kind == "step":
            job.name = content["name"]
            function, arguments = (
                functions.merge_steps[job.name],
                (read_turn_view(content["turn"], functions.loaders),),
            )
        else:
            job.name = content["name"]
            context = Context(**content["context"], cancelled=job.cancelled)
            function, arguments = functions.approve, (job.name, content["arguments"], context)
            if kind == "tool":
                function, arguments = functions.tools[job.name], arguments[1:]
            else:
                pool = self._approval_pool
        run = function._run if kind == "tool" else function
        if is_async(function):
            job.run_on_loop(lambda: run(*arguments))
        else:
            job.run_on_thread(pool, lambda: run(*arguments))

    def _model_request(self, job: Job, content: dict[str, Any]) -> ModelRequest:
        bridge, number = self._bridge, job._number
        has_streamed = False

        def stream(text: str) -> None:
            nonlocal has_streamed
            has_streamed = True
            bridge.stream(number, to_utf8(text))

        def finish(result: object) -> Reply:
            reply = as_reply(result)
            if not has_streamed:
                stream(reply.content)
            return reply

        job.finish = finish
        messages = [read_message(message) for message in content["messages"]]
        return ModelRequest(content["system"], content["tools"], messages, stream, job.cancelled)


def _receive(
    bridge: native.Bridge, reference: weakref.ref[Engine], runners: tuple[Pool | OwnLoop, ...]
) -> None:
    while messages := json.loads(bridge.receive()):
        if engine := reference():
            for message in messages:
                try:
                    engine._deliver(*message)
                except Exception:  # Such as a log filter's. Every turn depends on this thread.
                    with contextlib.suppress(Exception):
                        log.exception("a message of the runtime was lost")
        del engine, messages
    for runner in runners:
        runner.stop()


@atexit.register
def _close_all() -> None:
    engines = list(_engines)
    for engine in engines:
        engine._bridge.close()
    deadline = time.monotonic() + _GRACE_S
    for engine in engines:
        engine._join(deadline)


def _close_before_workers_are_joined() -> None:
    """Python joins the threads of `asyncio.to_thread` before `atexit`, and they may be tools'."""
    users = [each for each in threading.enumerate() if each is not threading.main_thread()]
    if all(each.daemon or each.name.startswith("asyncio_") for each in users):
        _close_all()


# These hooks run last first, so concurrent.futures has to register its own before.
with contextlib.suppress(RuntimeError, AttributeError):
    import concurrent.futures.thread  # noqa: F401

    threading._register_atexit(_close_before_workers_are_joined)  # type: ignore[attr-defined]
