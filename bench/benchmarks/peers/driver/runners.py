"""The two ways to run turns: inside `tine load`, or in a process that takes them in batches."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from .child import Child, Command, Failure, output_of
from .mock import Mock
from .scenarios import Sample, Scenario

BATCH_TIMEOUT_S = 120
SMALL_FORK = 5


class Runner(Protocol):
    def steady(self, mock: Mock, scenario: Scenario, turns: int) -> Sample:
        """Runs turns in a process that may have run others."""

    def wide(self, mock: Mock, scenario: Scenario) -> Sample:
        """Runs a turn in a new process, after one as wide has opened the connections."""

    def close(self) -> None: ...


def parse_report(text: str, *keys: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        report = json.loads(text)
        if isinstance(report, dict) and all(key in report for key in keys):
            return report
    raise Failure(f"printed no report: {text.strip()[:100]!r}")


@dataclass(frozen=True)
class Batch:
    forks: int
    turns: int = 1
    concurrency: int = 1


def tine_load(tine: Path, target: list[str], batch: Batch, warmup: int) -> dict[str, Any]:
    """Its report, if every turn was complete."""
    counts = {**asdict(batch), "warmup": warmup}
    flags = [word for name, count in counts.items() for word in (f"--{name}", str(count))]
    output = output_of([tine, "load", *target, *flags, "--json"], BATCH_TIMEOUT_S)
    report = parse_report(output, "partial_turns", "failed_turns", "wall_s")
    if incomplete := report["partial_turns"] + report["failed_turns"]:
        raise Failure(f"{incomplete} of {batch.turns} turns were partial or failed")
    return report


class TineLoad:
    def __init__(self, tine: Path) -> None:
        self._tine = tine

    def steady(self, mock: Mock, scenario: Scenario, turns: int) -> Sample:
        warmup = max(scenario.concurrency, turns // 10)
        return self._load(mock, scenario, turns, warmup)[0]

    def wide(self, mock: Mock, scenario: Scenario) -> Sample:
        # As for the peers, what a first small turn loads is not the executors'.
        _, baseline_kb = self._load(mock, replace(scenario, forks=SMALL_FORK), turns=1, warmup=0)
        sample, peak_kb = self._load(mock, scenario, turns=1, warmup=1)
        return replace(sample, memory_kb_per_executor=(peak_kb - baseline_kb) / scenario.forks)

    def close(self) -> None:
        """No process outlives its round."""

    def _load(
        self, mock: Mock, scenario: Scenario, turns: int, warmup: int
    ) -> tuple[Sample, float]:
        """Also gives the process's peak memory, in KB."""
        before = mock.usage()
        target = ["--base-url", mock.base_url, *mock.trust_flags()]
        batch = Batch(scenario.forks, turns, scenario.concurrency)
        report = tine_load(self._tine, target, batch, warmup)
        sample = Sample(
            report["cpu_ms_per_executor"],
            report["wall_s"] * scenario.concurrency / turns,
            (mock.usage() - before).tokens_per_call(scenario.forks, turns + warmup),
        )
        return sample, report["peak_memory_mb"] * 1024


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float


@dataclass(frozen=True)
class Process:
    child: Child
    run: Callable[[Mock, Batch], Cost]
    only_for: Mock | None = None
    """If its model is fixed when it starts."""

    def sample(self, mock: Mock, batch: Batch) -> Sample:
        before = mock.usage()
        cost = self.run(mock, batch)
        return Sample(
            cost.cpu_s * 1000 / (batch.turns * batch.forks),
            cost.wall_s * batch.concurrency / batch.turns,
            (mock.usage() - before).tokens_per_call(batch.forks, batch.turns),
        )


def peer_environment() -> dict[str, str]:
    # The user's keys, proxies and telemetry settings must not reach a peer.
    kept = ("PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"DO_NOT_TRACK": "1"}


@contextlib.contextmanager
def running_peer(
    command: Command, certificate: Path | None = None, timeout_s: float = BATCH_TIMEOUT_S
) -> Iterator[Process]:
    environment = peer_environment()
    if certificate:
        environment |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(certificate))
    with Child(command, environment) as child:

        def run(mock: Mock, batch: Batch) -> Cost:
            child.write_line(json.dumps({"base_url": mock.base_url, **asdict(batch)}))
            report = parse_report(child.read_line(timeout_s), "cpu_s", "wall_s")
            return Cost(report["cpu_s"], report["wall_s"])

        yield Process(child, run)


class Worker:
    """Keeps one process for all steady rounds if it can, so that its JIT warms up only once."""

    def __init__(self, start: Callable[[Mock], contextlib.AbstractContextManager[Process]]) -> None:
        self._start = start
        self._resources = contextlib.ExitStack()
        self._warm: Process | None = None

    def steady(self, mock: Mock, scenario: Scenario, turns: int) -> Sample:
        if self._warm and self._warm.only_for not in (None, mock):
            self.close()
        self._warm = self._warm or self._resources.enter_context(self._start(mock))
        return self._warm.sample(mock, Batch(scenario.forks, turns, scenario.concurrency))

    def wide(self, mock: Mock, scenario: Scenario) -> Sample:
        with self._start(mock) as process:
            process.sample(mock, Batch(SMALL_FORK))
            baseline_kb = process.child.memory_kb("VmRSS")
            process.sample(mock, Batch(scenario.forks))
            # Read now, since this turn's garbage could add to the next one's peak.
            memory_kb = (process.child.memory_kb("VmHWM") - baseline_kb) / scenario.forks
            timed = process.sample(mock, Batch(scenario.forks))
        return replace(timed, memory_kb_per_executor=memory_kb)

    def close(self) -> None:
        self._resources.close()
        self._warm = None
