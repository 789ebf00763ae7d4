"""Samples and failures, and the medians and ratios that come of them."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median

from .runtimes import Kind, Runtime
from .scenarios import Figure, Sample

# Less than the share of the input that the search results are.
TOKEN_TOLERANCE = 0.02


@dataclass
class Row:
    runtime: Runtime
    versions: dict[str, str] = field(default_factory=dict)
    samples: defaultdict[str, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[str, str] = field(default_factory=dict)
    """The cause, by scenario."""

    def median_of(self, scenario: str, sample_field: str) -> float | None:
        if scenario in self.failures or not self.samples[scenario]:
            return None
        return float(median(getattr(sample, sample_field) for sample in self.samples[scenario]))

    def value(self, figure: Figure) -> float | None:
        return self.median_of(figure.scenario, figure.field)


@dataclass(frozen=True)
class Results:
    figures: list[Figure]
    tine: Row
    peers: list[Row]

    @property
    def rows(self) -> list[Row]:
        return [*self.peers, self.tine]

    def ratio_to_tine(self, row: Row, figure: Figure) -> float | None:
        value, tine = row.value(figure), self.tine.value(figure)
        return None if value is None or tine is None or tine <= 0 else value / tine

    def best_framework(self, figure: Figure) -> Row | None:
        measured = [
            (value, row)
            for row in self.peers
            if row.runtime.kind is Kind.FRAMEWORK and (value := row.value(figure)) is not None
        ]
        return min(measured, key=lambda pair: pair[0])[1] if measured else None

    def times_under_best_framework(self, figure: Figure) -> float | None:
        best = self.best_framework(figure)
        return self.ratio_to_tine(best, figure) if best else None


def fail_unequal_input(rows: list[Row], scenario: str) -> None:
    """A runtime that sends the model less, or more, than the others did not run the same turn."""
    measured = [
        (tokens, row)
        for row in rows
        if (tokens := row.median_of(scenario, "input_tokens_per_call")) is not None
    ]
    for tokens, row in measured:
        usual = median(tokens for tokens, _ in measured)
        if abs(tokens - usual) > TOKEN_TOLERANCE * usual:
            row.failures[scenario] = f"sent {tokens:,.0f} input tokens a call, not {usual:,.0f}"
