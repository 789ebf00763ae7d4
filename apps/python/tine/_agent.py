"""The agent: an application, a model and the runtime that runs their turns."""

from __future__ import annotations

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypedDict, Unpack, overload

from ._bridge import refuse_unknown
from ._definition import Definition
from ._engine import Engine, Way
from ._errors import UsageError
from ._file import File
from ._generic import Found, Generic, Output, TypeForm
from ._job import Job, JobOptions
from ._join import ForkOptions
from ._load import LoadOptions, LoadReport, load_order
from ._messages import Earlier, write_messages
from ._options import AgentOptions
from ._parts import Application
from ._rerun import Rerun, RerunTools, read_rerun
from ._results import Result
from ._threads import running_loop
from ._trace_context import current_traceparent
from ._turn import Turn


class TurnOptions(TypedDict, total=False):
    """`Agent.run` explains each."""

    earlier: Earlier
    pinned: bool
    id: str
    fingerprint: str
    traceparent: str


class ForkTurnOptions(ForkOptions, TurnOptions):
    pass


class Agent(Generic[Output, Found]):
    """A main agent that can fork executors. Threads and tasks may share one.

    Every function that it is given may be plain or async. An option that is left out, or None, is
    as the application or its file says, or else has the runtime's default.

    Args:
        prompt: The system prompt of the main agent and its executors, or a ready application, such
            as an `agent_file`. Tools, sections, examples and merge steps are added to its own.
        model: "provider" or "provider:name", a `Model`, a `Script`, or a function that makes a
            reply from a `ModelRequest`. It sets aside the models of an agent's file.
        output: The type of `Result.output`, such as a pydantic model, or its JSON Schema. A reply
            that misses it goes back to the model with the reason.
        result: Likewise for each executor's `Fork.result`.

    Tools:
        tools: Made by `tool`, or bare functions.
        servers: MCP servers by name, such as {"files": {"command": ["python3", "files.py"]}}.
        tool_rules: Options of `tool` by a tool's name, or under "*" for all. They go over its own.
        approve: Given a tool's name, the arguments and the `Context` of each call that needs
            approval. Only True lets the call run.
        defer_approvals: A call for which there is no `approve`, or for which it returns None,
            suspends the turn as "needs_approval", until `Agent.approve` or `Agent.deny`.

    What the model reads:
        sections: Named parts of the instructions, which may change by user or by turn.
        mode: Picks among the sections.
        examples: Pairs of what a user and the assistant say.
        agents_md: True adds the AGENTS.md files of this machine, user and folder.
        documents: Files, folders or `Documents` that answers must rest on and cite.
        turn_context: Given the `TurnView`, returns facts by name, which precede the user's words.
        hidden_members: Members of results and cards that are kept from the model.
        state_name: What the model sees the session's state under.
        memory: Turns on long-term memory for named users, and says what is worth keeping.
        may_ask_user: Lets the main agent end a turn with a question, as "needs_input".

    Forks:
        demand: The type or JSON Schema that each executor's demand must fit. By default a demand
            is {"task": str}.
        brief: Given a demand, returns members to add before its executor reads it.
        dispatch_description: Of the tool parallel_dispatch.
        finish_hint: Ends what an executor is told with its demand.
        first_search: {"tool": name, "arguments": {argument: member of the demand}}. The runtime
            makes that call for each executor, before its first model call.
        fork_mode: Whether an executor reads its demand alone, or its parent's history first.
        may_dispatch: False leaves the model no way to fork. The program and tools still can.
        join: When a fork ends, and which results count.
        judges: Functions that the joins of single forks may use.
        hedge: An executor that lags gets a twin, if all its tools are read-only.
        executor_model: The executors' own, given as `model` is.
        escalate: A demand that fails on `executor_model` goes once to `model`.
        merge_steps: Functions of a `TurnView` that run in order after the executors. The model
            sees what each returns under its name.

    Checks:
        require: What the main agent must have done before its answer is taken.
        check_result: Given an `ExecutorView`. It returns None to accept the result or a `Finding`
            to replace it, or raises to fail that executor.
        check_answer: Given the `TurnView` with its `draft`. It returns None to accept that, text or
            an `Answer` to replace it, or raises to reject it. Text is then not streamed.
        fallback: Given the `TurnView` when the model fails, is rejected or has nothing found to sum
            up. It returns text, an `Answer`, or None for no answer.
        tells_first: The model hears of a setback before code acts on it, so a rejected answer goes
            back once. By default, True if there is a `check_answer`.
        forms: JSON Schemas that steer a small model's whole replies.

    Settings:
        settings: All of the runtime's, such as {"memory": {"session_ttl_s": 600}}. The shorthands
            below go over them.
        limits: Such as {"fork_width": 4}.
        window_tokens: The model's context window, within which long sessions are then kept.
        data_dir: Holds traces, sessions and memory. Without one, they end with the agent.
        store: A postgresql:// URL, to keep those there and share them between machines.
        trace_retention_days: After which an ended session's trace is erased. 0: never.
        tool_threads: How many plain functions may run at once. By default 32.
        threads: The runtime's event loops. 0, the default, suits the machine.
        data_version: Names the data that the tools read. A worker with other data is refused.

    Listeners, for which no turn waits:
        detailed_events: Turns also tell every agent's text, model calls, retries, tool results and
            failures.
        on_turn: Given the id of each turn that is about to run here, and whether it is resumed.
        on_model_call: Given a `CallReport`.
        on_session_end: Given a `SessionEnd`, also of one that came while nothing was running.
    """

    @overload
    def __init__(
        self,
        prompt: str | Application,
        *,
        output: TypeForm[Output] = ...,
        result: TypeForm[Found] = ...,
        **options: Unpack[AgentOptions],
    ) -> None: ...
    @overload
    def __init__(
        self,
        prompt: str | Application,
        *,
        output: TypeForm[Output],
        result: object,
        **options: Unpack[AgentOptions],
    ) -> None: ...
    @overload
    def __init__(
        self,
        prompt: str | Application,
        *,
        output: object = ...,
        result: object = ...,
        **options: Unpack[AgentOptions],
    ) -> None: ...
    def __init__(
        self,
        prompt: str | Application,
        *,
        output: object = None,
        result: object = None,
        **options: Unpack[AgentOptions],
    ) -> None:
        self._engine = Engine(Definition(prompt, output, result, options))

    def run(
        self,
        text: str,
        *,
        session: str = "",
        user: str = "",
        credentials: Mapping[str, str] | None = None,
        key: str = "",
        files: Iterable[File | str | os.PathLike[str]] = (),
        **options: Unpack[TurnOptions],
    ) -> Result[Output, Found]:
        """Runs one turn. Raises `TurnError` if it fails; Ctrl-C cancels it.

        Args:
            session: Continues or opens that session. By default the turn has a new one.
            user: Owns the session, and has the long-term memory.
            credentials: Secrets for this turn's tools.
            key: For a day, a repeat with this user's key gets the same turn, in any process.
            files: Pictures and PDFs, or their paths.
            earlier: What the user and the assistant have said elsewhere, for a new session.
            pinned: The turn is never evicted or compacted.
            id: Your own, to find the turn in the traces by.
            fingerprint: What a repeat of the key must have in common. By default, session and text.
            traceparent: The W3C context of its spans' parent. By default, the current span's.
        """
        request = _request(text, session, user, credentials, key, files, options)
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
        **options: Unpack[TurnOptions],
    ) -> Result[Output, Found]:
        """As `run`, with async tools on this event loop. Cancelling the task cancels the turn."""
        for other in self._engine.ending_in(session):
            await other._suspend()
        request = _request(text, session, user, credentials, key, files, options)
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
        **options: Unpack[TurnOptions],
    ) -> Turn[Output, Found]:
        """Begins a turn. Its async tools run on the running loop, if any.

        It returns once the session is open, and raises if that is refused. On an event loop it
        does as `submit`.
        """
        loop = running_loop()
        request = _request(text, session, user, credentials, key, files, options)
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
        **options: Unpack[TurnOptions],
    ) -> Turn[Output, Found]:
        """As `start`, but it never waits for the store. Waiting for the turn raises a refusal."""
        request = _request(text, session, user, credentials, key, files, options)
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
        **options: Unpack[ForkTurnOptions],
    ) -> Turn[Output, Found]:
        """As `start`, but the turn begins with an executor for each demand, which no model plans.

        Args:
            text: A request to answer from their results. Without one, the turn ends with its forks.
        """
        refuse_unknown(options, ForkTurnOptions, "a fork")
        of_fork: Any = dict(options)
        of_turn: Any = {
            name: of_fork.pop(name) for name in options if name in TurnOptions.__annotations__
        }
        fork = self._engine.fork_request(demands, of_fork) | {"summarise": bool(text)}
        loop = running_loop()
        request = _request(text, session, user, credentials, key, files, of_turn) | {"fork": fork}
        return self._start("submit" if loop else "start", request, loop, listens=True)

    def map(
        self,
        rows: Iterable[object] | str | os.PathLike[str],
        *,
        progress: bool | None = None,
        **options: Unpack[JobOptions],
    ) -> Job[Output, Found]:
        """One executor for each row. With `out` or `name`, the same call again resumes.

        Args:
            rows: Dicts, dataclasses or strings; or a file of CSV or JSON Lines.
            progress: Whether to draw a bar on standard error. By default, on a terminal.
        """
        return Job(self._engine, rows, options, progress)

    def rerun(
        self,
        trace: str | os.PathLike[str],
        *,
        tools: RerunTools = "read_only",
        live: bool = False,
        save: str | os.PathLike[str] = "",
        credentials: Mapping[str, str] | None = None,
    ) -> Rerun:
        """Runs a recorded session's requests against the recorded model, and says what has changed.

        Args:
            tools: Those that run. The others give their recorded results.
            live: A request that the recording lacks goes to the agent's model.
            save: Where today's trace is written.
        """
        options = {"tools": tools, "live": live, "save": save, "credentials": credentials}
        order = {"trace": trace, "options": options}
        return read_rerun(self._engine.trial("rerun", order), self._engine.loaders)

    def load(self, requests: str | Iterable[str], **options: Unpack[LoadOptions]) -> LoadReport:
        """A load test of its own model and tools. Turns take the requests in turn."""
        return LoadReport(self._engine.trial("load", {"options": load_order(requests, options)}))

    def find_turn(
        self, id: str = "", *, key: str = "", user: str = ""
    ) -> Turn[Output, Found] | None:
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
    ) -> Turn[Output, Found]:
        """Lets a pending call run, with other `arguments` if given, and carries its turn on."""
        request = {"session": session, "credentials": credentials or {}}
        decision = {"call": call, "approved": True, "arguments": arguments, "reason": ""}
        return self._engine.decide(request, [decision], running_loop())

    def deny(
        self,
        session: str,
        call: str,
        *,
        reason: str = "",
        credentials: Mapping[str, str] | None = None,
    ) -> Turn[Output, Found]:
        """Refuses a pending call, for a reason that the model reads, and carries its turn on."""
        request = {"session": session, "credentials": credentials or {}}
        decision = {"call": call, "approved": False, "arguments": None, "reason": reason}
        return self._engine.decide(request, [decision], running_loop())

    def resume(
        self, session: str, *, credentials: Mapping[str, str] | None = None
    ) -> Turn[Output, Found] | None:
        """Carries on the turn that a crash cut short, if any, and repeats no recorded call."""
        request = {"session": session, "credentials": credentials or {}}
        return self._engine.launch("resume", request, running_loop(), listens=True)

    def sessions(self, user: str | None = None) -> list[dict[str, Any]]:
        return list(self._engine.command("sessions", None if user is None else [user])["sessions"])

    def session(self, session: str) -> dict[str, Any]:
        """What `tine session show --json` prints."""
        return dict(self._engine.command("session", [session]))

    def import_session(self, session: str, earlier: Earlier, *, user: str = "") -> None:
        """Gives a new session what was said elsewhere. It does nothing to one that has begun."""
        self._engine.command("import_session", [session, user, write_messages(earlier)])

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

    def export_memory(self, user: str) -> dict[str, Any]:
        """What `tine memory export` prints."""
        return dict(self._engine.command("export_memory", [user]))

    def remember(
        self,
        user: str,
        key: str,
        text: str,
        *,
        hard: bool = True,
        keywords: Sequence[str] = (),
        scope: Sequence[str] = (),
    ) -> str:
        """Stores an entry such as "dislike:material:plastic", and returns its canonical key."""
        statement = {"key": key, "text": text, "hard": hard, "keywords": keywords, "scope": scope}
        return str(self._engine.command("remember", [user, statement]))

    def forget(self, user: str, key_or_word: str) -> list[str]:
        """Erases the entries that it names, and returns their keys."""
        return list(self._engine.command("forget", [user, key_or_word]))

    def forget_user(self, user: str) -> None:
        """Erases the user's memory, sessions and traces."""
        self._engine.command("forget_user", [user])

    @property
    def cluster_port(self) -> int:
        """The port of the setting `cluster.listen`; 0 without one."""
        return int(self._engine.command("cluster", None)["port"])

    @property
    def workers(self) -> int:
        """Those that have joined this agent and are still there."""
        return int(self._engine.command("cluster", None)["workers"])

    def work(
        self,
        join: Sequence[str],
        *,
        lacks: Sequence[str] = (),
        executors: int | None = None,
        on_joined: Callable[[str], object] | None = None,
    ) -> None:
        """Hosts executors for the same agent in other processes, until this one is closed.

        Ctrl-C closes it.

        Args:
            join: The `cluster.listen` of each.
            lacks: Tools that cannot run here.
            executors: At once, on each event loop.
            on_joined: Given an address, also after each lost connection.
        """
        options: dict[str, object] = {"join": join, "lacks": lacks}
        if executors is not None:
            options["executors"] = executors
        if on_joined is not None:
            options["on_joined"] = self._engine.hooks.listener(
                "on_joined", on_joined, lambda at: (at,)
            )
        # On a thread, because Ctrl-C cannot interrupt the native wait.
        with ThreadPoolExecutor(1, "tine-worker") as pool:
            try:
                pool.submit(self._engine.command, "work", options).result()
            except KeyboardInterrupt:
                self.close()
                raise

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
    ) -> Turn[Output, Found]:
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
    options: TurnOptions,
) -> dict[str, Any]:
    if isinstance(files, File | str | os.PathLike):
        raise UsageError("files must be a list of them", "bad_input")
    refuse_unknown(options, TurnOptions, "a turn")
    return {
        "traceparent": current_traceparent(),
        **options,
        "earlier": write_messages(options.get("earlier", ())),
        "files": [file if isinstance(file, File) else File.read(file) for file in files],
        "text": text,
        "session": session,
        "user": user,
        "credentials": credentials or {},
        "key": key,
    }
