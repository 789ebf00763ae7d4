import json

from pydantic import BaseModel
from support import forking, make_agent

import tine


def test_detailed_events_tell_of_each_executor_and_are_json() -> None:
    def look(task: str) -> dict[str, str]:
        if task == "b":
            raise ValueError("no b")
        return {"seen": task}

    events = list(forking(look, ["a", "b"], detailed_events=True).start("Go.", session="s"))
    assert {event.session for event in events} == {"s"}
    results = {event.agent: event for event in events if event.kind == "tool_finished"}
    assert results["1/1/0"].result == {"seen": "a"}
    assert "no b" in str(results["1/1/1"].error)
    assert any(event.kind == "agent_text" and event.agent == "1/1/0" for event in events)
    assert all(event.usage for event in events if event.kind == "model_finished")
    assert [json.loads(event.to_json()) for event in events] == [each.to_dict() for each in events]
    assert results["1/1/1"].to_dict()["error"]["code"] == "tool_failed"
    assert "fork" not in results["1/1/1"].to_dict()


def test_typed_results_are_json_too() -> None:
    class Count(BaseModel):
        n: int

    script = tine.Script(main=[tine.dispatch("a"), '{"n": 0}'], executor=['{"n": 1}'])
    turn = make_agent(model=script, output=Count, result=Count).start("Go.")
    [finished] = [event for event in turn if event.kind == "fork_finished"]
    assert finished.to_dict()["fork"]["result"] == {"n": 1}
    assert json.loads(turn.wait().to_json())["output"] == {"n": 0}
