"""What a tool or an approver knows of its call."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar, Unpack

from ._errors import UsageError
from ._join import ForkOptions
from ._messages import Message
from ._results import Fork
from ._schema import demand_as
from ._threads import running_loop

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Context:
    """Given to a tool's parameter of this type, which the model does not see."""

    user: str = ""
    session: str = ""
    request: str = ""
    """The user's words in this turn."""
    demand: dict[str, Any] | None = None
    """The calling executor's. None for the main agent."""
    memory: Any = None
    """The user's recalled entries, in an agent with long-term memory."""
    idempotency_key: str = ""
    credentials: dict[str, str] = field(default_factory=dict, repr=False)
    """The turn's. The runtime never traces them or shows them to the model."""
    deadline: float = float("inf")
    """On the clock of `time.monotonic`."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set once nobody waits for the result."""
    state: dict[str, Any] = field(default_factory=dict)
    """The session's. Only the changes of a tool with `plans=True` are kept."""
    notes: dict[str, Any] = field(default_factory=dict)
    """What a tool puts here goes to the trace, and the model never sees it."""
    max_result_bytes: int = 0
    """A longer result reaches the model cut short."""
    max_file_bytes: int = 0
    """A larger `File` in the result is left out."""
    _fork: Callable[[Iterable[object], ForkOptions], Future[list[Fork]]] | None = field(
        default=None, repr=False
    )
    _history: Callable[[], list[Message]] = field(default=list, repr=False)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def history(self) -> list[Message]:
        """The caller's, before the reply that makes this call. Read it before the call ends."""
        return self._history()

    def demand_as(self, kind: type[T]) -> T:
        """The demand as the type that the agent was given as `demand`."""
        return demand_as(kind, self.demand)

    def fork(self, demands: Iterable[object], **options: Unpack[ForkOptions]) -> list[Fork]:
        """For a tool with `forks=True`: runs an executor for each demand, within this turn."""
        if running_loop():
            raise UsageError("this would block the event loop; use `await context.afork(...)`")
        return self._start_fork(demands, options).result()

    async def afork(self, demands: Iterable[object], **options: Unpack[ForkOptions]) -> list[Fork]:
        """As `fork`, for an async tool."""
        return await asyncio.wrap_future(self._start_fork(demands, options))

    def _start_fork(self, demands: Iterable[object], options: ForkOptions) -> Future[list[Fork]]:
        if self._fork is None:
            raise UsageError("a tool can fork only in a turn")
        return self._fork(demands, options)
