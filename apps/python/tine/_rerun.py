"""Today's agent against a recorded model."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ._results import Loaders, Result, read_result

RerunTools: TypeAlias = Literal["read_only", "all", "none"]


@dataclass(frozen=True, slots=True)
class Change:
    """One thing in which today's run differs from the recording."""

    kind: Literal["prompt", "tool_call", "tool_result", "reply", "result"]
    agent: str
    """Empty for the system prompt and the tools, which all agents share."""
    what: str
    recorded: str
    """Empty if there was none."""
    today: str
    """Empty if there is none."""


@dataclass(frozen=True, slots=True)
class Rerun:
    turns: list[Result]
    """Today's."""
    changes: list[Change]
    recorded_calls: int
    """Model calls that the recording answered."""
    live_calls: int
    unrun_tools: list[str]
    """They were called, and a change in them would not show."""
    flaw: str | None
    """Set if a model failed or the recording lacked something. This run is then no fit baseline."""
    report: str = field(repr=False)
    """The changes, for a person to read."""


def read_rerun(data: dict[str, Any], loaders: Loaders) -> Rerun:
    data["turns"] = [read_result(turn, loaders) for turn in data["turns"]]
    data["changes"] = [Change(**change) for change in data["changes"]]
    return Rerun(**data)
