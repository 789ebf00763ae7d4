"""The standard turn in Tine's Python package, with tracing on."""

import tempfile

import tine

from worker import DISPATCH, MODEL, Ask, StandardTurn, serve


async def build(turn: StandardTurn) -> Ask:
    async def search(query: str) -> object:
        return turn.search_result

    def count(view: tine.TurnView) -> int:
        return len(view.forks)

    tools = []
    for definition in turn.tools:
        if definition["name"] != DISPATCH:
            tool = tine.tool(
                search,
                name=definition["name"],
                description=definition["description"],
                read_only=True,
                is_search=True,
            )
            tool.parameters = definition["parameters"]
            tools.append(tool)
    widest = 100_000
    model = tine.Model("openai", MODEL, base_url=turn.base_url, admission={"concurrency": widest})
    agent = tine.Agent(
        turn.system,
        model=model,
        tools=tools,
        merge_steps=[count],
        limits={"fork_width": widest, "demands": widest},
        data_dir=tempfile.mkdtemp(dir=data),
    )

    async def ask(words: str) -> str:
        result = await agent.arun(words)
        return result.text if result.status == "answered" else ""

    return ask


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tine-peer-") as data:
        serve(build)
