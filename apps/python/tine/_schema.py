"""From a type hint to its JSON Schema, and from a model's JSON back to that type."""

import collections.abc
import dataclasses
import enum
import json
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required

from ._bridge import encode
from ._errors import UsageError

_SCALARS: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
}
_ARRAYS: dict[object, type] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    collections.abc.Sequence: list,
    collections.abc.Iterable: list,
}
_SUPPORTED = (
    "str, int, float, bool, Any, a Literal, an Enum, list[T], set[T], tuple[T, ...], dict[str, T], "
    "a union, a dataclass or a TypedDict"
)
NO_DEFAULT: Any = object()


class Mismatch(ValueError):
    """JSON that is not of the type. It is how a union finds its member."""


class Shape(NamedTuple):
    schema: dict[str, Any]
    load: Callable[[Any], Any]
    takes_none: bool = False


class Field(NamedTuple):
    name: str
    hint: Any
    required: bool
    default: object = NO_DEFAULT
    description: str = ""


def hints_of(owner: Any, place: str) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, include_extras=True)
    except (NameError, TypeError) as cause:
        raise UsageError(
            f"{place}: its type hints cannot be resolved ({cause}); define the types that they "
            "name at the top of the module"
        ) from None


def shape_of(hint: Any, place: str, within: tuple[object, ...] = ()) -> Shape:
    """`place` names the hint in errors, and `within` holds the types that contain it."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if any(hint is outer for outer in within):
        raise UsageError(f"{place}: {hint.__name__} contains itself, which a tool cannot take")
    if hint is Any or hint is object:
        return Shape({}, lambda value: value)
    if origin is Annotated:
        return _annotated(shape_of(arguments[0], place, within), arguments[1:])
    if origin is Required or origin is NotRequired:
        return shape_of(arguments[0], place, within)
    if origin is Literal:
        return _choice(arguments, place)
    if origin is typing.Union or origin is types.UnionType:
        return _union([shape_of(member, place, within) for member in arguments])
    if isinstance(hint, typing.NewType):
        return shape_of(hint.__supertype__, place, within)
    if type(hint).__name__ == "TypeAliasType":  # The `type` statement of Python 3.12.
        return shape_of(hint.__value__, place, (*within, hint))
    if isinstance(origin, type):
        shape = _class_shape(origin, arguments, place, within)
        if shape is not None:
            return shape
    name = hint.__name__ if isinstance(hint, type) else repr(hint)
    raise UsageError(f"{place}: a model cannot pass {name}; use {_SUPPORTED}")


def _class_shape(
    kind: type, arguments: tuple[Any, ...], place: str, within: tuple[object, ...]
) -> Shape | None:
    if kind in _SCALARS:
        return _scalar(kind)
    if issubclass(kind, enum.Enum):
        return _choice(list(kind), place)
    if kind in _ARRAYS and (kind is not tuple or arguments[1:] == (...,) or not arguments):
        return _array(_ARRAYS[kind], shape_of(arguments[0] if arguments else Any, place, within))
    if kind in (dict, collections.abc.Mapping):
        key, value = arguments or (str, Any)
        if key is not str:
            raise UsageError(f"{place}: the keys of a JSON object are strings; use dict[str, T]")
        return _mapping(shape_of(value, place, within))
    if dataclasses.is_dataclass(kind):
        return record(_dataclass_fields(kind, place), kind, place, (*within, kind))
    if issubclass(kind, dict) and hasattr(kind, "__required_keys__"):
        return record(_typed_dict_fields(kind, place), dict, place, (*within, kind))
    return None


def record(
    fields: Iterable[Field], make: Callable[..., Any], place: str, within: tuple[object, ...] = ()
) -> Shape:
    """An object with named members, which are passed to `make` by keyword."""
    shapes: dict[str, Shape] = {}
    properties: dict[str, Any] = {}
    required: list[str] = []
    # Models leave out what they mean to be null.
    implied: dict[str, None] = {}
    for field in fields:
        shape = shapes[field.name] = shape_of(field.hint, f"{place}.{field.name}", within)
        schema = {"description": field.description} if field.description else {}
        properties[field.name] = schema | shape.schema | _default_of(field)
        if field.required and shape.takes_none:
            implied[field.name] = None
        elif field.required:
            required.append(field.name)

    def load(value: Any) -> Any:
        _expect(value, dict)
        if not shapes.keys() >= value.keys() >= set(required):
            raise Mismatch(f"expected the members {', '.join(shapes)}")
        return make(**implied | {name: shapes[name].load(each) for name, each in value.items()})

    closed = {"type": "object", "properties": properties, "additionalProperties": False}
    return Shape(closed | ({"required": required} if required else {}), load)


def _default_of(field: Field) -> dict[str, Any]:
    if field.default is NO_DEFAULT or field.default is None:
        return {}
    try:
        return {"default": json.loads(encode(field.default))}
    except UsageError:
        return {}  # It still applies; the model is just not told.


def _dataclass_fields(kind: Any, place: str) -> Iterable[Field]:
    hints = hints_of(kind, place)
    for field in dataclasses.fields(kind):
        if field.init:
            default = NO_DEFAULT if field.default is dataclasses.MISSING else field.default
            required = default is NO_DEFAULT and field.default_factory is dataclasses.MISSING
            yield Field(field.name, hints[field.name], required, default)


def _typed_dict_fields(kind: Any, place: str) -> Iterable[Field]:
    for name, hint in hints_of(kind, place).items():
        # With postponed annotations, `__required_keys__` misses these two markers.
        bare = typing.get_args(hint)[0] if typing.get_origin(hint) is Annotated else hint
        marker = typing.get_origin(bare)
        by_default = marker is not NotRequired and name in kind.__required_keys__
        yield Field(name, hint, marker is Required or by_default)


def _expect(value: object, *kinds: type) -> None:
    if type(value) not in kinds:
        raise Mismatch(f"expected {kinds[0].__name__}, not {type(value).__name__}")


def _scalar(kind: type) -> Shape:
    def load(value: Any) -> Any:
        if kind is float and type(value) is int:
            return float(value)
        if kind is int and type(value) is float and value.is_integer():
            return int(value)
        _expect(value, kind)
        return value

    return Shape({"type": _SCALARS[kind]}, load, kind is types.NoneType)


def _choice(choices: collections.abc.Sequence[Any], place: str) -> Shape:
    values = [each.value if isinstance(each, enum.Enum) else each for each in choices]
    kinds = {type(value) for value in values}
    if not kinds or not kinds <= _SCALARS.keys():
        raise UsageError(f"{place}: the choices must be strings, numbers or booleans")

    def load(given: Any) -> Any:
        for value, choice in zip(values, choices, strict=True):
            if value == given and isinstance(value, bool) == isinstance(given, bool):
                return choice
        raise Mismatch(f"expected one of {values}")

    schema = {"type": _SCALARS[type(values[0])]} if len(kinds) == 1 else {}
    return Shape({**schema, "enum": values}, load, None in values)


def _union(members: list[Shape]) -> Shape:
    def load(value: Any) -> Any:
        for member in members:
            try:
                return member.load(value)
            except Mismatch:
                continue
        raise Mismatch("no member of the union fits")

    schema = {"anyOf": [member.schema for member in members]}
    return Shape(schema, load, any(member.takes_none for member in members))


def _array(kind: type, item: Shape) -> Shape:
    def load(value: Any) -> Any:
        _expect(value, list)
        return kind(item.load(each) for each in value)

    return Shape({"type": "array", "items": item.schema}, load)


def _mapping(item: Shape) -> Shape:
    def load(value: Any) -> Any:
        _expect(value, dict)
        return {key: item.load(each) for key, each in value.items()}

    return Shape({"type": "object", "additionalProperties": item.schema or True}, load)


def _annotated(shape: Shape, notes: tuple[object, ...]) -> Shape:
    schema = dict(shape.schema)
    for note in notes:
        if isinstance(note, str):
            schema["description"] = note
        elif isinstance(note, Mapping):
            schema.update(note)
    return shape._replace(schema=schema)
