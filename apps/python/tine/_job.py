"""A job: one executor for each row."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import queue
import sys
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Literal, TypedDict

from ._bridge import encode
from ._engine import Engine
from ._errors import UsageError
from ._generic import Found, Generic, Output
from ._results import JobReport, Row, read_job_report, read_row
from ._threads import running_loop
from ._trace_context import current_traceparent

_BATCH = 1000

_Message = tuple[str, int, Any]


class JobOptions(TypedDict, total=False):
    """docs/jobs.md explains each."""

    out: str | os.PathLike[str]
    name: str
    key: str
    concurrency: int
    max_cost: float
    trial: int
    earlier: Literal["same", "keep", "restart"]
    retry_failed: bool
    skip_bad_rows: bool
    stop_if_failing: bool
    reduce: str
    credentials: Mapping[str, str]
    attach: list[str]
    traceparent: str


class Job(Generic[Output, Found]):
    """Loop over it with `for` or `async for` to get each `Row`; or wait for it, or await it.

    It runs only during one of those, and no faster than its rows are taken. Ctrl-C, a task's
    cancellation or leaving the loop stops it, to be resumed.
    """

    def __init__(
        self,
        engine: Engine,
        rows: Iterable[object] | str | os.PathLike[str],
        options: JobOptions,
        progress: bool | None,
    ) -> None:
        self.report: JobReport[Output] | None = None
        """How it stands, from its first step on."""
        self._engine = engine
        self._options = {"traceparent": current_traceparent(), **options}
        self._shows_progress = sys.stderr.isatty() if progress is None else progress
        self._has_begun = False
        self._file = ""
        self._rows: Iterator[object] = iter(())
        if isinstance(rows, str | os.PathLike):
            self._file = os.fsdecode(rows)
        elif isinstance(rows, Mapping) or hasattr(rows, "columns"):
            raise UsageError("rows must be a file, or an iterable that gives one dict for each row")
        else:
            self._rows = iter(rows)
        # No lock guards these, since Ctrl-C could leave one held.
        self._post: Callable[[_Message], object] = lambda message: None
        self._is_stopping = False
        self._question = 0

    def wait(self) -> JobReport[Output]:
        """Blocks until it is done or has stopped. The report's status says which."""
        if not self._has_begun:
            for _ in self._run(wants_rows=False):
                pass
        return self._last_report()

    def __iter__(self) -> Iterator[Row[Found]]:
        return self._run(wants_rows=True)

    def __await__(self) -> Generator[Any, None, JobReport[Output]]:
        return self._await_report().__await__()

    def __aiter__(self) -> AsyncIterator[Row[Found]]:
        return self._run_on_loop(wants_rows=True)

    async def _await_report(self) -> JobReport[Output]:
        if not self._has_begun:
            async for _ in self._run_on_loop(wants_rows=False):
                pass
        return self._last_report()

    def _last_report(self) -> JobReport[Output]:
        if self.report is None or self.report.status == "running":
            raise UsageError("this job has begun and not ended; call map again to resume it")
        return self.report

    def _run(self, *, wants_rows: bool) -> Iterator[Row[Found]]:
        messages: queue.SimpleQueue[_Message] = queue.SimpleQueue()
        thread = self._begin(messages.put, None, wants_rows)
        try:
            while (message := messages.get())[0] != "end":
                yield from self._take(message)
        finally:
            self._stop()
            thread.join()
        if message[2]:
            raise message[2]

    async def _run_on_loop(self, *, wants_rows: bool) -> AsyncIterator[Row[Found]]:
        loop = running_loop()
        assert loop is not None
        messages: asyncio.Queue[_Message] = asyncio.Queue()
        thread = self._begin(
            lambda message: loop.call_soon_threadsafe(messages.put_nowait, message),
            loop,
            wants_rows,
        )
        try:
            while (message := await messages.get())[0] != "end":
                for row in self._take(message):
                    yield row
        finally:
            self._stop()
            await asyncio.to_thread(thread.join)
        if message[2]:
            raise message[2]

    def _begin(
        self,
        post: Callable[[_Message], object],
        loop: asyncio.AbstractEventLoop | None,
        wants_rows: bool,
    ) -> threading.Thread:
        if self._has_begun:
            raise UsageError("a job runs once; call map again to resume it")
        self._has_begun, self._post = True, post
        order = {"file": self._file, "options": dict(self._options), "wants_rows": wants_rows}
        run = self._engine.prepare_job(order, self._deliver, loop)

        def work() -> None:
            failure = None
            try:
                self.report = read_job_report(run(), self._engine.loaders)
            except Exception as cause:
                failure = cause
            with contextlib.suppress(RuntimeError):  # Its event loop has closed.
                post(("end", 0, failure))

        thread = threading.Thread(target=work, name="tine-job", daemon=True)
        thread.start()
        return thread

    def _deliver(self, kind: str, number: int, content: Any) -> None:
        """On the engine's thread. The runtime waits for the answer."""
        self._question = number
        if self._is_stopping:
            self._engine.answer(number, False)
        else:
            self._post((kind, number, content))

    def _take(self, message: _Message) -> Iterator[Row[Found]]:
        kind, number, content = message
        if kind == "rows":
            batch = itertools.islice(self._rows, _BATCH)
            self._engine.answer(number, [_pack(row) for row in batch])
            return
        self.report = read_job_report(content["report"], self._engine.loaders)
        if self._shows_progress:
            print(f"\r{content['line']}\x1b[K", end="", file=sys.stderr, flush=True)
        for row in content["rows"]:
            yield read_row(row, self._engine.loaders)
        self._engine.answer(number, True)

    def _stop(self) -> None:
        self._is_stopping = True
        self._engine.answer(self._question, False)
        if self._shows_progress:
            print(file=sys.stderr)


def _pack(row: object) -> dict[str, str]:
    try:
        return {"json": encode(row).decode()}
    except UsageError as cause:
        return {"fault": str(cause)}
