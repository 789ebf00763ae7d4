"""What is measured, and the figures that come of it."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Sample:
    """One round of one runtime."""

    cpu_ms_per_executor: float
    turn_s: float
    input_tokens_per_call: float
    memory_kb_per_executor: float | None = None


@dataclass(frozen=True)
class Scenario:
    name: str
    forks: int
    concurrency: int = 1
    delay_ms: int = 0
    chunk_ms: int = 0
    rounds: int = 3
    round_s: float = 1
    over_tls: bool = False
    is_wide: bool = False
    """A round is one turn in a new process, whose memory is measured too."""


@dataclass(frozen=True)
class Figure:
    scenario: str
    field: str
    title: str
    unit: str


@dataclass(frozen=True)
class Plan:
    scenarios: tuple[Scenario, ...]
    warmup_share: float = 1

    def figures(self) -> list[Figure]:
        return [figure for scenario in self.scenarios for figure in figures_of(scenario)]


def figures_of(scenario: Scenario) -> list[Figure]:
    name, cpu = scenario.name, "cpu_ms_per_executor"
    if scenario.is_wide:
        wide = f"N={scenario.forks:,} at {scenario.delay_ms} ms a call"
        return [
            Figure(name, "turn_s", f"{wide}: turn time", "s"),
            Figure(name, cpu, f"{wide}: CPU per executor", "ms"),
            Figure(name, "memory_kb_per_executor", f"{wide}: memory per executor", "KB"),
        ]
    title = f"N={scenario.forks}"
    if scenario.chunk_ms:
        title += f", chunks {scenario.chunk_ms} ms apart"
    if scenario.concurrency > 1:
        title += f", {scenario.concurrency} turns at once"
    if scenario.over_tls:
        title += ", over TLS"
    return [Figure(name, cpu, f"{title}: CPU per executor", "ms")]


# The first scenario's turns are quick, so it warms the JITs up for those after it.
BURST = Scenario("burst", forks=5, rounds=5)
PACED = Scenario("paced", forks=5, chunk_ms=5)
CROWDED = Scenario("crowded", forks=5, chunk_ms=5, concurrency=16)
TLS = Scenario("tls", forks=5, rounds=5, over_tls=True)
WIDE = Scenario("wide", forks=1000, delay_ms=200, is_wide=True)

FULL = Plan((BURST, PACED, CROWDED, TLS, WIDE))
QUICK = Plan(
    (
        *(replace(each, rounds=1) for each in (BURST, PACED, TLS)),
        replace(WIDE, forks=100, rounds=1),
    ),
    warmup_share=0.05,
)
