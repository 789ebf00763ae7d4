"""Tine's mock, and its count of the calls that each runtime made."""

import contextlib
import json
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import tls_front
from .child import Child, Failure, output_of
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
    plain_url: str | None = None
    """The mock itself, if `base_url` leads to it over TLS."""
    certificate: Path | None = None

    def get(self, route: str) -> dict[str, Any]:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"{self.plain_url or self.base_url}/{route}"
        try:
            with without_proxy.open(url, timeout=30) as response:
                return dict(json.load(response))
        except OSError as error:
            raise Failure(f"the mock does not answer: {error}") from error

    def usage(self) -> Usage:
        stats = self.get("stats")
        return Usage(stats["requests"], stats["input_tokens"])

    def trust_flags(self) -> list[str]:
        """For `tine`."""
        return ["--set", f"http.ca_file={self.certificate}"] if self.certificate else []


@contextlib.contextmanager
def loopback_certificate() -> Iterator[Path]:
    """A file with a self-signed certificate for 127.0.0.1, and its key."""
    with tempfile.TemporaryDirectory(prefix="tine-peers-") as folder:
        file = Path(folder) / "loopback.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1"
        words = [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
        file.write_text(output_of(words, timeout_s=60))
        yield file


@contextlib.contextmanager
def running_mock(tine: Path, scenario: Scenario, certificate: Path) -> Iterator[Mock]:
    flags = ["--delay-ms", str(scenario.delay_ms), "--chunk-ms", str(scenario.chunk_ms)]
    with Child([tine, "mock", "--port", "0", *flags]) as child:
        url = child.read_line(timeout_s=10).strip()
        if not scenario.over_tls:
            yield Mock(url)
            return
        plain = urlsplit(url)
        with Child([sys.executable, tls_front.__file__, str(plain.port), certificate]) as front:
            port = front.read_line(timeout_s=10).strip()
            yield Mock(f"https://127.0.0.1:{port}{plain.path}", url, certificate)
