import sys
from pathlib import Path

import pytest
from support import ROOT, output_of, process

import tine


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("first", ['Oslo: {"celsius":4}', 'Rome: {"celsius":19}']),
        ("documents", ["mill: Terms(notice_days=30)", "Choice(lease='mill')", "steps: exact"]),
        ("streaming", ["calls check {'region': 'west'}", "Both are healthy.", "turn: cancelled"]),
        ("shopping", ["$169.00 at walmart, $179.99 at amazon", "Not found: Aurel AH-900."]),
        ("expenses", ["Hotel: 240.00 on 2030-03-04", "Total 282.50, over the budget of 250"]),
        ("reprice", ["AH-500: lower 174.00 to 169.00 at walmart", "AH-900: no shop has it"]),
    ],
)
def test_an_example_runs_in_any_folder(name: str, expected: list[str], tmp_path: Path) -> None:
    with process(sys.executable, ROOT / "examples" / f"{name}.py", cwd=tmp_path) as child:
        output = output_of(child)
    assert [text for text in expected if text not in output] == []


def test_the_package_is_typed_and_has_the_projects_version() -> None:
    assert Path(tine.__file__).with_name("py.typed").exists()
    assert f"project(tine VERSION {tine.__version__} " in (ROOT / "CMakeLists.txt").read_text()
