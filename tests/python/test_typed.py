from dataclasses import dataclass

import pytest

import tine


@dataclass
class Terms:
    days: int

    def __post_init__(self) -> None:
        if self.days < 0:
            raise ValueError("negative")


@tine.tool(read_only=True)
def read(name: str) -> str:
    """Reads."""
    return name.upper()


def test_results_arrive_as_their_types_at_any_depth() -> None:
    def executor(request: tine.ModelRequest) -> str | tine.Call:
        if request.demand["task"] == "middle" and request.last.role == "user":
            return tine.dispatch("deep")
        return '{"days": "30"}' if request.last.is_error else "A month."

    script = tine.Script([tine.dispatch("middle"), '[{"days": 1}]'], [executor] * 5)
    with tine.Agent(
        "Work.", model=script, result=Terms, output=list[Terms], limits={"depth": 2}
    ) as agent:
        result = agent.run("go")
    assert result.output == [Terms(1)]
    assert result.forks[0].result == result.forks[0].forks[0].result == Terms(30)


@pytest.mark.parametrize("reply", ["No idea.", '{"days": -1}'])
def test_an_answer_that_misses_its_type_is_a_typed_failure(reply: str) -> None:
    with (
        tine.Agent("Work.", model=lambda _: reply, output=Terms) as agent,
        pytest.raises(tine.TurnError) as caught,
    ):
        agent.run("go")
    assert caught.value.code == "invalid_result"


def test_a_schema_a_required_fork_a_first_search_and_a_limit() -> None:
    def model(request: tine.ModelRequest) -> str | tine.Call:
        if request.demand:
            return request.last.content
        return tine.dispatch("a") if request.last.is_error else '{"n": 1}'

    with tine.Agent(
        "Work.",
        model=model,
        tools=[read],
        output={"type": "object", "required": ["n"]},
        require="fork",
        first_search={"tool": "read", "arguments": {"name": "task"}},
        limits={"turn_steps": 3},
    ) as agent:
        turn = agent.start("go")
        kinds = [event.kind for event in turn]
        result = turn.wait()
    assert (result.output, result.forks[0].result) == ({"n": 1}, "A")
    assert list(result.limits) == ["turn_steps"]
    assert "limit" in kinds
