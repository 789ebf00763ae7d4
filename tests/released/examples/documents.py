"""One executor for each document, a merge step, and a replay of the trace.

Usage: documents.py [PROVIDER[:MODEL]]
"""

import sys
import tempfile
from typing import Literal

import tine

LEASES = {
    "harbour": "Rent is due monthly. Either side may give 90 days' notice.",
    "mill": "The tenant may leave with 30 days' notice.",
    "station": "Runs for five years, and cannot be ended early.",
}


# Only executors may read, which keeps the texts out of the main agent's context.
@tine.tool(read_only=True, callers="executors")
def read(name: Literal["harbour", "mill", "station"]) -> str:
    """Returns the text of a lease."""
    return LEASES[name]


def unread(turn: tine.TurnView) -> list[str]:
    return [fork.demand["task"] for fork in turn.forks if fork.error]


script = tine.Script(
    main=[tine.dispatch(*LEASES), "The mill, with 30 days' notice."],
    executor=[lambda r: tine.call("read", name=r.demand["task"]), lambda r: r.last.content],
)

with (
    tempfile.TemporaryDirectory() as data,
    tine.Agent(
        "You review the leases harbour, mill and station. Dispatch one executor for each. "
        "An executor reads its lease and answers in one sentence.",
        model=sys.argv[1] if sys.argv[1:] else script,
        tools=[read],
        merge_steps=[unread],
        data_dir=data,
    ) as agent,
):
    result = agent.run("Which lease can we leave soonest?")
    for fork in result.forks:
        print(f"{fork.demand['task']}: {fork.error or fork.result}")
    print(result.text)

    assert result.trace
    replay = tine.replay(result.trace)
    print(f"Replayed {replay.steps} steps: {replay.divergence or 'exact'}")
