"""Load tests of one's own agent, and their reports."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from ._bridge import checked, native, refuse_unknown
from ._errors import UsageError


class LoadOptions(TypedDict, total=False):
    """As the flags of `tine load`. Each number in a series is a stage."""

    concurrency: int | str | Iterable[int]
    """Turns in flight, such as 8, [1, 4, 16] or "1..64"."""
    rate: float | str | Iterable[float]
    """In place of that: turns that start each second."""
    poisson: bool
    turns: int
    duration_s: float
    warmup: int
    target_ms: float
    steady_s: float
    credentials: Mapping[str, str]
    require: Iterable[str]
    """Such as "turn_ms.p99<500". `LoadReport.passed` says whether all were met."""


@dataclass(frozen=True, slots=True)
class LoadReport:
    """Printing it gives a table."""

    data: dict[str, Any] = field(repr=False)
    """What `tine load --json` prints."""

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> LoadReport:
        """From JSON that `save` or `tine load --json` wrote."""
        try:
            report = cls(json.loads(Path(file).read_bytes()))
            str(report)
        except (ValueError, UsageError) as cause:
            raise UsageError(f"{file} is no load test's report: {cause}", "bad_input") from None
        return report

    @property
    def passed(self) -> bool:
        """Some turn did not fail, and each requirement was met."""
        met = all(each["met"] for each in self.data["requirements"])
        return met and bool(self.data["failed_turns"] < self.data["turns"])

    def save(self, file: str | os.PathLike[str]) -> None:
        """As a page if the name ends in .html, and otherwise as JSON."""
        is_page = Path(file).suffix == ".html"
        Path(file).write_text(self._show("html") if is_page else json.dumps(self.data), "utf-8")

    def compare(self, before: LoadReport) -> LoadComparison:
        """What has changed since that run."""
        return LoadComparison(json.loads(self._show("json", before)), self._show("table", before))

    def __str__(self) -> str:
        return self._show("table")

    def _show(self, form: str, before: LoadReport | None = None) -> str:
        earlier = json.dumps(before.data) if before else ""
        return checked(native.show_report, json.dumps(self.data), earlier, form)


@dataclass(frozen=True, slots=True)
class LoadComparison:
    """Printing it gives a table."""

    data: dict[str, Any] = field(repr=False)
    """What `tine load --compare A --compare B --json` prints."""
    table: str = field(repr=False)

    def __str__(self) -> str:
        return self.table


def load_order(requests: str | Iterable[str], options: LoadOptions) -> dict[str, Any]:
    refuse_unknown(options, LoadOptions, "a load test")
    order: dict[str, Any] = {**options, "say": _listed(requests)}
    order["requirements"] = _listed(order.pop("require", ()))
    for name in order.keys() & {"concurrency", "rate"}:
        order[name] = ",".join(map(str, _listed(order[name])))
    return order


def _listed(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
