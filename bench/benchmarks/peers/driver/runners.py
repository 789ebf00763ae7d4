"""The two ways to run turns: through `tine load`, or a peer's worker process."""

import contextlib
import json
import os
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


class TineLoad:
    def __init__(self, tine: Path) -> None:
        self._tine = tine

    def steady(self, mock: Mock, scenario: Scenario, turns: int) -> Sample:
        return self._load(mock, scenario, turns, warmup=max(scenario.concurrency, turns // 10))

    def wide(self, mock: Mock, scenario: Scenario) -> Sample:
        return self._load(mock, scenario, turns=1, warmup=1)

    def close(self) -> None:
        """No process outlives its round."""

    def _load(self, mock: Mock, scenario: Scenario, turns: int, warmup: int) -> Sample:
        flags = {
            "--base-url": mock.base_url,
            "--forks": scenario.forks,
            "--turns": turns,
            "--concurrency": scenario.concurrency,
            "--warmup": warmup,
        }
        words = [str(word) for flag in flags.items() for word in flag]
        before = mock.usage()
        report = parse_report(
            output_of([self._tine, "load", *words, "--json"], BATCH_TIMEOUT_S),
            *("partial_turns", "failed_turns", "wall_s"),
            *("cpu_ms_per_executor", "memory_kb_per_executor"),
        )
        if incomplete := report["partial_turns"] + report["failed_turns"]:
            raise Failure(f"{incomplete} of {turns} turns were partial or failed")
        return Sample(
            report["cpu_ms_per_executor"],
            report["wall_s"] * scenario.concurrency / turns,
            (mock.usage() - before).tokens_per_call(scenario.forks, turns + warmup),
            report["memory_kb_per_executor"] if scenario.is_wide else None,
        )


def start_peer(command: Command) -> Child:
    # The user's keys, proxies and telemetry settings must not reach a peer.
    kept = ("PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH")
    return Child(command, {name: os.environ[name] for name in kept if name in os.environ})


class Worker:
    """Keeps one process for all steady rounds, so that its JIT warms up only once."""

    def __init__(self, command: Command, timeout_s: float = BATCH_TIMEOUT_S) -> None:
        self._command = command
        self._timeout_s = timeout_s
        self._resources = contextlib.ExitStack()
        self._warm: Child | None = None

    def steady(self, mock: Mock, scenario: Scenario, turns: int) -> Sample:
        self._warm = self._warm or self._resources.enter_context(start_peer(self._command))
        return self._batch(self._warm, mock, scenario.forks, turns, scenario.concurrency)

    def wide(self, mock: Mock, scenario: Scenario) -> Sample:
        with start_peer(self._command) as child:
            self._batch(child, mock, SMALL_FORK)
            baseline_kb = child.memory_kb("VmRSS")
            self._batch(child, mock, scenario.forks)
            # Read now, since this turn's garbage could add to the next one's peak.
            memory_kb = (child.memory_kb("VmHWM") - baseline_kb) / scenario.forks
            timed = self._batch(child, mock, scenario.forks)
        return Sample(
            timed.cpu_ms_per_executor, timed.turn_s, timed.input_tokens_per_call, memory_kb
        )

    def close(self) -> None:
        self._resources.close()
        self._warm = None

    def _batch(
        self, child: Child, mock: Mock, forks: int, turns: int = 1, concurrency: int = 1
    ) -> Sample:
        before = mock.usage()
        batch = {"forks": forks, "turns": turns, "concurrency": concurrency}
        child.write_line(json.dumps({"base_url": mock.base_url, **batch}))
        report = parse_report(child.read_line(self._timeout_s), "cpu_s", "wall_s")
        return Sample(
            report["cpu_s"] * 1000 / (turns * forks),
            report["wall_s"] * concurrency / turns,
            (mock.usage() - before).tokens_per_call(forks, turns),
        )
