"""Tools, made from functions."""

from __future__ import annotations

import asyncio
import functools
import inspect
import threading
import time
import types
import typing
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, ParamSpec, Protocol, TypedDict, TypeVar, Unpack, overload

from ._docstring import split_docstring
from ._errors import Error, UsageError
from ._join import ForkOptions
from ._results import Fork
from ._schema import NO_DEFAULT, Field, Mismatch, hints_of, record
from ._threads import running_loop

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Context:
    """Given to a tool's parameter of this type, which the model does not see."""

    user: str = ""
    session: str = ""
    request: str = ""
    """The user's words in this turn."""
    demand: dict[str, Any] | None = None
    """The calling executor's. None for the main agent."""
    memory: Any = None
    """The user's recalled entries, in an agent with long-term memory."""
    idempotency_key: str = ""
    credentials: dict[str, str] = field(default_factory=dict, repr=False)
    """The turn's. The runtime never traces them or shows them to the model."""
    deadline: float = float("inf")
    """On the clock of `time.monotonic`."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set once nobody waits for the result."""
    _fork: Callable[[Iterable[object], ForkOptions], Future[list[Fork]]] | None = field(
        default=None, repr=False
    )

    def fork(self, demands: Iterable[object], **options: Unpack[ForkOptions]) -> list[Fork]:
        """For a tool with `forks=True`: runs an executor for each demand, within this turn."""
        if running_loop():
            raise UsageError("this would block the event loop; use `await context.afork(...)`")
        return self._start_fork(demands, options).result()

    async def afork(self, demands: Iterable[object], **options: Unpack[ForkOptions]) -> list[Fork]:
        """As `fork`, for an async tool."""
        return await asyncio.wrap_future(self._start_fork(demands, options))

    def _start_fork(self, demands: Iterable[object], options: ForkOptions) -> Future[list[Fork]]:
        if self._fork is None:
            raise UsageError("a tool can fork only in a turn")
        return self._fork(demands, options)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


class ToolOptions(TypedDict, total=False):
    name: str
    description: str
    read_only: bool
    idempotent: bool
    shown_fields: list[str]
    pinned: bool
    polled: bool
    forks: bool
    is_search: bool
    callers: Literal["everyone", "main_agent", "executors"]
    needs_approval: bool
    concurrency: int
    calls_per_minute: float
    timeout_s: float


class Tool(Generic[P, R]):
    """A function with the schema that a model sees. It can still be called as before."""

    def __init__(self, function: Callable[P, R], **options: Unpack[ToolOptions]) -> None:
        if not callable(function):
            raise UsageError(f"a tool is made from a function, not from {function!r}")
        if unknown := options.keys() - ToolOptions.__optional_keys__:
            known = ", ".join(ToolOptions.__annotations__)
            raise UsageError(f"a tool has no option {min(unknown)}; there are: {known}")
        # Wrapping a tool must not take away its approval or its limits.
        if inner := _tool_within(function):
            options = inner._options | options
        source = _source_of(function)
        functools.update_wrapper(self, function, updated=())
        self.function: Callable[P, R] = function
        self.name: str = options.get("name") or name_of(function)
        if inspect.isgeneratorfunction(source) or inspect.isasyncgenfunction(source):
            raise UsageError(f"{self.name}: a tool must return its result, not yield it")

        summary, notes = split_docstring(source.__doc__ or "")
        self.description: str = options.get("description", summary)
        self._options: ToolOptions = options
        self._context_parameters: list[str] = []
        fields = self._fields(_parameter_hints(source, self.name), notes)
        self._shape = record(fields, dict, self.name)
        self.parameters: dict[str, Any] = self._shape.schema

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<tine.Tool {self.name}>"

    def _fields(self, hints: dict[str, Any], notes: dict[str, str]) -> list[Field]:
        # What a partial has bound is the program's choice, and may be a secret.
        bound = self.function.keywords if isinstance(self.function, functools.partial) else {}
        fields = []
        for name, parameter in inspect.signature(self.function).parameters.items():
            place = f"{self.name}.{name}"
            if name in bound:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise UsageError(f"{place}: a model passes each argument by its own name")
            if name == "self" and name not in hints:
                raise UsageError(f"{place}: make the tool from a bound method, tool(object.method)")
            if name not in hints:
                raise UsageError(f"{place} needs a type hint")
            if hints[name] is Context or Context in typing.get_args(hints[name]):
                self._context_parameters.append(name)
                continue
            required = parameter.default is parameter.empty
            default = NO_DEFAULT if required else parameter.default
            fields.append(Field(name, hints[name], required, default, notes.get(name, "")))
        return fields

    def _definition(self) -> dict[str, Any]:
        options: dict[str, Any] = dict(self._options)
        names = ("concurrency", "calls_per_minute", "timeout_s")
        limits = {name: options.pop(name) for name in names if name in options}
        return options | {
            "name": self.name,
            "description": self.description,
            "parameters": self.parameters,
            "limits": limits,
        }

    def _run(self, arguments: dict[str, Any], context: Context) -> object:
        try:
            keywords = self._shape.load(arguments)
        except Mismatch as cause:
            raise Error(f"The arguments do not fit the schema: {cause}.", "bad_input") from None
        function: Callable[..., object] = self.function
        return function(**keywords, **dict.fromkeys(self._context_parameters, context))


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, R], /) -> Tool[P, R]: ...


@overload
def tool(function: Callable[P, R], /, **options: Unpack[ToolOptions]) -> Tool[P, R]: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> _Decorator: ...
def tool(
    function: Callable[P, R] | None = None, /, **options: Unpack[ToolOptions]
) -> Tool[P, R] | _Decorator:
    """Makes a tool from a plain or async function, its type hints and its docstring.

    Args:
        name: In place of the function's.
        description: In place of the docstring.
        read_only: It is safe to repeat. Before other tools run, the trace is synced to disk.
        idempotent: After a crash it runs again, with the same `Context.idempotency_key`.
        shown_fields: The model sees only these members of a result, such as "orders.status".
        pinned: Its results are never evicted or compacted.
        polled: Its result changes by itself, so a repeated call always runs.
        is_search: It counts against the limit `executor_searches`.
        callers: Who may call it. Every agent sees it all the same.
        needs_approval: Each call first needs a True from the agent's `approve`.
        concurrency: Calls at once, over all of an agent's turns.
        calls_per_minute: Likewise, evenly spaced.
        timeout_s: Then the call fails and is cancelled.
    """
    if function is None:
        return typing.cast(_Decorator, functools.partial(Tool, **options))
    return Tool(function, **options)


def _tool_within(function: Any) -> Tool[..., Any] | None:
    if function is None or isinstance(function, Tool):
        return function
    is_partial = isinstance(function, functools.partial)
    return _tool_within(function.func if is_partial else getattr(function, "__wrapped__", None))


def _parameter_hints(source: Any, place: str) -> dict[str, Any]:
    """The result's type is left out, since it may be imported for type checkers alone."""
    annotations = getattr(source, "__annotations__", {})
    parameters = types.SimpleNamespace(
        __annotations__={name: hint for name, hint in annotations.items() if name != "return"},
        __wrapped__=source,
    )
    return hints_of(parameters, place)


def _source_of(function: Any) -> Any:
    """The function that holds a callable's hints and docstring."""
    if isinstance(function, functools.partial):
        return _source_of(function.func)
    if isinstance(function, Tool):
        return _source_of(function.function)
    if inspect.isroutine(function) or hasattr(function, "__wrapped__"):
        return function
    return getattr(function, "__init__" if isinstance(function, type) else "__call__")


def name_of(function: Any) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(_source_of(function))
