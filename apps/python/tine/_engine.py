"""Takes the runtime's messages to turns and to the user's functions, and ends its threads."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import functools
import itertools
import json
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, TypeAlias

from ._bridge import checked, encode, native, plain, refusal, to_utf8
from ._context import Context
from ._definition import Definition
from ._errors import Error, UsageError
from ._file import read_file
from ._function_call import FunctionCall, log
from ._join import ForkOptions
from ._messages import read_messages
from ._models import ModelRequest, Reply, as_reply
from ._results import Fork, read_event, read_fork, read_result
from ._shape import Mismatch
from ._threads import OwnLoop, Pool, running_loop
from ._tools import is_async
from ._turn import Turn

Way: TypeAlias = Literal["start", "submit", "resume", "decide", "find", "cancel"]

_GRACE_S = 2.0
"""How long closing waits for functions that have been cancelled."""

_FORKING_THREADS = 4096
"""A tool that forks waits for others, so it must not wait behind them for a thread."""

# A turn's credentials are all that reaches its tools untraced, so they carry its number. It is in
# the name, since a value would be redacted from results.
_TURN_MARK = "tine.turn:"

_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
_running: set[Turn] = set()
"""Keeps an agent alive while it has a turn in flight."""


class Engine:
    def __init__(self, definition: Definition) -> None:
        bridge, threads = native.Bridge(), definition.tool_threads
        self._bridge = bridge
        self._definition = definition
        self.hooks = definition.hooks
        self._numbers = itertools.count(1)
        self._turns: dict[int, Turn] = {}
        self._calls: dict[int, FunctionCall] = {}
        self._forks: dict[int, Future[list[Fork]]] = {}
        self._jobs: dict[int, Callable[[str, int, Any], None]] = {}
        self.loaders = definition.loaders
        self._process = os.getpid()
        self._tool_pool = Pool("tine-tool", threads)
        self._model_pool = Pool("tine-model", threads)
        self._approval_pool = Pool("tine-approval", threads)
        self._own_loop = OwnLoop()
        self._fork_pool = Pool("tine-fork", _FORKING_THREADS)
        self._hook_pool = Pool("tine-hook", threads)
        self._listener_pool = Pool("tine-listener", 1)
        pools = (self._tool_pool, self._model_pool, self._approval_pool, self._fork_pool)
        self._runners = (*pools, self._hook_pool, self._listener_pool, self._own_loop)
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
        try:
            checked(bridge.open, encode(definition.json), *definition.native_models)
        except BaseException:
            self.close()
            raise

    def command(self, name: str, arguments: object) -> Any:
        return json.loads(checked(self._bridge.command, name, encode(arguments)))

    def trial(self, name: str, order: dict[str, Any]) -> Any:
        """A rerun or a load test. It runs on a thread, so that Ctrl-C can stop it."""
        request = {"session": "", "credentials": order["options"].get("credentials") or {}}
        turn = self._new_turn("start", request, None)
        order["options"]["credentials"] = request["credentials"]
        order["number"] = turn._number
        self._turns[turn._number] = turn
        with ThreadPoolExecutor(1, "tine-trial") as pool:
            try:
                return pool.submit(self.command, name, order).result()
            except KeyboardInterrupt:
                self.command("stop_trial", order)
                raise
            finally:
                del self._turns[turn._number]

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
        self, request: dict[str, Any], decisions: object, loop: asyncio.AbstractEventLoop | None
    ) -> Turn:
        """On an event loop it waits for the store on a thread, and the turn has any refusal."""
        turn = self._new_turn("decide", request, loop)
        order = {"way": "decide", "request": request, "decisions": decisions, "listens": True}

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

    def prepare_job(
        self,
        order: dict[str, Any],
        deliver: Callable[[str, int, Any], None],
        loop: asyncio.AbstractEventLoop | None,
    ) -> Callable[[], Any]:
        """Returns the function that runs it. Its tools see the caller's loop and variables."""
        request = {"session": "", "credentials": order["options"].get("credentials", {})}
        turn = self._new_turn("start", request, loop)
        if loop is None and self.needs_loop(running_loop(), turn):
            raise UsageError("this would block the agent's event loop; use `await` or `async for`")
        order["options"]["credentials"] = request["credentials"]

        def run() -> Any:
            self._turns[turn._number], self._jobs[turn._number] = turn, deliver
            try:
                return self.command("map", order | {"number": turn._number})
            finally:
                del self._turns[turn._number], self._jobs[turn._number]

        return run

    def answer(self, question: int, reply: object) -> None:
        checked(self._bridge.reply, question, encode(reply))

    def fork_request(self, demands: Iterable[object], options: ForkOptions) -> dict[str, Any]:
        """The program's demands must fit the agent's `demand` as a model's must."""
        request = self._definition.judges.request(demands, options)
        if shape := self._definition.demand:
            given = [
                {"task": each} if isinstance(each, str) else each for each in request["demands"]
            ]
            request["demands"] = self.command("conform", given)
            for at, demand in enumerate(request["demands"] if shape.has_checks else ()):
                try:
                    shape.load(demand)
                except Mismatch as cause:
                    raise UsageError(f"demands[{at}]: {cause}", "bad_input") from None
        return request

    def _fork(
        self, call: int, demands: Iterable[object], options: ForkOptions
    ) -> Future[list[Fork]]:
        request, number = self.fork_request(demands, options), next(self._numbers)
        future = self._forks[number] = Future()
        future.set_running_or_notify_cancel()
        try:
            self.command("fork", {"call": call, "number": number, "fork": request})
        except BaseException:
            del self._forks[number]
            raise
        return future

    def _end_fork(self, number: int, content: dict[str, Any]) -> None:
        future = self._forks.pop(number)
        if content["error"]:
            future.set_exception(Error(**content["error"]))
        else:
            future.set_result([read_fork(fork, self.loaders) for fork in content["forks"]])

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
        credentials = request.get("credentials", {})
        if not isinstance(credentials, Mapping):
            raise UsageError("credentials must be a map", "bad_input")
        request["credentials"] = {**credentials, f"{_TURN_MARK}{number}": ""}
        return Turn(self, number, request["session"], loop, is_own=way != "find")

    def _launch(self, turn: Turn, order: dict[str, Any]) -> bool:
        try:
            self._turns[turn._number] = turn
            _running.add(turn)
            turn.id = self.command("launch", order | {"turn": turn._number}) or ""
        finally:
            # Ctrl-C may have come just after its start.
            is_unwanted = turn._cancel_asked or (not turn.id and turn._is_own)
            if is_unwanted and self._bridge.cancel(turn._number):
                turn._cancel_asked = True  # So that its session's next turn waits for its end.
            elif not turn.id:
                self._forget(turn)
        return bool(turn.id)

    def cancel(self, turn: Turn) -> None:
        self._bridge.cancel(turn._number)

    def needs_loop(self, loop: asyncio.AbstractEventLoop | None, turn: Turn) -> bool:
        """Whether blocking that loop could keep the turn from ending."""
        if loop is None:
            return False
        definition = self._definition
        on_turns_loop: list[object] = [*definition.tools.values(), definition.approve]
        on_turns_loop += [hook.function for hook in self.hooks.all if hook.follows_turn]
        on_own_loop: list[object] = [hook.function for hook in self.hooks.all]
        on_own_loop += filter(callable, definition.models.values())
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
            if call := self._calls.get(number):
                call.cancel()
        elif kind == "refused":
            if turn := self._turns.get(number):
                turn._refusal = refusal(**content)
        elif kind in ("event", "end"):
            if turn := self._turns.get(number):
                if kind == "event":
                    turn._events.append(read_event(content, self.loaders))
                else:
                    turn._result = read_result(content, self.loaders)
                    self._forget(turn)
                turn._wake()
        elif kind == "forked":
            self._end_fork(number, content)
        elif kind in ("rows", "results"):
            if deliver := self._jobs.get(content["job"]):
                deliver(kind, number, content)
        elif kind in ("info", "warning"):
            getattr(log, kind)("%s", content)
        else:
            turn = self._take_turn(content)
            if kind == "tell":  # It needs a number that no question has.
                number = -next(self._numbers)
            call = FunctionCall(self._bridge, number, self._calls, self._own_loop, turn)
            try:
                self._start(call, kind, content)
            except Exception as cause:  # No thread can be started, or the loop has closed.
                call.fail(cause)

    def _take_turn(self, content: dict[str, Any]) -> Turn | None:
        """None also for a turn that was taken over, and on a worker."""
        mark = ""
        if "context" in content:
            credentials = content["context"]["credentials"]
            mark = next((name for name in credentials if name.startswith(_TURN_MARK)), "")
            credentials.pop(mark, None)
        elif "mark" in content and self.hooks.all[content["function"]].follows_turn:
            mark = content["mark"]
        number = mark.removeprefix(_TURN_MARK)
        return self._turns.get(int(number)) if number.isdecimal() else None

    def _start(self, call: FunctionCall, kind: str, content: dict[str, Any]) -> None:
        definition = self._definition
        function: Any
        run: Callable[[], object]
        if kind in ("model", "executor_model"):
            call.name, call.error_code, pool = "the model", "provider", self._model_pool
            function = definition.models[kind]
            run = functools.partial(function, self._model_request(call, content))
        elif kind in ("hook", "tell"):
            pool = self._hook_pool if kind == "hook" else self._listener_pool
            function, run = self._prepare_hook(call, content)
        elif kind == "approve":
            call.name, function, pool = content["name"], definition.approve, self._approval_pool
            context = self._context(call, content["context"])
            run = functools.partial(function, call.name, content["arguments"], context)
        else:
            call.name, function = content["name"], definition.tools[content["name"]]
            pool = self._fork_pool if function._options.get("forks") else self._tool_pool
            context = self._context(call, content["context"])
            finish = self._finish_plan if function.plans else self._finish_tool
            call.finish = functools.partial(finish, call._number, context)
            run = functools.partial(function._run, content["arguments"], context)
        if is_async(function):
            call.run_on_loop(run)
        else:
            call.run_on_thread(pool, run)

    def _prepare_hook(
        self, call: FunctionCall, content: dict[str, Any]
    ) -> tuple[object, Callable[[], object]]:
        hook = self.hooks.all[content["function"]]
        call.name = hook.name
        if hook.name in ("check_answer", "check_result"):
            call.error_code = "rejected"

        def run() -> object:
            arguments = hook.read(*content["arguments"])
            call.finish = lambda result: hook.write(result, *arguments)
            return hook.function(*arguments)

        return hook.function, run

    def _context(self, call: FunctionCall, members: dict[str, Any]) -> Context:
        number = call._number
        members["state"] = members["state"] or {}
        return Context(
            **members,
            cancelled=call.cancelled,
            _fork=functools.partial(self._fork, number),
            _history=lambda: read_messages(self.command("history", {"call": number})),
        )

    def _finish_tool(self, call: int, context: Context, result: object) -> object:
        if context.notes:
            # The call has taken effect, so notes that cannot be kept do not fail it.
            try:
                self.command("note", {"call": call, "notes": context.notes})
            except Error as cause:
                log.warning("a tool's notes were lost: %s", cause)
        return result

    def _finish_plan(self, call: int, context: Context, result: object) -> object:
        return {
            "result": result,
            "state": plain(context.state or None),
            "notes": context.notes or None,
        }

    def _model_request(self, call: FunctionCall, content: dict[str, Any]) -> ModelRequest:
        bridge, number = self._bridge, call._number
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

        call.finish = finish
        messages = read_messages(content["messages"])
        files = [read_file(file) for file in content["files"]]
        system, tools = content["system"], content["tools"]
        return ModelRequest(
            system, tools, messages, stream, call.cancelled, files, content["shape"]
        )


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
