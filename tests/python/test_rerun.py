import contextvars
import shutil
import sys
from pathlib import Path
from typing import Any

import pytest
from support import PATIENCE_S, forking, process

import tine
from tine.testing import RerunFixture


def price(task: str) -> str:
    return f"{task} costs 4"


@pytest.fixture
def trace(tmp_path: Path) -> Path:
    agent = forking(tine.tool(price, read_only=True), ["tea", "jam"], data_dir=tmp_path / "data")
    return Path(shutil.copy(str(agent.run("Go.").trace), tmp_path / "prices.jsonl"))


def dearer_jam(**options: Any) -> tine.Agent:
    def price(task: str) -> str:
        return f"{task} costs {5 if task == 'jam' else 4}"

    return forking(tine.tool(price, **options), ["tea", "jam"])


def test_the_fixture_passes_for_the_same_agent(tine_rerun: RerunFixture, trace: Path) -> None:
    rerun = tine_rerun(forking(tine.tool(price, read_only=True), ["tea", "jam"]), trace)
    assert (rerun.recorded_calls, rerun.live_calls) == (6, 0)
    assert "jam costs 4" in rerun.turns[0].text


def test_the_fixture_fails_with_what_changed(tine_rerun: RerunFixture, trace: Path) -> None:
    with pytest.raises(pytest.fail.Exception, match=r"the result of price\n.*4\n.*jam costs 5"):
        tine_rerun(dearer_jam(read_only=True), trace)


def test_a_tool_that_did_not_run_is_named(tine_rerun: RerunFixture, trace: Path) -> None:
    with pytest.warns(UserWarning, match="price gave recorded results"):
        tine_rerun(dearer_jam(), trace)
    [change] = dearer_jam().rerun(trace, tools="all").changes
    assert (change.kind, change.agent, change.today) == ("tool_result", "1/1/1", "jam costs 5")


def test_only_changed_calls_go_live(trace: Path) -> None:
    rerun = dearer_jam(read_only=True).rerun(trace, live=True)
    assert (rerun.recorded_calls, rerun.live_calls) == (4, 2)
    assert "jam costs 5" in rerun.turns[0].text


def test_an_update_makes_a_failing_test_pass(trace: Path) -> None:
    (trace.parent / "test_prices.py").write_text(
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        "import test_rerun\n"
        "def test_it(tine_rerun):\n"
        "    tine_rerun(test_rerun.dearer_jam(read_only=True), 'prices.jsonl')\n"
    )
    statuses = []
    for flags in ([], ["--tine-update"], []):
        with process(sys.executable, "-m", "pytest", *flags, cwd=trace.parent) as child:
            child.communicate(timeout=PATIENCE_S)
            statuses.append(child.returncode)
    assert statuses == [1, 0, 0]


def test_tools_get_credentials_and_the_callers_variables(trace: Path) -> None:
    currency: contextvars.ContextVar[str] = contextvars.ContextVar("currency")

    def price(task: str, context: tine.Context) -> str:
        return f"{task} costs {context.credentials['price']}{currency.get()}"

    currency.set("")
    agent = forking(tine.tool(price, read_only=True), ["tea", "jam"])
    assert agent.rerun(trace, credentials={"price": "4"}).changes == []
    assert agent.load("Go.", turns=1, credentials={"price": "4"}).data["failed_tool_calls"] == 0


def test_bad_arguments_are_named(trace: Path) -> None:
    with pytest.raises(tine.UsageError, match="read_only, all, none"):
        dearer_jam().rerun(trace, tools="some")  # type: ignore[arg-type]
    with pytest.raises(tine.UsageError, match="cannot read"):
        dearer_jam().rerun(trace.with_name("none.jsonl"))
