import enum
import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired, Optional, TypedDict, TypeVar

import pytest
from support import result_of, taking

import tine


class Unit(enum.Enum):
    CELSIUS = "c"
    KELVIN = "k"


@dataclass
class Place:
    city: str
    unit: Unit = Unit.CELSIUS
    tags: list[str] = field(default_factory=list)


class Span(TypedDict):
    start: int
    end: "NotRequired[int]"


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


@pytest.mark.parametrize(
    ("hint", "schema", "given", "received"),
    [
        (str, TEXT, "é", "é"),
        (int, WHOLE, 5.0, 5),
        (float, {"type": "number"}, 2, 2.0),
        (bool, {"type": "boolean"}, True, True),
        (Any, {}, {"a": [1]}, {"a": [1]}),
        (Optional[int], {"anyOf": [WHOLE, {"type": "null"}]}, None, None),  # noqa: UP045
        (int | str, {"anyOf": [WHOLE, TEXT]}, "7", "7"),
        (Literal["a", "b"], {**TEXT, "enum": ["a", "b"]}, "b", "b"),
        (Literal[1, True], {"enum": [1, True]}, True, True),
        (Unit, {**TEXT, "enum": ["c", "k"]}, "k", Unit.KELVIN),
        (list[int], {"type": "array", "items": WHOLE}, [1], [1]),
        (tuple[str, ...], {"type": "array", "items": TEXT}, ["a"], ("a",)),
        (set[int], {"type": "array", "items": WHOLE}, [1, 1], {1}),
        (dict[str, int], {"type": "object", "additionalProperties": WHOLE}, {"a": 1}, {"a": 1}),
        (Annotated[int, "N.", {"minimum": 1}], {**WHOLE, "description": "N.", "minimum": 1}, 3, 3),
        (
            Span,
            {
                "type": "object",
                "properties": {"start": WHOLE, "end": WHOLE},
                "required": ["start"],
                "additionalProperties": False,
            },
            {"start": 1},
            {"start": 1},
        ),
    ],
)
def test_a_hint_gives_a_schema_and_a_value_of_its_type(
    hint: object, schema: dict[str, Any], given: object, received: object
) -> None:
    tool = taking(hint)
    assert tool.parameters["properties"]["value"] == schema
    assert result_of(tool, {"value": given}) == repr(received)


def test_dataclasses_are_built_at_any_depth_and_inside_unions() -> None:
    tool = taking(list[Span | Place])
    place = tool.parameters["properties"]["value"]["items"]["anyOf"][1]
    assert place["required"] == ["city"]
    assert place["properties"]["unit"]["default"] == "c"
    given = [{"city": "Oslo", "unit": "k"}, {"start": 2}]
    assert result_of(tool, {"value": given}) == repr([Place("Oslo", Unit.KELVIN), {"start": 2}])


def test_defaults_and_optional_parameters_may_be_left_out() -> None:
    @tine.tool
    def find(query: str, after: str | None, limit: int = 10) -> list[object]:
        return [query, after, limit]

    assert find.parameters["required"] == ["query"]
    assert find.parameters["properties"]["limit"] == {**WHOLE, "default": 10}
    assert result_of(find, {"query": "q", "limit": None}) == ["q", None, 10]
    assert find("q", "a") == ["q", "a", 10]


@pytest.mark.parametrize("arguments", [{}, {"value": "x"}, {"value": 0}, {"value": 1, "more": 2}])
def test_arguments_that_break_the_schema_go_back_to_the_model(arguments: dict[str, Any]) -> None:
    tool = taking(Annotated[int, {"minimum": 1}])
    assert result_of(tool, arguments)["error"]["code"] == "bad_input"


@pytest.mark.parametrize(
    "parameters",
    [
        "Args:\n    query (str): What to\n        find: words.\n    limit: At most.",
        "Parameters\n----------\nquery : str\n    What to\n    find: words.\nlimit\n    At most.",
        ":param str query: What to\n    find: words.\n:param limit: At most.\n:type limit: int",
    ],
)
def test_the_docstring_describes_the_tool_and_its_parameters(parameters: str) -> None:
    def find(query: str, limit: int) -> None: ...

    find.__doc__ = f"Finds pages.\n\nNewest first.\n\n{parameters}"
    tool = tine.tool(find)
    assert tool.description == "Finds pages.\n\nNewest first."
    descriptions = [each["description"] for each in tool.parameters["properties"].values()]
    assert descriptions == ["What to find: words.", "At most."]


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        (threading.Event, "probe.value: a model cannot pass Event"),
        (list[Callable[[], int]], "probe.value: a model cannot pass .*Callable"),
        (TypeVar("T"), "probe.value: a model cannot pass ~T"),
        (Literal[b"x"], "the choices must be strings"),
        ("Missing", "probe: its type hints cannot be resolved .*Missing"),
    ],
)
def test_an_unusable_hint_is_named(hint: object, message: str) -> None:
    with pytest.raises(tine.UsageError, match=message):
        taking(hint)


def test_an_unusable_function_or_option_is_named() -> None:
    def spread(*words: str) -> None: ...

    def pieces() -> Any:
        yield 1

    for function, options, message in [
        (lambda query: query, {}, "query needs a type hint"),
        (spread, {}, "spread.words: a model passes each argument by its own name"),
        (pieces, {}, "must return its result"),
        (Wiki.page, {}, "from a bound method"),
        (Wiki().page, {"timeout": 3}, "no option timeout; the nearest is timeout_s"),
        ("search", {}, "made from a function"),
    ]:
        with pytest.raises(tine.UsageError, match=message):
            tine.tool(function, **options)  # type: ignore[call-overload]


class Wiki:
    def page(self, title: str, key: str = "") -> str:
        """Reads a page."""
        return f"{title}{key}"

    async def __call__(self, title: str) -> str:
        return title


def test_methods_partials_and_callable_objects_make_tools() -> None:
    assert result_of(Wiki().page, {"title": "A"}) == "A"
    assert result_of(Wiki(), {"title": "B"}) == "B"
    bound = tine.tool(functools.partial(Wiki().page, key="!"))
    assert (bound.name, bound.description) == ("page", "Reads a page.")
    assert list(bound.parameters["properties"]) == ["title"]
    assert result_of(bound, {"title": "C"}) == "C!"
