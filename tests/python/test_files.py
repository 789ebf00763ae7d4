"""Pictures, and keys that expire."""

from pathlib import Path

import pytest
from support import make_agent, next_line, process, tine_program

import tine

GIF = tine.File(b"GIF89a" + bytes(100_000), "own.gif")


def listing(request: tine.ModelRequest) -> str | tine.Call:
    if request.last.content == "shoot":
        return tine.call("shoot")
    return " ".join(f"{file.name}:{len(file.data)}" for file in request.files) or "none"


def test_files_come_from_a_request_a_tool_a_demand_and_a_row(tmp_path: Path) -> None:
    def shoot() -> list[tine.File]:
        """Takes a picture."""
        return [GIF]

    (tmp_path / "lease.pdf").write_bytes(b"%PDF-1")
    agent = make_agent(model=listing, tools=[shoot])
    assert agent.run("See.", session="s", files=[tmp_path / "lease.pdf"]).text == "lease.pdf:6"
    assert agent.run("shoot", session="s").text == "lease.pdf:6 own.gif:100006"
    assert agent.fork([{"photo": GIF}]).wait().forks[0].result == "own.gif:100006"
    rows = [{"photo": GIF}, {"scan": str(tmp_path / "lease.pdf")}]
    results = {row.result for row in agent.map(rows, attach=["scan"])}
    assert results == {"own.gif:100006", "lease.pdf:6"}
    with pytest.raises(tine.UsageError, match="a file is not a PNG"):
        agent.run("See.", files=[tine.File(b"text")])


def test_a_function_gives_the_key() -> None:
    keys = ["key"]
    with process(tine_program(), "mock") as mock:
        url = next_line(mock)

        def ask() -> tine.Result:
            model = tine.Model("openai", base_url=url, api_key=keys.pop)
            return make_agent(model=model).run("Fork 2 ways.")

        assert ask().usage.model_calls == 4
        with pytest.raises(tine.TurnError, match="no key could be had: IndexError"):
            ask()
