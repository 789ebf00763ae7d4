"""The CPU of a job's row, which is two calls and a tool, as a Markdown table."""

import contextlib
import statistics
import sys
from collections.abc import Callable
from functools import partial

from .child import Child, Failure, output_of
from .install import BUILD_TIMEOUT_S, ROOT, python_peer
from .mock import Mock
from .runners import BATCH_TIMEOUT_S, Batch, Process, parse_report, running_peer

ROUNDS = 5
CONCURRENCY = 64
TINE_ROWS = 20_000
PEER_ROWS = 1000
PEERS = {
    "asyncio, not streaming, with OpenAI's SDK": ("openai_rows", "openai"),
    "asyncio, streaming, with OpenAI's SDK": ("openai_rows", "openai", "--stream"),
    "pydantic-ai": ("pydantic_ai", "pydantic-ai-slim", "--rows"),
}

RunRows = Callable[[Mock, int], float]
"""Returns the seconds of CPU that so many rows took."""


def run_tine(mock: Mock, rows: int) -> float:
    program = ROOT / "build" / "bench" / "job_scale"
    output = output_of([program, mock.base_url, str(rows)], BATCH_TIMEOUT_S)
    return float(parse_report(output, "cpu_s")["cpu_s"])


def run_peer(peer: Process, mock: Mock, rows: int) -> float:
    return peer.run(mock, Batch(forks=1, turns=rows, concurrency=CONCURRENCY)).cpu_s


def measure(run: RunRows, mock: Mock, rows: int) -> tuple[float, float]:
    """Milliseconds of CPU for a row, and input tokens for a call."""
    before = mock.usage()
    cpu_s = run(mock, rows)
    used = mock.usage() - before
    if used.calls != 2 * rows:
        raise Failure(f"made {used.calls:,} model calls, not {2 * rows:,}")
    return cpu_s * 1000 / rows, used.input_tokens / used.calls


def main() -> None:
    setup = ROOT / "scripts" / "setup"
    output_of([setup, "--python", "release", "tine", "job_scale"], BUILD_TIMEOUT_S)
    with contextlib.ExitStack() as resources:
        server = resources.enter_context(Child([ROOT / "build" / "tine", "mock"]))
        mock = Mock(server.read_line(timeout_s=10).strip())
        runs: dict[str, tuple[RunRows, int]] = {"Tine": (run_tine, TINE_ROWS)}
        for title, (name, package, *flags) in PEERS.items():
            peer = python_peer(name, package)
            run = partial(run_peer, resources.enter_context(running_peer([*peer.command, *flags])))
            run(mock, 2 * CONCURRENCY)
            runs[f"{title} {peer.versions[package]}"] = (run, PEER_ROWS)
        rounds = [
            {title: measure(run, mock, rows) for title, (run, rows) in runs.items()}
            for _ in range(ROUNDS)
        ]
    cpu = {title: statistics.median(each[title][0] for each in rounds) for title in runs}
    print("| Runtime | CPU per row | Against Tine | Input tokens per call |\n|---|---|---|---|")
    for title, ms in cpu.items():
        print(f"| {title} | {ms:.3g} ms | {ms / cpu['Tine']:.1f} | {rounds[0][title][1]:,.0f} |")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench/peers/jobs: {failure}")
