"""The agent: an application, a model and the runtime that runs their turns."""

from __future__ import annotations

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self, Unpack

from ._bridge import checked, encode, native
from ._engine import Approver, Engine, Functions, MergeStep, Way
from ._errors import UsageError
from ._file import File
from ._job import Job, JobOptions
from ._join import ForkOptions, Join, Judge, Judges
from ._models import Model, ModelFunction
from ._results import Loaders, Result
from ._schema import Shape, shape_of
from ._settings import Application, Limits
from ._threads import running_loop
from ._tools import Tool, name_of
from ._turn import Turn


class Agent:
    """A main agent that can fork executors. Threads and tasks may share one.

    Args:
        prompt: The system prompt of the main agent and its executors, or a ready application.
        model: "provider" or "provider:name", a `Model`, a `Script`, or a function that makes a
            reply from a `ModelRequest`.
        tools: Made by `tool`, or bare functions.
        merge_steps: Functions of a `TurnView` that run in order after the executors. The model
            sees what each returns under its name.
        approve: Given a tool's name, the arguments and the `Context` of each call that needs
            approval. Only True lets the call run.
        defer_approvals: A call for which there is no `approve`, or for which it returns None,
            suspends the turn as "needs_approval", until `Agent.approve` or `Agent.deny`.
        limits: Such as {"fork_width": 4}.
        window_tokens: The model's context window, within which long sessions are then kept.
        demand: A dataclass or TypedDict that each executor's demand must fit. By default a demand
            is {"task": str}.
        output: The type of `Result.output`, such as a dataclass, or its JSON Schema. A reply that
            misses it goes back to the model with the reason.
        result: Likewise for each executor's `Fork.result`.
        require: What the main agent must have done before its answer is taken.
        first_search: {"tool": name, "arguments": {argument: member of the demand}}. The runtime
            makes that call for each executor, before its first model call.
        fork_mode: Whether an executor reads its demand alone, or its parent's history first.
        may_dispatch: False leaves the model no way to fork. The program and tools still can.
        join: When a fork ends, and which results count.
        judges: Functions that the joins of single forks may use.
        hedge: An executor that lags gets a twin, if all its tools are read-only.
        executor_model: The executors' own, given as `model` is.
        escalate: A demand that fails on `executor_model` goes once to `model`.
        may_ask_user: Lets the main agent end a turn with a question, as "needs_input".
        memory: Turns on long-term memory for named users, and says what is worth keeping.
        data_dir: Holds traces, sessions and memory. Without one, they end with the agent.
        store: A postgresql:// URL, to keep those there and share them between machines.
        trace_retention_days: After which an ended session's trace is erased. 0: never.
        tool_threads: How many plain functions may run at once.
        threads: The runtime's event loops.
    """

    def __init__(
        self,
        prompt: str | Application,
        *,
        model: str | Model | ModelFunction | None = None,
        tools: Iterable[Callable[..., object]] = (),
        merge_steps: Iterable[MergeStep] = (),
        approve: Approver | None = None,
        defer_approvals: bool = False,
        limits: Limits | None = None,
        window_tokens: int = 0,
        demand: type | None = None,
        output: Any = None,
        result: Any = None,
        require: Literal["search", "fork"] | None = None,
        first_search: Mapping[str, Any] | None = None,
        fork_mode: Literal["fresh", "inherit"] | None = None,
        may_dispatch: bool = True,
        join: Join | None = None,
        judges: Iterable[Judge] = (),
        hedge: bool = False,
        executor_model: str | Model | ModelFunction | None = None,
        escalate: bool = False,
        may_ask_user: bool | None = None,
        memory: str | None = None,
        data_dir: str | os.PathLike[str] | None = None,
        store: str | None = None,
        trace_retention_days: float = 30,
        tool_threads: int = 32,
        threads: int = 1,
    ) -> None:
        if not isinstance(tool_threads, int) or tool_threads < 1:
            raise UsageError(f"tool_threads must be 1 or more, not {tool_threads!r}")
        base = prompt if isinstance(prompt, Application) else Application({})
        own_tools = [each if isinstance(each, Tool) else Tool(each) for each in tools]
        steps = list(merge_steps)
        output_shape, result_shape = _typed(output, "output"), _typed(result, "result")
        own_judges = Judges(judges, join if isinstance(join, Join) else None)
        application = {
            "prompt": None if base is prompt else prompt,
            "demand_schema": demand and _demand_schema(demand),
            "output_schema": None if output is None else output_shape.schema,
            "result_schema": None if result is None else result_shape.schema,
            "required": require,
            "first_search": first_search,
            "fork_mode": fork_mode,
            "may_dispatch": may_dispatch,
            "join": join and own_judges.describe(join),
            "hedge": hedge,
            "escalate": escalate,
            "may_ask_user": may_ask_user,
            "memory": None if memory is None else {"guidance": memory},
        }
        definition = base._definition | {
            "application": {key: value for key, value in application.items() if value is not None},
            "options": {
                "limits": limits or {},
                "context": {"window_tokens": window_tokens},
                "data_dir": data_dir or "",
                "store": store or "",
                "trace_retention_days": trace_retention_days,
                "threads": threads,
                "defer_approvals": defer_approvals,
            },
            "tools": [each._definition() for each in own_tools],
            "merge_steps": [name_of(step) for step in steps],
            "approves": approve is not None,
            "judges": list(own_judges.by_name),
            "has_executor_model": executor_model is not None,
        }
        bridge = checked(
            native.Bridge,
            encode(definition),
            _native_model(model, base, limits),
            None if executor_model is None else _native_model(executor_model, base, limits),
        )
        functions = Functions(
            tools={each.name: each for each in own_tools},
            merge_steps={name_of(step): step for step in steps},
            approve=approve,
            model=model if callable(model) else None,
            executor_model=executor_model if callable(executor_model) else None,
            judges=own_judges,
            loaders=Loaders(output_shape.load, result_shape.load),
        )
        self._engine = Engine(bridge, functions, tool_threads)

    def run(
        self,
        text: str,
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
    ) -> Result:
        """Runs one turn. Raises `TurnError` if it fails; Ctrl-C cancels it.

        Args:
            session: Continues or opens that session. By default the turn has a new one.
            user: Owns the session, and has the long-term memory.
            credentials: Secrets for this turn's tools.
            key: For a day, a repeat with this user's key gets the same turn, in any process.
            files: Pictures and PDFs, or their paths.
        """
        request = _request(text, session, user, credentials, key, files)
        return self._start("start", request, None, listens=False).wait()

    async def arun(
        self,
        text: str,
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
    ) -> Result:
        """As `run`, with async tools on this event loop. Cancelling the task cancels the turn."""
        for other in self._engine.ending_in(session):
            await other._suspend()
        request = _request(text, session, user, credentials, key, files)
        return await self._start("submit", request, running_loop(), listens=False)

    def start(
        self,
        text: str,
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
    ) -> Turn:
        """Begins a turn. Its async tools run on the running loop, if any.

        It returns once the session is open, and raises if that is refused. On an event loop it
        does as `submit`.
        """
        loop = running_loop()
        request = _request(text, session, user, credentials, key, files)
        return self._start("submit" if loop else "start", request, loop, listens=True)

    def submit(
        self,
        text: str,
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
    ) -> Turn:
        """As `start`, but it never waits for the store. Waiting for the turn raises a refusal."""
        request = _request(text, session, user, credentials, key, files)
        return self._start("submit", request, running_loop(), listens=True)

    def fork(
        self,
        demands: Iterable[object],
        text: str = "",
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
        **options: Unpack[ForkOptions],
    ) -> Turn:
        """As `start`, but the turn begins with an executor for each demand, which no model plans.

        Args:
            text: A request to answer from their results. Without one, the turn ends with its forks.
        """
        fork = self._engine.judges.request(demands, options) | {"summarise": bool(text)}
        loop = running_loop()
        request = _request(text, session, user, credentials, key, files) | {"fork": fork}
        return self._start("submit" if loop else "start", request, loop, listens=True)

    def map(
        self,
        rows: Iterable[object] | str | os.PathLike[str],
        *,
        progress: bool | None = None,
        **options: Unpack[JobOptions],
    ) -> Job:
        """One executor for each row. With `out` or `name`, the same call again resumes.

        Args:
            rows: Dicts, dataclasses or strings; or a file of CSV or JSON Lines.
            progress: Whether to draw a bar on standard error. By default, on a terminal.
        """
        return Job(self._engine, rows, options, progress)

    def find_turn(self, id: str = "", *, key: str = "", user: str = "") -> Turn | None:
        """A turn that is open or of the last day, in any process, by its id or its user's key."""
        request = {"session": "", "id": id, "key": key, "user": user}
        return self._engine.launch("find", request, running_loop(), listens=True)

    def open_turns(self, user: str | None = None) -> list[dict[str, Any]]:
        """Those that run, were interrupted or need approval, in any process."""
        return list(self._engine.command("open_turns", None if user is None else [user])["turns"])

    def cancel(self, session: str) -> bool:
        """Cancels its open turn, in any process, and waits for that. False if it had none."""
        turn = self._engine.launch("cancel", {"session": session}, None, listens=False)
        if turn:
            turn._block()
        return turn is not None

    def approve(
        self,
        session: str,
        call: str,
        *,
        arguments: Mapping[str, Any] | None = None,
        credentials: Mapping[str, str] | None = None,
    ) -> Turn:
        """Lets a pending call run, with other `arguments` if given, and carries its turn on."""
        request = {"session": session, "credentials": credentials or {}}
        decision = {"call": call, "approved": True, "arguments": arguments, "reason": ""}
        return self._engine.decide(request, decision, running_loop())

    def deny(
        self,
        session: str,
        call: str,
        *,
        reason: str = "",
        credentials: Mapping[str, str] | None = None,
    ) -> Turn:
        """Refuses a pending call, for a reason that the model reads, and carries its turn on."""
        request = {"session": session, "credentials": credentials or {}}
        decision = {"call": call, "approved": False, "arguments": None, "reason": reason}
        return self._engine.decide(request, decision, running_loop())

    def resume(self, session: str, *, credentials: Mapping[str, str] | None = None) -> Turn | None:
        """Carries on the turn that a crash cut short, if any, and repeats no recorded call."""
        request = {"session": session, "credentials": credentials or {}}
        return self._engine.launch("resume", request, running_loop(), listens=True)

    def sessions(self, user: str | None = None) -> list[dict[str, Any]]:
        return list(self._engine.command("sessions", None if user is None else [user])["sessions"])

    def end_session(self, session: str) -> None:
        """The same id then starts from nothing, and the curator reads what was said."""
        self._engine.command("end_session", [session])

    def wait_for_curator(self, timeout_s: float = 10) -> bool:
        """Whether long-term memory took in all that it could within that time."""
        deadline = time.monotonic() + timeout_s
        # In slices, because Ctrl-C cannot interrupt the native wait.
        while not self._engine.command("wait_for_curator", min(0.2, max(timeout_s, 0))):
            if time.monotonic() >= deadline:
                return False
        return True

    def memory(self, user: str) -> dict[str, Any]:
        """What `tine memory list --json` prints."""
        return dict(self._engine.command("memory", [user]))

    def remember(self, user: str, key: str, text: str, *, hard: bool = True) -> str:
        """Stores an entry such as "dislike:material:plastic", and returns its canonical key."""
        return str(
            self._engine.command("remember", [user, {"key": key, "text": text, "hard": hard}])
        )

    def forget(self, user: str, key_or_word: str) -> list[str]:
        """Erases the entries that it names, and returns their keys."""
        return list(self._engine.command("forget", [user, key_or_word]))

    def forget_user(self, user: str) -> None:
        """Erases the user's memory, sessions and traces."""
        self._engine.command("forget_user", [user])

    def close(self, *, leave_turns: bool = False) -> None:
        """Cancels the turns in flight and ends the agent's threads. Exit does the same.

        Args:
            leave_turns: Stops them where they are instead, to be resumed.
        """
        if leave_turns:
            with contextlib.suppress(UsageError):  # It is closed already.
                self._engine.command("leave_turns", None)
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(
        self,
        way: Way,
        request: dict[str, Any],
        loop: asyncio.AbstractEventLoop | None,
        *,
        listens: bool,
    ) -> Turn:
        turn = self._engine.launch(way, request, loop, listens=listens)
        assert turn is not None
        return turn


def _request(
    text: str,
    session: str,
    user: str,
    credentials: Mapping[str, str] | None,
    key: str,
    files: Iterable[File | str | os.PathLike[str]],
) -> dict[str, Any]:
    if isinstance(files, File | str | os.PathLike):
        raise UsageError("files must be a list of them", "bad_input")
    return {
        "files": [file if isinstance(file, File) else File.read(file) for file in files],
        "text": text,
        "session": session,
        "user": user,
        "credentials": credentials or {},
        "key": key,
    }


def _typed(hint: Any, place: str) -> Shape:
    if hint is None or isinstance(hint, Mapping):
        return Shape(dict(hint or {}), lambda value: value)
    return shape_of(hint, place)


def _demand_schema(demand: type) -> dict[str, Any]:
    schema = shape_of(demand, "demand").schema
    if "properties" not in schema:
        raise UsageError("demand must be a dataclass or a TypedDict")
    return schema


def _native_model(
    model: str | Model | ModelFunction | None, application: Application, limits: Limits | None
) -> native.Model | None:
    """None for a model written in Python."""
    if isinstance(model, str):
        provider, _, name = model.partition(":")
        model = Model(provider, name)
    if isinstance(model, Model):
        if limits and limits.get("turn_cost") and not model._native.has_prices():
            raise UsageError("the limit turn_cost needs a Model with prices")
        return model._native
    if callable(model):
        return None
    if model is None and application._default_model is not None:
        return application._default_model
    raise UsageError(
        'an agent needs a model: a provider such as "anthropic", a Model, a Script or a function'
    )
