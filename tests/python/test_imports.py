"""The package's modules are layered: none imports one that leads back to it."""

import ast
import graphlib
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import ROOT


def dotted_names(statement: ast.AST) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        module = statement.module or ""
        return [f"tine.{module}" if statement.level else module]
    return []


def imported_by(file: Path) -> Iterator[str]:
    """Also in functions and for type checkers. `from . import x` goes through `__init__`."""
    for statement in ast.walk(ast.parse(file.read_text())):
        for name in dotted_names(statement):
            package, _, module = name.partition(".")
            if package == "tine":
                yield module or "__init__"


def cycle_in(package: Path) -> set[str]:
    graph = {file.stem: set(imported_by(file)) - {file.stem} for file in package.glob("*.py*")}
    assert graph
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return set(error.args[1])
    return set()


def test_the_package_has_no_import_cycle() -> None:
    assert cycle_in(ROOT / "apps" / "python" / "tine") == set()


@pytest.mark.parametrize(
    "source",
    [
        "from .high import name",
        "import tine.high",
        "from . import other",
        "def later():\n    from tine import name",
        "if TYPE_CHECKING:\n    from .high import name",
    ],
)
def test_each_kind_of_cycle_is_found(source: str, tmp_path: Path) -> None:
    (tmp_path / "__init__.py").write_text("from .high import name")
    (tmp_path / "high.py").write_text("from .low import name")
    (tmp_path / "low.py").write_text(source)
    assert {"high", "low"} <= cycle_in(tmp_path)
