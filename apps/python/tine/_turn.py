"""A running turn, for threads and for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import functools
import queue
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from typing import Any, Protocol

from ._errors import UsageError
from ._generic import Found, Generic, Output
from ._results import Event, Result, TurnError
from ._threads import running_loop


class Host(Protocol):
    """What runs a turn."""

    def cancel(self, turn: Turn) -> None: ...
    def needs_loop(self, loop: asyncio.AbstractEventLoop | None, turn: Turn) -> bool: ...


class Turn(Generic[Output, Found]):
    """A turn under way. Wait for it, await it, or loop over its events with `for` or `async for`.

    Whatever interrupts one of those cancels the turn: Ctrl-C, a task's cancellation, or leaving
    the loop early. A turn from `Agent.find_turn` is only cancelled by `cancel`.
    """

    def __init__(
        self,
        engine: Host,
        number: int,
        session: str,
        loop: asyncio.AbstractEventLoop | None,
        *,
        is_own: bool,
    ) -> None:
        self.id = ""
        """For `Agent.find_turn`, in any process."""
        self._is_own = is_own
        self._refusal: Exception | None = None
        self._engine = engine
        self._number = number
        self._session = session
        self._loop = loop
        self._variables = contextvars.copy_context()
        self._events: list[Event] = []
        self._result: Result[Output, Found] | None = None
        self._cancel_asked = False
        self._tasks: set[asyncio.Task[None]] = set()
        # No lock guards these, since Ctrl-C could leave one held.
        self._wakers: set[Callable[[], object]] = set()

    @property
    def done(self) -> bool:
        return self._result is not None or self._refusal is not None

    def cancel(self) -> None:
        """Closes its sockets and cancels its tools. It then fails with the code "cancelled"."""
        self._cancel_asked = True
        self._engine.cancel(self)

    def wait(self) -> Result[Output, Found]:
        """Blocks until the turn has ended. Raises `TurnError` if it failed."""
        self._block_or_cancel(lambda: False)
        return self._outcome()

    def __await__(self) -> Generator[Any, None, Result[Output, Found]]:
        return self._await_outcome().__await__()

    def __iter__(self) -> Iterator[Event]:
        seen = 0
        try:
            while not self.done or self._has_event(seen):
                self._block_or_cancel(functools.partial(self._has_event, seen))
                while self._has_event(seen):
                    yield self._events[seen]
                    seen += 1
        except GeneratorExit:
            if self._is_own:
                self.cancel()
            raise
        if not self._cancel_asked:
            self._outcome()

    async def __aiter__(self) -> AsyncIterator[Event]:
        seen = 0
        try:
            while not self.done or self._has_event(seen):
                await self._suspend_or_cancel(functools.partial(self._has_event, seen))
                while self._has_event(seen):
                    yield self._events[seen]
                    seen += 1
        except (GeneratorExit, asyncio.CancelledError):
            if self._is_own:
                self.cancel()
            raise
        if not self._cancel_asked:
            self._outcome()

    def _has_event(self, index: int) -> bool:
        return index < len(self._events)

    def _wake(self) -> None:
        for wake in self._wakers.copy():
            with contextlib.suppress(RuntimeError):  # Its event loop has closed.
                wake()

    def _outcome(self) -> Result[Output, Found]:
        if self._refusal is not None:
            raise self._refusal
        assert self._result is not None
        if self._result.error is None:
            return self._result
        error = TurnError(str(self._result.error), self._result.error.code)
        error.result = self._result
        raise error

    def _block(self, ready: Callable[[], bool] = lambda: False) -> None:
        """Until `ready` or the turn's end."""
        signals: queue.SimpleQueue[None] = queue.SimpleQueue()
        wake = functools.partial(signals.put, None)
        self._wakers.add(wake)
        try:
            while not (self.done or ready()):
                signals.get()
        finally:
            self._wakers.discard(wake)

    def _block_or_cancel(self, ready: Callable[[], bool]) -> None:
        try:
            if not self.done and self._engine.needs_loop(running_loop(), self):
                raise UsageError(
                    "this would block the event loop that the agent's async functions run on; "
                    "use `await` or `async for`",
                    "bad_input",
                )
            self._block(ready)
        except BaseException:
            if self._is_own:
                self.cancel()
                self._block()
            raise

    async def _suspend(self, ready: Callable[[], bool] = lambda: False) -> None:
        changed = asyncio.Event()
        wake = functools.partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        self._wakers.add(wake)
        try:
            while not (self.done or ready()):
                await changed.wait()
                changed.clear()
        finally:
            self._wakers.discard(wake)

    async def _suspend_or_cancel(self, ready: Callable[[], bool]) -> None:
        try:
            await self._suspend(ready)
        except asyncio.CancelledError:
            if self._is_own:
                self.cancel()
                await self._suspend()
                await self._let_tools_clean_up()
            raise

    async def _await_outcome(self) -> Result[Output, Found]:
        await self._suspend_or_cancel(lambda: False)
        if self._cancel_asked:
            await self._let_tools_clean_up()
        return self._outcome()

    async def _let_tools_clean_up(self) -> None:
        if self._loop is asyncio.get_running_loop() and self._tasks:
            await asyncio.wait(self._tasks.copy())
