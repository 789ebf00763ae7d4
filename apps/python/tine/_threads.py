"""The threads that run the user's functions.

They are daemons, unlike those of concurrent.futures: a tool that never returns must not keep the
process from exiting.
"""

import asyncio
import queue
import threading
from collections.abc import Callable


class Pool:
    """Starts threads as they are needed, up to a limit. One thread submits and stops."""

    def __init__(self, name: str, limit: int) -> None:
        self.threads: list[threading.Thread] = []
        self._name = name
        self._limit = limit
        self._work: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, work: Callable[[], None]) -> None:
        if len(self.threads) < self._limit and not self._idle.acquire(blocking=False):
            thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
            thread.start()
            self.threads.append(thread)
        self._work.put(work)

    def stop(self) -> None:
        for _ in self.threads:
            self._work.put(None)

    def _serve(self) -> None:
        while work := self._work.get():
            work()
            del work  # It would keep its agent alive.
            self._idle.release()


class OwnLoop:
    """An event loop for async functions whose caller has none. It starts when first asked for."""

    def __init__(self) -> None:
        self.threads: list[threading.Thread] = []
        self.loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()
        self._stopped = False

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._stopped:
                raise RuntimeError("the agent is closed")
            if self.loop is None:
                loop = asyncio.new_event_loop()
                thread = threading.Thread(target=_run, args=[loop], name="tine-loop", daemon=True)
                thread.start()
                self.loop = loop
                self.threads.append(thread)
            return self.loop

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self.loop is not None:
                self.loop.call_soon_threadsafe(self.loop.stop)


def _run(loop: asyncio.AbstractEventLoop) -> None:
    # The runner's end cancels the tasks that are left, and waits for them.
    with asyncio.Runner(loop_factory=lambda: loop):
        loop.run_forever()


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
