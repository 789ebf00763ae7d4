"""The Python examples of release 7701e4d, unchanged."""

import sys
from pathlib import Path

import pytest
from support import ROOT, output_of, process

EXAMPLES = ROOT / "tests" / "released" / "examples"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("first", ['Oslo: {"celsius":4}', 'Rome: {"celsius":19}']),
        ("documents", ["mill: The tenant may leave", "steps: exact"]),
        ("streaming", ["calls check {'region': 'west'}", "Both are healthy.", "turn: cancelled"]),
        ("shopping", ["$169.00 at walmart, $179.99 at amazon", "Not found: Aurel AH-900."]),
    ],
)
def test_a_released_example_still_runs(name: str, expected: list[str], tmp_path: Path) -> None:
    with process(sys.executable, EXAMPLES / f"{name}.py", cwd=tmp_path) as child:
        output = output_of(child)
    assert [text for text in expected if text not in output] == []
