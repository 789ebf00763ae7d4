"""The larger arguments of an agent."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

from ._bridge import native


class Limits(TypedDict, total=False):
    """Guards that hold whatever the model does. include/tine/limits.hpp gives the defaults."""

    depth: int
    fork_rounds: int
    fork_width: int
    demands: int
    executor_steps: int
    executor_timeout_s: float
    executor_searches: int
    turn_steps: int
    turn_timeout_s: float
    turn_tokens: int
    turn_cost: float
    calls_per_reply: int
    reuse_repeated_calls: bool
    request_bytes: int
    result_bytes: int
    dispatch_result_bytes: int
    turns_in_flight: int
    queued_tools: int
    reply_retries: int
    turn_executors: int
    file_bytes: int


@dataclass(frozen=True)
class Application:
    """A prompt with its tools and checks, which an `Agent` takes in place of a bare prompt."""

    _definition: dict[str, Any] = field(repr=False)
    _default_model: native.Model | None = field(default=None, repr=False)
