"""One call of a user's function: a tool, an approval, a hook or a model."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from ._bridge import checked, encode, encode_result, native
from ._errors import Error
from ._threads import OwnLoop, Pool
from ._turn import Turn

log = logging.getLogger("tine")


class FunctionCall:
    """Answers the runtime exactly when the function has really ended, however it ends."""

    def __init__(
        self,
        bridge: native.Bridge,
        number: int,
        registry: dict[int, FunctionCall],
        own_loop: OwnLoop,
        turn: Turn | None,
    ) -> None:
        self.name = "a call"
        self.error_code = "tool_failed"
        self.finish: Callable[[Any], object] = lambda result: result
        """Turns what the function returned into what the runtime gets."""
        self.cancelled = threading.Event()
        self._bridge = bridge
        self._number = number
        self._registry = registry
        self._own_loop = own_loop
        self._turn = turn
        self._variables = turn._variables.copy() if turn else contextvars.Context()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._task: asyncio.Task[None] | None = None
        registry[number] = self

    def run_on_thread(self, pool: Pool, function: Callable[[], object]) -> None:
        def work() -> None:
            if self.cancelled.is_set():
                return self._give_up()
            try:
                result = self._variables.run(function)
                if inspect.isawaitable(result):  # A plain wrapper around an async function.
                    self.run_on_loop(lambda: result)
                else:
                    self._succeed(result)
            except BaseException as cause:  # Even sys.exit() costs only this call.
                self.fail(cause)

        pool.submit(work)

    def run_on_loop(self, function: Callable[[], Any]) -> None:
        self._loop = (self._turn and self._turn._loop) or self._own_loop.get()
        self._loop.call_soon_threadsafe(self._start_task, function)

    def cancel(self) -> None:
        self.cancelled.set()
        if self._loop is None:
            return
        try:
            self._loop.call_soon_threadsafe(self._cancel_task)
        except RuntimeError:  # The loop has closed, so the task will never end.
            self._give_up()

    def fail(self, cause: BaseException) -> None:
        if isinstance(cause, Error):
            is_plain = cause.code == "tool_failed" and self.error_code == "rejected"
            self._send_error(self.error_code if is_plain else cause.code, str(cause))
            return
        log.warning("%s raised an exception", self.name, exc_info=cause)
        try:
            message = f"{type(cause).__name__}: {cause}".removesuffix(": ")
        except Exception:
            message = type(cause).__name__
        self._send_error(self.error_code, message)

    def _start_task(self, function: Callable[[], Awaitable[object]]) -> None:
        task = self._task = asyncio.create_task(
            self._await(function), name=f"tine: {self.name}", context=self._variables
        )
        # This also covers a task that is cancelled before its first step.
        task.add_done_callback(lambda _: self._give_up())
        if self._turn:
            self._turn._tasks.add(task)
            task.add_done_callback(self._turn._tasks.discard)
        if self.cancelled.is_set():
            self._cancel_task()

    async def _await(self, function: Callable[[], Awaitable[object]]) -> None:
        try:
            self._succeed(await function())
        except (Exception, SystemExit) as cause:
            self.fail(cause)

    def _cancel_task(self) -> None:
        # A second cancellation would interrupt the function's own cleaning up.
        if self._task is not None and not self._task.cancelling():
            self._task.cancel()

    def _succeed(self, result: object) -> None:
        answer = self.finish(result)
        try:
            checked(self._bridge.reply, self._number, encode_result(answer))
        except Error as cause:
            raise Error(f"{self.name} gave an unusable result: {cause}", self.error_code) from None
        self._registry.pop(self._number, None)

    def _give_up(self) -> None:
        self._task = None
        if self._number in self._registry:
            self._send_error("cancelled", f"{self.name} was cancelled")

    def _send_error(self, code: str, message: str) -> None:
        self._bridge.fail(self._number, encode({"code": str(code), "message": message}))
        self._registry.pop(self._number, None)
