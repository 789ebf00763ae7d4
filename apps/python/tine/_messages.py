"""A conversation, as models and the application's functions see it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Call:
    """A model's call of a tool."""

    name: str
    arguments: str
    """JSON text, as the model wrote it."""
    id: str = ""
    opaque: str = field(default="", repr=False)
    """A JSON object of the provider's fields, to send back unchanged; or ""."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str
    calls: Sequence[Call] = ()
    call_id: str = ""
    """Of a tool message: the call that it answers."""
    tool: str = ""
    is_error: bool = False
    opaque: str = field(default="", repr=False)
    """As of a `Call`."""
    result: Any = field(default=None, repr=False)
    """Of a tool message in a history: what the tool returned, with its `hidden_members`."""


Earlier: TypeAlias = Iterable[Message | Mapping[str, str]]
"""What a user and an assistant have said: messages, or dicts with a role and a content."""


def read_messages(messages: list[dict[str, Any]]) -> list[Message]:
    for message in messages:
        message["calls"] = [Call(**call) for call in message["calls"]]
    return [Message(**message) for message in messages]


def write_messages(messages: Earlier) -> list[object]:
    return [
        {"role": each.role, "content": each.content, "calls": each.calls}
        if isinstance(each, Message)
        else each
        for each in messages
    ]
