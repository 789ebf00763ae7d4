"""Medians, ratios and checks, and how they are shown."""

import json
import unittest
from xml.etree import ElementTree

from driver.child import Failure
from driver.mock import Usage
from driver.plot import LEFT, RIGHT, LogAxis, as_svg
from driver.report import as_json, as_markdown, rounded
from driver.results import Results, Row, fail_unequal_input
from driver.rounds import turns_per_round
from driver.runtimes import Kind, Runtime
from driver.scenarios import BURST, CROWDED, Sample, figures_of


def row(name: str, kind: Kind, *cpu_ms: float, tokens: float = 7000) -> Row:
    result = Row(Runtime(name, name, kind, warmup_turns=1))
    result.samples[BURST.name] = [Sample(each, 1, tokens) for each in cpu_ms]
    return result


class Figures(unittest.TestCase):
    def setUp(self) -> None:
        self.tine = row("tine", Kind.TINE, 0.25, 9, 0.2)
        self.slow = row("slow", Kind.FRAMEWORK, 20)
        self.fast = row("fast", Kind.FRAMEWORK, 4, 6)
        others = [row("plain", Kind.NO_FRAMEWORK, 1), row("binding", Kind.TINE, 0.5)]
        self.results = Results(figures_of(BURST), self.tine, [self.slow, self.fast, *others])

    def test_the_lead_compares_medians_with_frameworks_only(self) -> None:
        table = as_markdown(self.results)
        self.assertIn("| plain | 1.00 ms (4.0×) |", table)
        self.assertIn("| tine | 0.250 ms |", table)
        self.assertIn("| Times under the best framework | **20.0×** (fast) |", table)
        figure = json.loads(json.dumps(as_json(self.results)))["figures"][0]
        self.assertEqual(figure["times_under_best_framework"], 20)
        self.assertEqual(figure["ratios_to_tine"]["slow"], 80)

    def test_a_failure_hides_earlier_rounds_and_shows_its_cause(self) -> None:
        self.fast.failures[BURST.name] = "timed out"
        table = as_markdown(self.results)
        self.assertIn("| fast | failed |", table)
        self.assertIn("- fast failed (burst): timed out", table)
        self.assertIn("**80.0×** (slow)", table)
        self.assertIn("failed", ElementTree.fromstring(as_svg(self.results)).itertext())

    def test_there_are_no_ratios_without_tine(self) -> None:
        self.tine.failures[BURST.name] = "exit status 1"
        self.assertNotIn("×", as_markdown(self.results) + as_svg(self.results))

    def test_only_the_runtime_with_other_input_fails(self) -> None:
        short = row("short", Kind.FRAMEWORK, 1, tokens=6800)
        rows = [self.tine, row("near", Kind.FRAMEWORK, 1, tokens=6960), self.slow, short]
        fail_unequal_input(rows, BURST.name)
        self.assertEqual([each for each in rows if each.failures], [short])

    def test_the_count_of_calls_must_be_exact(self) -> None:
        self.assertEqual((Usage(30, 2500) - Usage(6, 100)).tokens_per_call(forks=5, turns=2), 100)
        with self.assertRaisesRegex(Failure, "made 25 model calls, not 24"):
            Usage(25, 2500).tokens_per_call(forks=5, turns=2)

    def test_a_round_is_whole_waves_of_turns(self) -> None:
        self.assertEqual(turns_per_round(CROWDED, turn_s=CROWDED.round_s / 2.5), 48)
        self.assertEqual(turns_per_round(CROWDED, turn_s=60), 16)

    def test_numbers_keep_three_digits(self) -> None:
        shown = [rounded(value) for value in (0, 0.04567, 9.996, 27.74, 1234.4)]
        self.assertEqual(shown, ["0", "0.0457", "10.0", "27.7", "1,234"])

    def test_the_axis_is_logarithmic(self) -> None:
        axis = LogAxis.around([0.3, 8])
        self.assertEqual([axis.x(0.1), axis.x(1), axis.x(10)], [LEFT, (LEFT + RIGHT) / 2, RIGHT])
