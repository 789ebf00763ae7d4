"""Measures Tine beside other agent frameworks, against one mock, and prints a Markdown table."""

import argparse
import contextlib
import json
import math
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

from .child import Failure
from .install import BUILD_TIMEOUT_S, ROOT
from .mock import loopback_certificate, running_mock
from .plot import as_svg
from .report import as_json, as_markdown
from .results import Results, Row
from .rounds import Contestant, run_scenario
from .runners import Runner, TineLoad, Worker, running_peer
from .runtimes import PEERS, SERVED, TINE
from .scenarios import FULL, QUICK, Plan
from .served import running_server


def output_file(word: str) -> Path:
    path = Path(word)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"cannot write {word}")
    return path


def parse_arguments() -> argparse.Namespace:
    names = [runtime.name for runtime in (*PEERS, TINE)]
    parser = argparse.ArgumentParser(prog="bench/peers/run", description=__doc__)
    add = parser.add_argument
    add("--tine", type=Path, metavar="PATH", help="use this program, and build none")
    add("--only", nargs="+", choices=names, metavar="NAME", help=f"with Tine: {', '.join(names)}")
    add("--quick", action="store_true", help="a check that all runs; its JITs are not warm")
    add("--json", type=output_file, metavar="FILE", help="write the figures and every round")
    add("--plot", type=output_file, metavar="FILE", help="write CPU per executor as SVG")
    return parser.parse_args()


def build_tine() -> Path:
    command = [str(ROOT / "scripts" / "setup"), "--python", "release", "tine"]
    try:
        subprocess.run(command, check=True, timeout=BUILD_TIMEOUT_S)
    except subprocess.SubprocessError as error:
        raise Failure(f"cannot build Tine: {error}") from error
    return ROOT / "build" / "tine"


def raise_file_limit() -> None:
    """The children inherit it; a wide fork needs a socket for each executor."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def prepare(row: Row, tine: Path, certificate: Path) -> Runner:
    if row.runtime is SERVED:
        return Worker(partial(running_server, tine))
    if row.runtime.install is None:
        return TineLoad(tine)
    installed = row.runtime.install()
    row.versions = installed.versions
    return Worker(lambda _: running_peer(installed.command, certificate))


def measure(rows: list[Row], tine: Path, plan: Plan) -> None:
    with contextlib.ExitStack() as resources:
        certificate = resources.enter_context(loopback_certificate())
        # Started first, so that a wrong program is reported before anything is installed.
        mocks = [
            resources.enter_context(running_mock(tine, each, certificate))
            for each in plan.scenarios
        ]
        contestants = []
        for row in rows:
            try:
                runner = resources.enter_context(
                    contextlib.closing(prepare(row, tine, certificate))
                )
            except Failure as failure:
                row.failures = {each.name: f"not installed: {failure}" for each in plan.scenarios}
                continue
            warmup_turns = math.ceil(row.runtime.warmup_turns * plan.warmup_share)
            contestants.append(Contestant(row, runner, warmup_turns))
        for scenario, mock in zip(plan.scenarios, mocks, strict=True):
            run_scenario(contestants, mock, scenario)


def main() -> int:
    arguments = parse_arguments()
    plan = QUICK if arguments.quick else FULL
    peers = [Row(peer) for peer in PEERS if not arguments.only or peer.name in arguments.only]
    results = Results(plan.figures(), Row(TINE), peers)
    raise_file_limit()
    measure(results.rows, arguments.tine.resolve() if arguments.tine else build_tine(), plan)
    print(as_markdown(results))
    if arguments.json:
        arguments.json.write_text(json.dumps(as_json(results), indent=2) + "\n")
    if arguments.plot:
        arguments.plot.write_text(as_svg(results))
    return 1 if any(row.failures for row in results.rows) else 0


if __name__ == "__main__":
    # The children have process groups of their own, so only unwinding ends them.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"bench/peers/run: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
