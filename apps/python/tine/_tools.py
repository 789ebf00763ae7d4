"""Tools, made from functions."""

from __future__ import annotations

import functools
import inspect
import types
import typing
from collections.abc import Callable, Mapping
from typing import (
    Annotated,
    Any,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

from ._bridge import refuse_unknown
from ._context import Context
from ._docstring import split_docstring
from ._errors import Error, UsageError
from ._json_schema import enforceable, parts_of
from ._pydantic import with_fields
from ._schema import hints_of, is_rule, shape_of, shape_of_parameters
from ._shape import NO_DEFAULT, Member, Mismatch, Shape

P = ParamSpec("P")
R = TypeVar("R")


class ToolRule(TypedDict, total=False):
    """What an agent may also say of a tool that it did not define. `tool` explains each."""

    description: str
    read_only: bool
    idempotent: bool
    shown_fields: list[str]
    plain_text: bool
    pinned: bool
    polled: bool
    is_search: bool
    callers: Literal["everyone", "main_agent", "executors"]
    needs_approval: bool
    concurrency: int
    calls_per_minute: float
    timeout_s: float


class ToolOptions(ToolRule, total=False):
    name: str
    parameters: Mapping[str, Any]
    forks: bool
    plans: bool
    ends_turn: bool


class Tool(Generic[P, R]):
    """A function with the schema that a model sees. It can still be called as before."""

    def __init__(self, function: Callable[P, R], **options: Unpack[ToolOptions]) -> None:
        if not callable(function):
            raise UsageError(f"a tool is made from a function, not from {function!r}")
        refuse_unknown(options, ToolOptions, "a tool")
        # Wrapping a tool must not take away its approval or its limits.
        if inner := _tool_within(function):
            options = inner._options | options
        if options.get("plans") and options.get("ends_turn"):
            raise UsageError(f"{name_of(function)}: a tool cannot both plan and end the turn")
        source = _source_of(function)
        functools.update_wrapper(self, function, updated=())
        self.function: Callable[P, R] = function
        self.name: str = options.get("name") or name_of(function)
        if inspect.isgeneratorfunction(source) or inspect.isasyncgenfunction(source):
            raise UsageError(f"{self.name}: a tool must return its result, not yield it")

        summary, notes = split_docstring(source.__doc__ or "")
        self.description: str = options.get("description", summary)
        self._options: ToolOptions = options
        self.plans: bool = options.get("plans", False)
        hints = _parameter_hints(source, self.name)
        # What a partial has bound is the program's choice, and may be a secret.
        self._bound = set(function.keywords) if isinstance(function, functools.partial) else set()
        signature = inspect.signature(function).parameters
        self._context_parameters = [
            name for name in signature if name not in self._bound and _is_context(hints.get(name))
        ]
        hidden = {*self._bound, *self._context_parameters}
        shown = [each for name, each in signature.items() if name not in hidden]
        if "parameters" in options:
            self._shape = self._given_shape(options["parameters"], shown, hints)
        else:
            members = [self._member(each, hints, notes) for each in shown]
            self._shape = shape_of_parameters(members, self.name)
        self.parameters: dict[str, Any] = self._shape.schema

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<tine.Tool {self.name}>"

    def _member(
        self, parameter: inspect.Parameter, hints: dict[str, Any], notes: dict[str, str]
    ) -> Member:
        name, place = parameter.name, f"{self.name}.{parameter.name}"
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise UsageError(f"{place}: a model passes each argument by its own name")
        if name == "self" and name not in hints:
            raise UsageError(f"{place}: make the tool from a bound method, tool(object.method)")
        if name not in hints:
            raise UsageError(f"{place} needs a type hint")
        required = parameter.default is parameter.empty
        default = NO_DEFAULT if required else parameter.default
        return Member(name, hints[name], required, default, notes.get(name, ""))

    def _given_shape(
        self, given: object, parameters: list[inspect.Parameter], hints: dict[str, Any]
    ) -> Shape:
        """The model sees the schema. A parameter with a hint still gets a value of that type."""
        if not isinstance(given, Mapping) or given.get("type", "object") != "object":
            raise UsageError(f"{self.name}: parameters must be the JSON Schema of an object")
        schema = {"type": "object"} | enforceable(given, self.name)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        loads: dict[str, Callable[[Any], Any]] = {}
        for each in parameters:
            if each.kind is each.VAR_KEYWORD:
                continue
            place = f"{self.name}.{each.name}"
            member = self._member(each, {each.name: Any} | hints, {})
            if member.required and each.name not in schema.get("required", ()):
                raise UsageError(f"{place} needs a default, since the schema does not require it")
            if _has_rules(member):
                raise UsageError(
                    f"{place}: with `parameters`, its constraints belong in the schema"
                )
            loads[each.name] = shape_of(member.hint, place).load
        for name in schema.get("properties", ()):
            if name in (*self._bound, *self._context_parameters) or not (
                takes_any or name in loads
            ):
                raise UsageError(f"{self.name} cannot take {name}, which its schema has")

        def load(arguments: dict[str, Any]) -> dict[str, Any]:
            keywords = {}
            for name, value in arguments.items():
                if name in self._bound or not (takes_any or name in loads):
                    raise Mismatch(("", f"there is no parameter {name}"))
                try:
                    keywords[name] = loads[name](value) if name in loads else value
                except Mismatch as cause:
                    raise cause.within(name) from None
            return keywords

        return Shape(schema, load)

    def _definition(
        self, validator: Callable[[Callable[[Any], object]], int], rules: Mapping[str, Any]
    ) -> dict[str, Any]:
        json = {"plain_text": True} | with_nested_limits(self._options)
        json.update(name=self.name, description=self.description, parameters=self.parameters)
        whole = json | rules.get("*", {}) | rules.get(self.name, {})
        # Otherwise its arguments are validated as it runs. The runtime's own check of a time
        # would insist on a time zone.
        has_times = any(
            part.get("format") in ("time", "date-time") for part in parts_of(self.parameters)
        )
        if self._shape.has_checks and (
            has_times or whole.get("needs_approval") or whole.get("ends_turn")
        ):
            json["validate"] = validator(self._shape.load)
        return json

    def _run(self, arguments: dict[str, Any], context: Context) -> object:
        try:
            keywords = self._shape.load(arguments)
        except Mismatch as cause:
            words = f"{str(cause).rstrip('.')}. Correct it and call again."
            raise Error(words, "bad_input") from None
        function: Callable[..., object] = self.function
        return function(**keywords | dict.fromkeys(self._context_parameters, context))


def with_nested_limits(options: Mapping[str, Any]) -> dict[str, Any]:
    names = ("concurrency", "calls_per_minute", "timeout_s")
    limits = {name: options[name] for name in names if name in options}
    return {name: options[name] for name in options if name not in names} | {"limits": limits}


def _is_context(hint: object) -> bool:
    return hint is Context or any(each is Context for each in typing.get_args(hint))


def _has_rules(member: Member) -> bool:
    def is_constrained(hint: object) -> bool:
        parts = typing.get_args(hint)
        if typing.get_origin(hint) is not Annotated:
            return any(map(is_constrained, parts))
        notes = (isinstance(note, Mapping) or is_rule(note) for note in parts[1:])
        return any(notes) or is_constrained(parts[0])

    return is_constrained(with_fields(member).hint)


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
        parameters: A JSON Schema, in place of the hints. The function may then take `**arguments`.
        read_only: It is safe to repeat. Before other tools run, the trace is synced to disk.
        idempotent: After a crash it runs again, with the same `Context.idempotency_key`.
        shown_fields: The model sees only these members of a result, such as "orders.status".
        plain_text: False shows the model a result that is a string as JSON, in quotes.
        pinned: Its results are never evicted or compacted.
        polled: Its result changes by itself, so a repeated call always runs.
        is_search: It counts against the limit `executor_searches`.
        callers: Who may call it. Every agent sees it all the same.
        needs_approval: Each call first needs a True from the agent's `approve`.
        forks: It may start executors through its `Context`.
        plans: Its changes to `Context.state` are kept for the session. Only the main agent may
            call it, and it runs before the other calls of its reply.
        ends_turn: It never runs. Its arguments are the main agent's answer, as `Draft.arguments`.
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
