from pathlib import Path

import pytest
from support import forking, output_of, process, tine_program

import tine


def test_a_load_test_drives_the_agents_own_tools(tmp_path: Path) -> None:
    seen = []

    def look(task: str, context: tine.Context) -> str:
        seen.append(context.request)
        return task

    agent = forking(look, ["a", "b"], data_dir=tmp_path / "data")
    report = agent.load(["one", "two"], concurrency=[1, 3], turns=6, warmup=0)
    assert (report.data["turns"], report.data["tool_calls"], report.passed) == (12, 24, True)
    assert (seen.count("one"), seen.count("two")) == (12, 12)
    assert agent.sessions() == []
    assert "look" in str(report)

    report.save(file := tmp_path / "before.json")
    report.save(tmp_path / "before.html")
    assert "<svg" in (tmp_path / "before.html").read_text()
    after = agent.load("one", concurrency=3, turns=3, require="turns>100")
    assert not after.passed
    comparison = after.compare(tine.LoadReport.read(file))
    assert comparison.data["unmatched"] == {"before": ["1 at once"], "after": []}
    with process(tine_program(), "load", "--compare", file, "--compare", file) as child:
        assert output_of(child).strip() == str(report.compare(report)).strip()


def test_bad_options_and_reports_are_named(tmp_path: Path) -> None:
    agent = forking(_look, ["a"])
    with pytest.raises(tine.UsageError, match="at least one request"):
        agent.load([])
    with pytest.raises(tine.UsageError, match="forks"):
        agent.load("go", forks=3)  # type: ignore[call-arg]
    (file := tmp_path / "other.json").write_text("{}")
    with pytest.raises(tine.UsageError, match=r"other\.json is no load test's report"):
        tine.LoadReport.read(file)


def _look(task: str) -> str:
    return task
