"""One executor for each document, typed results, a merge step, and a replay of the trace.

Usage: documents.py [PROVIDER[:MODEL]]
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from typing import Literal

import tine

LEASES = {
    "harbour": "Rent is due monthly. Either side may give 90 days' notice.",
    "mill": "The tenant may leave with 30 days' notice.",
    "station": "Runs for five years, but may be ended with 180 days' notice.",
}
Name = Literal["harbour", "mill", "station"]


@dataclass
class Demand:
    task: Name


@dataclass
class Terms:
    notice_days: int


@dataclass
class Choice:
    lease: Name


# Only executors may read, which keeps the texts out of the main agent's context.
@tine.tool(read_only=True, callers="executors")
def read(name: Name) -> str:
    """Returns the text of a lease."""
    return LEASES[name]


def unread(turn: tine.TurnView) -> list[str]:
    return [fork.demand["task"] for fork in turn.forks if fork.error]


def stand_in(request: tine.ModelRequest) -> tine.Call:
    if request.demand:
        days = re.findall(r"\d+", request.last.content)[0]
        return tine.call("report_result", notice_days=days)
    if request.last.role == "user":
        return tine.dispatch(*LEASES)
    return tine.call("give_answer", lease="mill")


with (
    tempfile.TemporaryDirectory() as data,
    tine.Agent(
        "You review the leases harbour, mill and station. Dispatch one executor for each.",
        model=sys.argv[1] if sys.argv[1:] else stand_in,
        tools=[read],
        demand=Demand,
        require="fork",
        first_search={"tool": "read", "arguments": {"name": "task"}},
        result=Terms,
        merge_steps=[unread],
        output=Choice,
        data_dir=data,
    ) as agent,
):
    result = agent.run("Which lease can we leave soonest?")
    for fork in result.forks:
        print(f"{fork.demand['task']}: {fork.error or fork.result}")
    print(result.output)

    assert result.trace
    replay = tine.replay(result.trace)
    print(f"Replayed {replay.steps} steps: {replay.divergence or 'exact'}")
