"""Tine's mock, and its count of the calls that each runtime made."""

import contextlib
import json
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .child import Child, Failure
from .scenarios import Scenario


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int

    def __sub__(self, earlier: "Usage") -> "Usage":
        return Usage(self.calls - earlier.calls, self.input_tokens - earlier.input_tokens)

    def tokens_per_call(self, forks: int, turns: int) -> float:
        """Fails unless these are exactly the calls of that many standard turns."""
        expected = turns * (2 * forks + 2)
        if self.calls != expected:
            raise Failure(f"made {self.calls:,} model calls, not {expected:,}")
        return self.input_tokens / self.calls


@dataclass(frozen=True)
class Mock:
    base_url: str

    def usage(self) -> Usage:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with without_proxy.open(f"{self.base_url}/stats", timeout=30) as response:
                stats = json.load(response)
        except OSError as error:
            raise Failure(f"the mock does not answer: {error}") from error
        return Usage(stats["requests"], stats["input_tokens"])


@contextlib.contextmanager
def running_mock(tine: Path, scenario: Scenario) -> Iterator[Mock]:
    flags = ["--delay-ms", str(scenario.delay_ms), "--chunk-ms", str(scenario.chunk_ms)]
    with Child([tine, "mock", "--port", "0", *flags]) as child:
        yield Mock(child.read_line(timeout_s=10).strip())
