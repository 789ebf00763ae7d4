"""The rows of the table."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from .install import Installed, node_peer, python_peer, tine_package


class Kind(StrEnum):
    TINE = "tine"
    FRAMEWORK = "framework"
    NO_FRAMEWORK = "no framework"


@dataclass(frozen=True)
class Runtime:
    name: str
    title: str
    kind: Kind
    warmup_turns: int
    install: Callable[[], Installed] | None = None
    """None for the `tine` program itself."""


TINE = Runtime("tine", "Tine", Kind.TINE, warmup_turns=100)
SERVED = Runtime("tine-serve", "Tine, served", Kind.TINE, warmup_turns=100)

PEERS = (
    Runtime(
        "langgraph",
        "LangGraph, Python",
        Kind.FRAMEWORK,
        warmup_turns=15,
        install=partial(python_peer, "langgraph", "langgraph", "langchain-openai", "openai"),
    ),
    Runtime(
        "autogen",
        "AutoGen Core",
        Kind.FRAMEWORK,
        warmup_turns=15,
        install=partial(python_peer, "autogen", "autogen-core", "autogen-ext", "openai"),
    ),
    Runtime(
        "pydantic-ai",
        "Pydantic AI",
        Kind.FRAMEWORK,
        warmup_turns=15,
        install=partial(python_peer, "pydantic_ai", "pydantic-ai-slim", "openai"),
    ),
    Runtime(
        "langgraph-js",
        "LangGraph.js",
        Kind.FRAMEWORK,
        warmup_turns=250,
        install=partial(node_peer, "langgraph", "@langchain/langgraph", "@langchain/openai"),
    ),
    Runtime(
        "openai-agents",
        "OpenAI Agents SDK, JS",
        Kind.FRAMEWORK,
        warmup_turns=300,
        install=partial(node_peer, "openai_agents", "@openai/agents"),
    ),
    Runtime(
        "neograph",
        "NeoGraph",
        Kind.FRAMEWORK,
        warmup_turns=15,
        install=partial(python_peer, "neograph", "neograph-engine"),
    ),
    Runtime(
        "node-http",
        "Plain node:http",
        Kind.NO_FRAMEWORK,
        warmup_turns=1000,
        install=partial(node_peer, "node_http"),
    ),
    Runtime("tine-python", "Tine, Python", Kind.TINE, warmup_turns=100, install=tine_package),
    SERVED,
)
