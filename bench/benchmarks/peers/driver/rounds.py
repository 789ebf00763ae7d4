"""Runs a scenario's rounds. The runtimes take turns, since a shared host's speed drifts."""

import math
import sys
from dataclasses import dataclass

from .child import Failure
from .mock import Mock
from .results import Row, fail_unequal_input
from .runners import Runner
from .scenarios import Scenario

# A turn this long evens out the drift by itself, and more of them would take minutes.
LONG_TURN_S = 4


@dataclass
class Contestant:
    row: Row
    runner: Runner
    warmup_turns: int
    """Those still to run before the first steady round."""
    lost_warm_process: str | None = None
    """The cause. A new process would be measured with a cold JIT."""


def turns_per_round(scenario: Scenario, turn_s: float) -> int:
    """Whole waves, so that as many turns run at once throughout."""
    return scenario.concurrency * math.ceil(scenario.round_s / turn_s)


def run_steady_round(contestant: Contestant, mock: Mock, scenario: Scenario) -> None:
    if contestant.lost_warm_process:
        raise Failure(contestant.lost_warm_process)
    samples, runner = contestant.row.samples[scenario.name], contestant.runner
    if samples:
        latest = samples[-1]
    else:
        latest = runner.steady(mock, scenario, max(contestant.warmup_turns, scenario.concurrency))
        contestant.warmup_turns = 0
    samples.append(runner.steady(mock, scenario, turns_per_round(scenario, latest.turn_s)))


def run_wide_round(contestant: Contestant, mock: Mock, scenario: Scenario) -> None:
    samples = contestant.row.samples[scenario.name]
    if not samples or samples[-1].turn_s < LONG_TURN_S:
        samples.append(contestant.runner.wide(mock, scenario))


def run_scenario(contestants: list[Contestant], mock: Mock, scenario: Scenario) -> None:
    run_round = run_wide_round if scenario.is_wide else run_steady_round
    for number in range(1, scenario.rounds + 1):
        print(f"{scenario.name}: round {number} of {scenario.rounds}", file=sys.stderr)
        for contestant in contestants:
            row = contestant.row
            if scenario.name in row.failures:
                continue
            try:
                run_round(contestant, mock, scenario)
            except Failure as failure:
                print(f"{row.runtime.title} failed: {failure}", file=sys.stderr)
                row.failures[scenario.name] = str(failure)
                contestant.runner.close()
                contestant.lost_warm_process = str(failure)
    fail_unequal_input([contestant.row for contestant in contestants], scenario.name)
