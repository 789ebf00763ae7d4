"""What a turn reports, live or replayed."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

from ._bridge import checked, encode_result, native
from ._errors import Error
from ._generic import Found, Generic, Output
from ._messages import Message, read_messages
from ._schema import demand_as

T = TypeVar("T")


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
    cache_write_tokens: int = 0
    """Part of the input."""
    uncounted_cache_calls: int = 0
    """Replies that gave counts, but none of cached tokens."""


@dataclass(frozen=True, slots=True)
class Fork(Generic[Found]):
    """One executor."""

    index: int
    demand: dict[str, Any]
    status: Literal["running", "found", "not_found", "failed", "timed_out", "cancelled"]
    result: Found
    """Of the agent's `result` type only if the status is "found"."""
    error: Error | None
    partial: Any = None
    """What it had gathered, if a limit stopped it."""
    forks: list[Fork[Found]] = field(default_factory=list)
    """Its own executors."""
    lost: bool = False
    """The join set it aside: it was cancelled, not good or not the best."""
    score: float | None = None
    """Its votes or its number, in a join for the best."""
    data: Any = None
    """What `check_result` added for the program."""

    def demand_as(self, kind: type[T]) -> T:
        """The demand as the type that the agent was given as `demand`."""
        return demand_as(kind, self.demand)


@dataclass(frozen=True, slots=True)
class PendingCall:
    """A call that waits for `Agent.approve` or `Agent.deny`."""

    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Result(Generic[Output, Found]):
    status: Literal["answered", "partial", "not_found", "needs_input", "needs_approval", "failed"]
    text: str
    items: list[dict[str, Any]]
    """The cards to show with the text, in an application that has any."""
    forks: list[Fork[Found]]
    usage: Usage
    session: str
    trace: Path | None
    """None without a `data_dir`, or with a `store`."""
    error: Error | None
    resumed: Result[Output, Found] | None
    """The turn that a crash had cut short, and that was finished first."""
    output: Output = None  # type: ignore[assignment]
    """Of the agent's `output` type. None if the turn waits for the user, or code answered."""
    limits: dict[str, str] = field(default_factory=dict)
    """What each limit that was reached did, by its name."""
    pending: list[PendingCall] = field(default_factory=list)
    may_go_on: bool = False
    """Beside an error: the turn was interrupted, not ended, and may yet be resumed."""
    sources: list[dict[str, Any]] = field(default_factory=list)
    """The passages that the text cites, in an agent with documents."""

    def to_dict(self) -> dict[str, Any]:
        """As values that `json` can write."""
        return as_data(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


class TurnError(Error):
    """A turn began but ended with no answer."""

    result: Result
    """With its forks, usage and trace."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened during a turn. More kinds may be added."""

    kind: Literal[
        "fork_started",
        "tool_called",
        "fork_finished",
        "merging",
        "text",
        "notice",
        "limit",
        # With `detailed_events`:
        "agent_text",
        "model_called",
        "model_retried",
        "model_finished",
        "tool_finished",
        "agent_failed",
    ]
    agent: str
    """Within the session: "1" is a turn's main agent, "1/1/0" an executor."""
    text: str
    """The next piece of text, a tool's or a model's name, a notice, or the limit."""
    fork: Fork | None
    arguments: dict[str, Any] | None
    """Of the tool that was called."""
    session: str = ""
    call: str = ""
    """The same in all events of one call of a model or a tool, within its agent."""
    result: Any = None
    """A tool's; or a model's, as {"text", "calls"}."""
    error: Error | None = None
    usage: Usage | None = None
    """Of a model call that has finished."""
    seconds: float = 0
    """That a finished call took."""

    def to_dict(self) -> dict[str, Any]:
        """The members that are set, as values that `json` can write."""
        return {
            name: value
            for name, value in as_data(self).items()
            if value is not None and (value or name in ("result", "arguments"))
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer as the model gave it."""

    text: str
    tool: str
    """The tool that ended the turn, if one did."""
    arguments: Any
    """That tool's, or the typed answer as JSON."""
    output: Any = None
    """The typed answer, in an agent with `output`."""


@dataclass(frozen=True, slots=True)
class TurnView:
    """The turn so far, as merge steps, sections and checks are given it."""

    request: str
    user: str
    forks: list[Fork]
    steps: dict[str, Any]
    """The outputs of the merge steps that have run."""
    history: list[Message] = field(default_factory=list, repr=False)
    """The whole session's."""
    turn_start: int = 0
    """Where this turn begins in `history`."""
    shown_items: list[dict[str, Any]] = field(default_factory=list)
    """The cards that the session showed last."""
    state: dict[str, Any] = field(default_factory=dict)
    memory: Any = None
    tasks: list[str] = field(default_factory=list)
    """That a planning tool was given in this turn."""
    draft: Draft | None = None
    """Set for `check_answer`, and for `fallback` if the model gave one."""


@dataclass(frozen=True, slots=True)
class ExecutorView:
    """An executor that has concluded, as `check_result` is given it."""

    demand: dict[str, Any]
    history: list[Message] = field(repr=False)
    """It ends with the last reply, which is empty if the executor was stopped."""
    status: Literal["found", "not_found"]
    result: Any
    """That reply's text, or its value of the agent's `result` type."""

    def demand_as(self, kind: type[T]) -> T:
        """The demand as the type that the agent was given as `demand`."""
        return demand_as(kind, self.demand)


@dataclass(frozen=True, slots=True)
class CallReport:
    """A model call that has ended."""

    usage: Usage
    error: Error | None
    queued_s: float
    removed_tokens: dict[str, int]
    """To make room for it, by kind."""
    passages_supplied: int
    passages_cited: int


@dataclass(frozen=True, slots=True)
class SessionEnd:
    session: str
    user: str
    expired: bool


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
class Row(Generic[Found]):
    """What came of one row of a job."""

    key: str
    row: dict[str, Any]
    status: Literal["found", "not_found", "failed", "timed_out", "cancelled"]
    result: Found
    error: Error | None
    data: Any
    """What the application adds, such as the shop's offers."""
    usage: Usage
    trace: str
    """Of its shard. Empty in a job that keeps nothing."""
    agent: str
    """Its executor in that trace."""
    partial: Any = None
    """What it had gathered, if a limit stopped it."""
    forks: list[Fork[Found]] = field(default_factory=list)
    """Its own executors."""


@dataclass(frozen=True, slots=True)
class JobReport(Generic[Output]):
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
    output: Output
    """The same, typed, in an agent with `output`."""


@dataclass(frozen=True, slots=True)
class Loaders:
    """Make an agent's own types of its typed answer and its executors' results."""

    output: Callable[[Any], Any] = lambda value: value
    result: Callable[[Any], Any] = lambda value: value


def as_data(record: Event | Result) -> dict[str, Any]:
    def written(value: object) -> object:
        if isinstance(value, Error):
            return {"code": value.code, "message": str(value)}
        if isinstance(value, Event | Result | Fork):
            return {each.name: written(getattr(value, each.name)) for each in fields(value)}
        return [written(each) for each in value] if isinstance(value, list) else value

    return dict(json.loads(encode_result(written(record))))


def replay(trace: str | os.PathLike[str]) -> Replay:
    """Runs a trace again with no model, tool or merge step, and checks each step."""
    data = json.loads(checked(native.replay, os.fsencode(trace)))
    return Replay(**data | {"turns": [read_result(turn, Loaders()) for turn in data["turns"]]})


def _load(data: dict[str, Any], key: str, loader: Callable[[Any], Any]) -> None:
    """A type's own code may refuse what it once allowed, or what a check has put in its place.

    The JSON then stays, as a failure.
    """
    if data[key] is None:
        return
    try:
        data[key] = loader(data[key])
    except Exception as cause:
        message = f"the {key} was refused by its type: {cause}"
        data.update(status="failed", error={"code": "invalid_result", "message": message})


def _read_finding(data: dict[str, Any], loaders: Loaders) -> dict[str, Any]:
    """Its members stand beside those of its fork or its row."""
    data.update(data.pop("finding"))
    if data["status"] == "found":
        _load(data, "result", loaders.result)
    data["forks"] = [read_fork(fork, loaders) for fork in data["forks"]]
    data["error"] = data["error"] and Error(**data["error"])
    return data


def read_fork(data: dict[str, Any], loaders: Loaders) -> Fork:
    return Fork(**_read_finding(data, loaders))


def read_result(data: dict[str, Any], loaders: Loaders) -> Result:
    data.update(data.pop("answer"))
    _load(data, "output", loaders.output)
    data.update(
        items=data["items"] or [],
        sources=data["sources"] or [],
        forks=[read_fork(fork, loaders) for fork in data["forks"]],
        usage=Usage(**data["usage"]),
        trace=Path(data["trace"]) if data["trace"].startswith("/") else None,
        error=data["error"] and Error(**data["error"]),
        resumed=data["resumed"] and read_result(data["resumed"], loaders),
        limits={each["limit"]: each["message"] for each in data["limits"]},
        pending=[PendingCall(**call) for call in data["pending"]],
    )
    return Result(**data)


def read_event(data: dict[str, Any], loaders: Loaders) -> Event:
    if data["kind"] == "fork_started":
        data["fork"]["finding"]["status"] = "running"
    data["fork"] = data["fork"] and read_fork(data["fork"], loaders)
    data["error"] = data["error"] and Error(**data["error"])
    data["usage"] = data["usage"] and Usage(**data["usage"])
    return Event(**data)


def read_turn_view(data: dict[str, Any], loaders: Loaders) -> TurnView:
    if (draft := data["draft"]) and draft["tool"] == "give_answer":
        draft["output"] = loaders.output(draft["arguments"])
    data.update(
        forks=[read_fork(fork, loaders) for fork in data["forks"]],
        history=read_messages(data["history"]),
        shown_items=data["shown_items"] or [],
        state=data["state"] or {},
        draft=draft and Draft(**draft),
    )
    return TurnView(**data)


def read_call_report(data: dict[str, Any]) -> CallReport:
    data.update(usage=Usage(**data["usage"]), error=data["error"] and Error(**data["error"]))
    return CallReport(**data)


def read_row(data: dict[str, Any], loaders: Loaders) -> Row:
    data.update(row=data.pop("demand"), usage=Usage(**data["usage"]))
    _read_finding(data, loaders)
    del data["lost"], data["score"]  # Rows have no join.
    return Row(**data)


def read_job_report(data: dict[str, Any], loaders: Loaders) -> JobReport:
    answer = data.pop("answer") or {"text": None, "output": None}
    output = None if answer["output"] is None else loaders.output(answer["output"])
    data.update(usage=Usage(**data["usage"]), text=answer["text"], output=output)
    return JobReport(**data)
