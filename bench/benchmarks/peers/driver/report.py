"""The results as Markdown and as JSON."""

import math
from dataclasses import asdict
from typing import Any

from .results import Results, Row
from .scenarios import Figure


def rounded(value: float) -> str:
    """Three significant digits, and never an exponent."""
    value = float(f"{value:.3g}") if abs(value) < 1000 else value
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}"


def times(ratio: float) -> str:
    return f"{ratio:,.1f}×"


def figure_cell(results: Results, row: Row, figure: Figure) -> str:
    value, ratio = row.value(figure), results.ratio_to_tine(row, figure)
    if value is None:
        return "failed"
    text = f"{rounded(value)} {figure.unit}"
    return text if ratio is None or row is results.tine else f"{text} ({times(ratio)})"


def lead_cell(results: Results, figure: Figure) -> str:
    best, lead = results.best_framework(figure), results.times_under_best_framework(figure)
    return "n/a" if best is None or lead is None else f"**{times(lead)}** ({best.runtime.title})"


def failure_lines(row: Row) -> list[str]:
    scenarios_by_cause: dict[str, list[str]] = {}
    for scenario, cause in row.failures.items():
        scenarios_by_cause.setdefault(cause, []).append(scenario)
    return [
        f"- {row.runtime.title} failed ({', '.join(scenarios)}): {cause}"
        for cause, scenarios in scenarios_by_cause.items()
    ]


def as_markdown(results: Results) -> str:
    figures = results.figures
    table = [["Runtime", *(figure.title for figure in figures)], ["---"] * (len(figures) + 1)]
    for row in results.rows:
        table.append([row.runtime.title, *(figure_cell(results, row, each) for each in figures)])
    table.append(
        ["Times under the best framework", *(lead_cell(results, figure) for figure in figures)]
    )
    lines = [f"| {' | '.join(cells)} |" for cells in table]
    lines += ["", "In brackets: the ratio to Tine's figure.", ""]
    lines += [line for row in results.rows for line in failure_lines(row)]
    for row in results.rows:
        if versions := ", ".join(f"{name} {version}" for name, version in row.versions.items()):
            lines.append(f"- {row.runtime.title}: {versions}")
    return "\n".join(lines)


def as_json(results: Results) -> dict[str, Any]:
    def figure_json(figure: Figure) -> dict[str, Any]:
        best = results.best_framework(figure)
        return {
            **asdict(figure),
            "values": {row.runtime.name: row.value(figure) for row in results.rows},
            "ratios_to_tine": {
                row.runtime.name: results.ratio_to_tine(row, figure) for row in results.peers
            },
            "best_framework": best.runtime.name if best else None,
            "times_under_best_framework": results.times_under_best_framework(figure),
        }

    def row_json(row: Row) -> dict[str, Any]:
        return {
            "title": row.runtime.title,
            "kind": row.runtime.kind,
            "versions": row.versions,
            "failures": row.failures,
            "rounds": {name: [asdict(each) for each in row.samples[name]] for name in row.samples},
        }

    return {
        "figures": [figure_json(figure) for figure in results.figures],
        "runtimes": {row.runtime.name: row_json(row) for row in results.rows},
    }
