"""When a fork ends, and which of its results count."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import UsageError
from ._json_schema import enforceable

Judge: TypeAlias = Callable[[Any], Awaitable[float] | float]
"""Given an executor's result. True counts as 1."""


@dataclass(frozen=True, kw_only=True)
class Join:
    """By default a fork waits for all. The parts combine.

    Args:
        first: Ends once so many results are good.
        deadline_s: Ends with what has arrived by then.
        stop_on_failure: Ends when an executor fails.
        schema: A JSON Schema that a good result meets.
        good: A judge that says whether a result is good.
        best: Only one good result counts: the most frequent, or the highest or lowest.
        by: What `best` goes by: a judge, or a member of the result. By default the whole result.

    A judge must be in the agent's own `join` or among its `judges`, so that a turn can be resumed
    in another process.
    """

    first: int = 0
    deadline_s: float = 0
    stop_on_failure: bool = False
    schema: Mapping[str, Any] | None = None
    good: Judge | None = None
    best: Literal["vote", "highest", "lowest"] | None = None
    by: Judge | str | None = None


class ForkOptions(TypedDict, total=False):
    """For one fork. What is left out is the agent's."""

    join: Join
    mode: Literal["fresh", "inherit"]
    hedge: bool
    width: int


class Judges:
    """An agent's judges, by the names that its traces know them by."""

    def __init__(self, functions: Iterable[Judge], join: Join | None) -> None:
        own = [each for each in (join.good, join.by) if callable(each)] if join else []
        self.by_name = {f"judge-{at}": each for at, each in enumerate([*own, *functions], 1)}

    def describe(self, join: Join) -> dict[str, Any]:
        if not isinstance(join, Join):
            raise UsageError(f"join must be a tine.Join, not {join!r}")
        if isinstance(join.schema, Mapping):
            enforceable(join.schema, "join.schema")
        parts = vars(join).items()
        return {name: self._name_of(part) for name, part in parts if part is not None}

    def request(self, demands: Iterable[object], options: ForkOptions) -> dict[str, Any]:
        if isinstance(demands, str | Mapping):
            raise UsageError("demands must be a list of them", "bad_input")
        request = {"demands": list(demands), **options}
        if "join" in options:
            request["join"] = self.describe(options["join"])
        return request

    def _name_of(self, part: object) -> object:
        if not callable(part):
            return part
        for name, function in self.by_name.items():
            if function == part:
                return name
        raise UsageError(f"{part!r} is no judge of this agent; pass it in Agent(judges=[...])")
