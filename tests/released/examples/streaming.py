"""An async tool, a turn's events as they happen, and a turn that is cancelled.

Usage: streaming.py [PROVIDER[:MODEL]]
"""

import asyncio
import sys

import tine


@tine.tool(read_only=True, concurrency=2, timeout_s=30)
async def check(region: str, context: tine.Context) -> str:
    """Checks the health of a region."""
    await asyncio.sleep(60 if context.user == "impatient" else 0.05)
    return "healthy"


script = tine.Script(
    main=[tine.dispatch("east", "west"), "Both are healthy."],
    executor=[lambda r: tine.call("check", region=r.demand["task"]), lambda r: r.last.content],
)


async def main() -> None:
    model = sys.argv[1] if sys.argv[1:] else script
    agent = tine.Agent("Dispatch one executor for each region.", tools=[check], model=model)
    question = "Are the regions east and west healthy?"

    async for event in agent.start(question):
        if event.kind == "fork_started":
            print(event.agent, "starts")
        elif event.kind == "tool_called":
            print(event.agent, "calls", event.text, event.arguments)
        elif event.kind == "text":
            print(event.text, end="", flush=True)

    try:
        await asyncio.wait_for(agent.arun(question, user="impatient"), 0.2)
    except TimeoutError:
        print("\nThe second turn: cancelled, and its tools with it")


asyncio.run(main())
