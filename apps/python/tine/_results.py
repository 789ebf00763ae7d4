"""What a turn reports, live or replayed."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ._bridge import checked, native
from ._errors import Error


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    """Includes the cached ones."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    """None without prices."""
    model_calls: int = 0
    uncounted_calls: int = 0
    """Replies that gave no token counts."""


@dataclass(frozen=True, slots=True)
class Fork:
    """One executor."""

    index: int
    demand: dict[str, Any]
    status: Literal["running", "found", "not_found", "failed", "timed_out", "cancelled"]
    result: Any
    error: Error | None
    partial: Any = None
    """What it had gathered, if a limit stopped it."""
    forks: list[Fork] = field(default_factory=list)
    """Its own executors."""
    lost: bool = False
    """The join set it aside: it was cancelled, not good or not the best."""
    score: float | None = None
    """Its votes or its number, in a join for the best."""


@dataclass(frozen=True, slots=True)
class PendingCall:
    """A call that waits for `Agent.approve` or `Agent.deny`."""

    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Result:
    status: Literal["answered", "partial", "not_found", "needs_input", "needs_approval", "failed"]
    text: str
    items: list[dict[str, Any]]
    """The cards to show with the text, in an application that has any."""
    forks: list[Fork]
    usage: Usage
    session: str
    trace: Path | None
    """None without a `data_dir`, or with a `store`."""
    error: Error | None
    resumed: Result | None
    """The turn that a crash had cut short, and that was finished first."""
    output: Any = None
    """The typed answer, in an agent with `output`."""
    limits: dict[str, str] = field(default_factory=dict)
    """What each limit that was reached did, by its name."""
    pending: list[PendingCall] = field(default_factory=list)
    may_go_on: bool = False
    """Beside an error: the turn was interrupted, not ended, and may yet be resumed."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened during a turn. More kinds may be added."""

    kind: Literal[
        "fork_started", "tool_called", "fork_finished", "merging", "text", "notice", "limit"
    ]
    agent: str
    """Within the session: "1" is a turn's main agent, "1/1/0" an executor."""
    text: str
    """The next piece of the answer, the tool's name, why the answer was replaced, or the limit."""
    fork: Fork | None
    arguments: dict[str, Any] | None
    """Of the tool that was called."""


@dataclass(frozen=True, slots=True)
class TurnView:
    """What a merge step is given."""

    request: str
    user: str
    forks: list[Fork]
    steps: dict[str, Any]
    """The outputs of the steps before it."""


@dataclass(frozen=True, slots=True)
class Replay:
    turns: list[Result]
    """Those that ended, as the agents decided them again."""
    steps: int
    unfinished_turns: int
    divergence: str | None
    """The first step that did not do what the trace says. None if the replay is exact."""
    older_turns: int = 0
    """Of an earlier version: read as recorded, and not decided again."""


@dataclass(frozen=True, slots=True)
class Row:
    """What came of one row of a job."""

    key: str
    row: dict[str, Any]
    status: Literal["found", "not_found", "failed", "timed_out", "cancelled"]
    result: Any
    error: Error | None
    data: Any
    """What the application adds, such as the shop's offers."""
    usage: Usage
    trace: str
    """Of its shard. Empty in a job that keeps nothing."""
    agent: str
    """Its executor in that trace."""


@dataclass(frozen=True, slots=True)
class JobReport:
    """Its counts and usage cover all runs of the job. Any status but "done" can be resumed."""

    status: Literal["running", "done", "tried", "capped", "failing", "stopped"]
    message: str
    """Why it is capped or failing."""
    rows: int
    found: int
    not_found: int
    failed: int
    usage: Usage
    rows_per_s: float
    seconds_left: float | None
    expected_cost: float | None
    """Of all the rows."""
    text: str | None
    """The answer of the reduce."""
    output: Any
    """The same, typed, in an agent with `output`."""


@dataclass(frozen=True, slots=True)
class Loaders:
    """Make an agent's own types of its typed answer and its executors' results."""

    output: Callable[[Any], Any] = lambda value: value
    result: Callable[[Any], Any] = lambda value: value


def replay(trace: str | os.PathLike[str]) -> Replay:
    """Runs a trace again with no model, tool or merge step, and checks each step."""
    data = json.loads(checked(native.replay, os.fsencode(trace)))
    return Replay(**data | {"turns": [read_result(turn, Loaders()) for turn in data["turns"]]})


def _load(data: dict[str, Any], key: str, loader: Callable[[Any], Any]) -> None:
    """A type's own code may refuse what its schema allows. The JSON then stays, as a failure."""
    if data[key] is None:
        return
    try:
        data[key] = loader(data[key])
    except Exception as cause:
        message = f"the {key} was refused by its type: {type(cause).__name__}: {cause}"
        data.update(status="failed", error={"code": "invalid_result", "message": message})


def read_fork(data: dict[str, Any], loaders: Loaders) -> Fork:
    if data["status"] == "found":
        _load(data, "result", loaders.result)
    data["forks"] = [read_fork(fork, loaders) for fork in data["forks"]]
    data["error"] = data["error"] and Error(**data["error"])
    return Fork(**data)


def read_result(data: dict[str, Any], loaders: Loaders) -> Result:
    _load(data, "output", loaders.output)
    return Result(
        status=data["status"],
        text=data["text"],
        items=data["items"] or [],
        forks=[read_fork(fork, loaders) for fork in data["forks"]],
        usage=Usage(**data["usage"]),
        session=data["session"],
        trace=Path(data["trace"]) if data["trace"].startswith("/") else None,
        error=data["error"] and Error(**data["error"]),
        resumed=data["resumed"] and read_result(data["resumed"], loaders),
        output=data["output"],
        limits=data["limits"],
        pending=[PendingCall(**call) for call in data["pending"]],
        may_go_on=data["may_go_on"],
    )


def read_event(data: dict[str, Any], loaders: Loaders) -> Event:
    if data["kind"] == "fork_started":
        data["fork"]["status"] = "running"
    data["fork"] = data["fork"] and read_fork(data["fork"], loaders)
    return Event(**data)


def read_turn_view(data: dict[str, Any], loaders: Loaders) -> TurnView:
    data["forks"] = [read_fork(fork, loaders) for fork in data["forks"]]
    return TurnView(**data)


def _read_usage(data: dict[str, Any]) -> Usage:
    return Usage(*(data[name] for name in Usage.__match_args__))


def read_row(data: dict[str, Any], loaders: Loaders) -> Row:
    if data["status"] == "found":
        _load(data, "result", loaders.result)
    data.update(error=data["error"] and Error(**data["error"]), usage=_read_usage(data["usage"]))
    return Row(**data)


def read_job_report(data: dict[str, Any], loaders: Loaders) -> JobReport:
    output = None if data["output"] is None else loaders.output(data["output"])
    data.update(usage=_read_usage(data["usage"]), output=output)
    return JobReport(**data)
