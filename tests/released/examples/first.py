"""The first program. It runs offline; `first.py anthropic` asks a real model."""

import sys

import tine


@tine.tool
def weather(city: str) -> dict[str, int]:
    """Today's weather in a city."""
    return {"celsius": 4 if city == "Oslo" else 19}


script = tine.Script(
    main=[tine.dispatch("Oslo", "Rome"), "Rome is warmer."],
    executor=[lambda r: tine.call("weather", city=r.demand["task"]), lambda r: r.last.content],
)
model = sys.argv[1] if sys.argv[1:] else script

agent = tine.Agent("Dispatch one executor for each city.", tools=[weather], model=model)
result = agent.run("Is Oslo or Rome warmer?")
for fork in result.forks:
    print(f"{fork.demand['task']}: {fork.result}")
print(result.text)
