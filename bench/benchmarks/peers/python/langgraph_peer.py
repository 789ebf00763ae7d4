"""The standard turn in LangGraph: `Send` fans out to a model-and-tools subgraph."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Send

from openai_transport import unthrottled_client
from worker import MODEL, Ask, StandardTurn, compact, demand_text, serve


class TurnState(MessagesState):
    findings: Annotated[list[str], operator.add]


class Demand(TypedDict):
    task: str


async def build(turn: StandardTurn) -> Ask:
    async def search(query: str) -> str:
        return compact(turn.search_result)

    tools = [
        StructuredTool(
            name=tool["name"],
            description=tool["description"],
            args_schema=tool["parameters"],
            coroutine=search,
        )
        for tool in turn.tools
    ]
    model = ChatOpenAI(
        model=MODEL,
        base_url=turn.base_url,
        api_key="none",
        streaming=True,
        stream_usage=True,
        # This time-out costs CPU for every chunk.
        stream_chunk_timeout=None,
        max_retries=0,
        http_async_client=unthrottled_client(),
    ).bind_tools(tools)
    system = SystemMessage(turn.system)

    async def call_model(state: MessagesState) -> dict[str, Any]:
        return {"messages": [await model.ainvoke([system, *state["messages"]])]}

    # A plain function would be sent to a thread pool.
    async def route(state: MessagesState) -> str:
        return str(tools_condition(state))

    executor = (
        StateGraph(MessagesState)
        .add_node("model", call_model)
        .add_node("tools", ToolNode(tools))
        .add_edge(START, "model")
        .add_conditional_edges("model", route)
        .add_edge("tools", "model")
        .compile()
    )

    async def fork(state: TurnState) -> list[Send]:
        demands = state["messages"][-1].tool_calls[0]["args"]["demands"]
        return [Send("execute", demand) for demand in demands]

    async def execute(demand: Demand) -> dict[str, Any]:
        state = await executor.ainvoke({"messages": [HumanMessage(demand_text(demand))]})
        return {"findings": [state["messages"][-1].content]}

    async def merge(state: TurnState) -> dict[str, Any]:
        call_id = state["messages"][-1].tool_calls[0]["id"]
        result = ToolMessage(compact(state["findings"]), tool_call_id=call_id)
        return {"messages": [result, await model.ainvoke([system, *state["messages"], result])]}

    graph = (
        StateGraph(TurnState)
        .add_node("plan", call_model)
        .add_node("execute", execute)
        .add_node("merge", merge)
        .add_edge(START, "plan")
        .add_conditional_edges("plan", fork, ["execute"])
        .add_edge("execute", "merge")
        .compile()
    )

    async def ask(words: str) -> str:
        state = await graph.ainvoke({"messages": [HumanMessage(words)]})
        return str(state["messages"][-1].content)

    return ask


if __name__ == "__main__":
    serve(build)
