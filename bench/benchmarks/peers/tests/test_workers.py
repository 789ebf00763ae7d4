"""Rounds with real child processes, which succeed or fail in each way that a peer can."""

import sys
import unittest

from driver.mock import Mock, Usage
from driver.results import Row
from driver.rounds import Contestant, run_scenario
from driver.runners import Worker, running_peer
from driver.runtimes import Kind, Runtime
from driver.scenarios import Scenario

# Reports 2 ms of CPU for each executor, and a second for each turn.
HEALTHY = """
import json, sys
for line in sys.stdin:
    batch = json.loads(line)
    executors = batch["forks"] * batch["turns"]
    held = b"x" * (executors << 20)
    print(json.dumps({"cpu_s": executors * 0.002, "wall_s": batch["turns"]}), flush=True)
"""
STEADY = Scenario("steady", forks=5, rounds=2)


class AnyUsage(Usage):
    def __sub__(self, earlier: Usage) -> Usage:
        return self

    def tokens_per_call(self, forks: int, turns: int) -> float:
        return 1


class UncountedMock(Mock):
    def usage(self) -> Usage:
        return AnyUsage(0, 0)


def python(source: str, timeout_s: float = 60) -> Worker:
    return Worker(lambda _: running_peer([sys.executable, "-c", source], timeout_s=timeout_s))


class Workers(unittest.TestCase):
    def run_rounds(self, scenario: Scenario, *workers: Worker) -> list[Row]:
        runtime = Runtime("peer", "Peer", Kind.FRAMEWORK, warmup_turns=1)
        contestants = [Contestant(Row(runtime), worker, warmup_turns=1) for worker in workers]
        for worker in workers:
            self.addCleanup(worker.close)
        run_scenario(contestants, UncountedMock(""), scenario)
        return [contestant.row for contestant in contestants]

    def test_each_failure_has_a_cause_and_stops_no_other_peer(self) -> None:
        absent = Worker(lambda _: running_peer(["/no/node"]))
        causes = {
            python("raise ValueError('no model')"): "exit status 1: ValueError: no model",
            python("import os; os.kill(os.getpid(), 9)"): "ended by signal 9",
            python("import time; time.sleep(600)", timeout_s=0.2): "timed out after 0.2 s",
            python("print('hello')"): "printed no report: 'hello'",
            absent: "cannot start /no/node: No such file or directory",
        }
        *failed, healthy = self.run_rounds(STEADY, *causes, python(HEALTHY))
        self.assertEqual([row.failures["steady"] for row in failed], list(causes.values()))
        self.assertEqual(len(healthy.samples["steady"]), 2)
        self.assertEqual(healthy.median_of("steady", "cpu_ms_per_executor"), 2)
        self.assertEqual(healthy.median_of("steady", "turn_s"), 1)

    def test_memory_is_the_growth_after_a_small_turn(self) -> None:
        wide = Scenario("wide", forks=100, rounds=1, is_wide=True)
        (row,) = self.run_rounds(wide, python(HEALTHY))
        memory_kb = row.median_of("wide", "memory_kb_per_executor") or 0
        self.assertAlmostEqual(memory_kb, 1024, delta=30)
