"""Models: at a provider, or written in Python."""

import contextlib
import json
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ._bridge import as_json_texts, checked, encode, native
from ._errors import Error, UsageError
from ._file import File
from ._messages import Call, Message
from ._results import Usage
from .settings import (
    AdmissionSettings,
    CacheSettings,
    Fallback,
    HttpSettings,
    Prices,
    RequestSettings,
)


class Model:
    """A model at a provider. Agents that share one share its rate limits.

    Args:
        provider: openai, openai-responses, anthropic, dashscope, deepseek, gemini, openrouter,
            azure, bedrock, vertex, vllm, llama.cpp or ollama.
        name: Empty for a usual one of the provider's.
        base_url: Empty for the provider's own.
        api_key: By default TINE_API_KEY, or else the provider's own variable. A function is
            asked for a key that expires, on a thread of its own.
        fallback: Another provider to ask when this one fails: its `provider`, and perhaps its
            `model`, `base_url`, `api_key` and `prices`.

    The other arguments are the groups of settings in docs/providers.md, such as
    `admission={"requests_per_minute": 500}`.
    """

    def __init__(
        self,
        provider: str,
        name: str = "",
        *,
        base_url: str = "",
        api_key: str | Callable[[], str] = "",
        http: HttpSettings | None = None,
        request: RequestSettings | None = None,
        cache: CacheSettings | None = None,
        admission: AdmissionSettings | None = None,
        prices: Prices | None = None,
        fallback: Fallback | None = None,
    ) -> None:
        options = {
            "provider": provider,
            "model": name,
            "base_url": base_url,
            "api_key": "" if callable(api_key) else api_key,
            "http": http or {},
            "request": as_json_texts(request),
            "cache": cache or {},
            "admission": admission or {},
            "prices": prices or {},
            "fallback": fallback or {},
        }
        if not callable(api_key):
            self._native = checked(native.Model.http, encode(options), -1)
            return
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        threading.Thread(target=_give_keys, args=(ours, api_key), daemon=True).start()
        with theirs:
            self._native = checked(native.Model.http, encode(options), theirs.fileno())


def _give_keys(runtime: socket.socket, source: Callable[[], str]) -> None:
    """Until the model has gone."""
    with runtime, contextlib.suppress(OSError):
        while runtime.recv(1):
            try:
                reply = "+" + source()
            except Exception as cause:
                reply = f"-{type(cause).__name__}: {cause}"
            runtime.send(reply.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's reply in full. Text or calls alone may be returned as they are."""

    content: str = ""
    calls: Sequence[Call] = ()
    usage: Usage | None = None
    opaque: str = field(default="", repr=False)
    """A JSON object that comes back with this message in later requests, such as its reasoning."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """What a model written in Python is given."""

    system: str
    tools: list[dict[str, Any]]
    """Each with its name, description and parameters."""
    messages: list[Message]
    stream: Callable[[str], None] = field(repr=False)
    """Shows listeners the next piece of the reply's text, which must still be returned whole."""
    cancelled: threading.Event = field(repr=False)
    files: Sequence[File] = ()
    """Those that the messages name, in order."""
    shape: dict[str, Any] | None = None
    """What the reply should be: a call of one of its "tools", or text that meets its "schema"."""

    @property
    def last(self) -> Message:
        return self.messages[-1]

    @property
    def demand(self) -> dict[str, Any]:
        """The executor's demand. Empty for the main agent."""
        text = self.messages[self._last_user_message()].content
        if not text.startswith("<demand>"):
            return {}
        return dict(json.loads(text.removeprefix("<demand>").partition("</demand>")[0]))

    def _last_user_message(self) -> int:
        """Not one that only says why a reply was sent back."""
        return max(
            i for i, each in enumerate(self.messages) if each.role == "user" and not each.is_error
        )


AnyReply: TypeAlias = str | Call | Sequence[Call] | Reply
ModelFunction: TypeAlias = Callable[[ModelRequest], AnyReply | Awaitable[AnyReply]]
Step: TypeAlias = AnyReply | Callable[[ModelRequest], AnyReply | Awaitable[AnyReply]]


def call(name: str, /, **arguments: object) -> Call:
    """A scripted model's call of a tool."""
    return Call(name, encode(arguments).decode())


def dispatch(*demands: object) -> Call:
    """A scripted model's fork. A string stands for the demand {"task": that string}."""
    return call(
        "parallel_dispatch",
        demands=[{"task": demand} if isinstance(demand, str) else demand for demand in demands],
    )


@dataclass(frozen=True)
class Script:
    """A model for tests, which gives set replies in order. A function makes one from the request.

    Args:
        main: The replies of the main agent and the merge, from the start of each session.
        executor: The replies of each executor. A first search takes the place of the first.
    """

    main: Sequence[Step]
    executor: Sequence[Step] = ()

    def __post_init__(self) -> None:
        if isinstance(self.main, str) or isinstance(self.executor, str):
            raise UsageError("a script takes lists of replies")

    def __call__(self, request: ModelRequest) -> AnyReply | Awaitable[AnyReply]:
        role, steps, start = "main", self.main, 0
        if request.demand:
            role, steps, start = "executor", self.executor, request._last_user_message()
        given = sum(message.role == "assistant" for message in request.messages[start:])
        if given >= len(steps):
            raise Error(f"the script has no reply {given + 1} under `{role}`", "provider")
        step = steps[given]
        return step(request) if callable(step) else step


def as_reply(value: Any) -> Reply:
    if isinstance(value, Reply):
        return value
    if isinstance(value, str):
        return Reply(value)
    calls = value if isinstance(value, list | tuple) else [value]
    if all(isinstance(each, Call) for each in calls):
        return Reply(calls=calls)
    raise Error(
        f"a model must return text, calls or a Reply, not {type(value).__name__}", "bad_reply"
    )
