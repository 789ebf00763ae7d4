"""From a type hint to its shape.

The standard library's types are read here, so that they need no pydantic and their schemas, which
are part of every prompt, stay the same from one of its releases to the next.
"""

import collections.abc
import dataclasses
import datetime
import decimal
import enum
import functools
import inspect
import json
import re
import types
import typing
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NotRequired, Required, TypeVar

from ._bridge import encode
from ._errors import UsageError
from ._fit import Definitions, breach, decimal_breach, kept_by, refuse_idle_keywords
from ._json_schema import Schema, enforceable
from ._pydantic import Adapter, chooses_member, enforces, owns, with_fields
from ._shape import NO_DEFAULT, Member, Mismatch, Shape, annotated

T = TypeVar("T")

_SCALARS: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
}
_FORMATS: dict[object, tuple[str, Callable[[str], object], str]] = {
    datetime.date: ("date", datetime.date.fromisoformat, "2030-12-31"),
    datetime.datetime: ("date-time", datetime.datetime.fromisoformat, "2030-12-31T23:59:00Z"),
    datetime.time: ("time", datetime.time.fromisoformat, "23:59:00"),
    uuid.UUID: ("uuid", uuid.UUID, "123e4567-e89b-12d3-a456-426614174000"),
}
_ARRAYS: dict[object, type] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    collections.abc.Sequence: list,
    collections.abc.Iterable: list,
}
_UNIONS = (typing.Union, types.UnionType)
_VALIDATION_PACKAGES = ("annotated_types", "beartype", "marshmallow", "voluptuous", "pandera")
_BOUND_NAMES = (
    *("gt", "ge", "lt", "le", "min", "max", "minimum", "maximum", "multiple_of", "tz"),
    *("min_length", "max_length", "min_items", "max_items", "pattern", "regex"),
    "extra_json_schema",
)
_SUPPORTED = (
    "str, int, float, bool, Any, a date, a Decimal, a UUID, a Literal, an Enum, list[T], set[T], "
    "tuple[T, ...], dict[str, T], a union, a dataclass or a TypedDict"
)


def shape_of(hint: Any, place: str) -> Shape:
    """Of a type or a JSON Schema. `place` names it in errors."""
    if isinstance(hint, Mapping):
        return Shape(enforceable(hint, place), lambda value: value)
    builder = _Builder()
    return builder.finish(builder.shape(hint, place))


def shape_of_parameters(members: Iterable[Member], place: str) -> Shape:
    """It loads as a dict of keyword arguments."""
    builder = _Builder()
    return builder.finish(builder.record(members, dict, place))


def demand_as(kind: type[T], demand: Mapping[str, Any] | None) -> T:
    if demand is None:
        raise UsageError("the main agent has no demand", "bad_input")
    shape = _shape_of_demand(typing.cast(Any, kind))
    # The session's state, a brief or a row's other columns may have been added.
    if shape.schema.get("additionalProperties") is False:
        demand = {name: demand[name] for name in demand if name in shape.schema["properties"]}
    try:
        return typing.cast(T, shape.load(demand))
    except Mismatch as cause:
        raise UsageError(f"the demand is no {kind.__name__}: {cause}", "bad_input") from None


@functools.lru_cache(maxsize=64)
def _shape_of_demand(kind: Any) -> Shape:
    return shape_of(kind, "demand")


def hints_of(owner: Any, place: str) -> dict[str, Any]:
    try:
        try:
            return typing.get_type_hints(owner, include_extras=True)
        except NameError:
            # A class that is defined in a function can still name itself.
            itself = {getattr(owner, "__name__", ""): owner}
            return typing.get_type_hints(owner, localns=itself, include_extras=True)
    except (NameError, TypeError) as cause:
        raise UsageError(
            f"{place}: its type hints cannot be resolved ({cause}); define the types that they "
            "name at the top of the module"
        ) from None


@dataclasses.dataclass
class _Named:
    """A class or an alias, which may contain itself."""

    hint: object
    name: str = ""
    """Among the definitions, once it has been met within itself."""
    shape: Shape | None = None

    def load(self, value: Any) -> Any:
        assert self.shape
        return self.shape.load(value)


class _Builder:
    def __init__(self) -> None:
        self._definitions: dict[str, Schema] = {}
        self._named: list[_Named] = []
        self._has_checks = False

    def finish(self, shape: Shape) -> Shape:
        schema = shape.schema
        if "$ref" in schema:  # The runtime and the model look for the type at the root.
            schema = self._definitions[schema["$ref"].removeprefix("#/$defs/")]
        if self._definitions:
            schema = schema | {"$defs": self._definitions}
        return shape._replace(schema=schema, has_checks=self._has_checks)

    def shape(self, hint: Any, place: str) -> Shape:
        hint = types.NoneType if hint is None else hint
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is Any or hint is object:
            return Shape({}, lambda value: value)
        if origin is Annotated:
            return self._annotated(arguments[0], arguments[1:], place)
        if origin is Required or origin is NotRequired:
            return self.shape(arguments[0], place)
        if origin is Literal:
            return _choice(arguments, place)
        if origin in _UNIONS:
            return _union([self.shape(member, place) for member in arguments], self._definitions)
        if isinstance(hint, typing.NewType):
            return self.shape(hint.__supertype__, place)
        if type(hint).__name__ == "TypeAliasType":  # The `type` statement of Python 3.12.
            return self._once(hint, lambda: self.shape(hint.__value__, place))
        if isinstance(hint, TypeVar | str | typing.ForwardRef):
            raise UsageError(f"{place}: a model cannot pass {hint!r}; name the type itself")
        shape = self._of_class(hint, place) if isinstance(origin, type) else None
        return shape or self._by_pydantic(hint, (), place)

    def record(self, members: Iterable[Member], make: Callable[..., Any], place: str) -> Shape:
        """An object with named members, which are passed to `make` by keyword."""
        known: dict[str, tuple[str, Shape]] = {}
        properties: Schema = {}
        required: list[str] = []
        implied: dict[str, Callable[[], object]] = {}
        for member in map(with_fields, members):
            key, shape = (
                member.alias or member.name,
                self.shape(member.hint, f"{place}.{member.name}"),
            )
            known[key] = member.name, shape
            schema = {"description": member.description} if member.description else {}
            properties[key] = schema | shape.schema | _default_of(member)
            if member.make_default:
                implied[member.name] = member.make_default
            elif member.required and shape.takes_none:
                implied[member.name] = types.NoneType  # Models leave out what they mean to be null.
            elif member.required:
                required.append(key)

        def load(value: Any) -> Any:
            _expect(value, dict)
            if not known.keys() >= value.keys() >= set(required):
                raise Mismatch(("", f"expected the members {', '.join(known)}"))
            given = {known[key][0]: _part(known[key][1], key, each) for key, each in value.items()}
            try:
                return make(**{name: implied[name]() for name in implied.keys() - given} | given)
            except Exception as cause:
                raise Mismatch(("", str(cause) or type(cause).__name__)) from cause

        closed = {"type": "object", "properties": properties, "additionalProperties": False}
        return Shape(closed | ({"required": required} if required else {}), load)

    def _of_class(self, hint: Any, place: str) -> Shape | None:
        kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if kind in _SCALARS:
            return _scalar(kind)
        if kind in _FORMATS or kind is decimal.Decimal:
            self._has_checks = True
            return _formatted(*_FORMATS[kind]) if kind in _FORMATS else _decimal()
        if issubclass(kind, enum.Enum):
            return _choice(list(kind), place)
        if kind in _ARRAYS and (kind is not tuple or arguments[1:] == (...,) or not arguments):
            return _array(_ARRAYS[kind], self.shape(arguments[0] if arguments else Any, place))
        if kind in (dict, collections.abc.Mapping) and arguments[:1] in ((), (str,)):
            return _mapping(self.shape(arguments[1] if arguments else Any, place))
        if not _is_record(kind):
            return None
        if issubclass(kind, dict):
            return self._once(hint, lambda: self.record(_typed_dict(hint, place), dict, place))
        self._has_checks |= hasattr(kind, "__post_init__")
        return self._once(hint, lambda: self.record(_dataclass(hint, place), kind, place))

    def _once(self, hint: Any, make: Callable[[], Shape]) -> Shape:
        named = next((each for each in self._named if each.hint == hint), None)
        if named is None:
            self._named.append(named := _Named(hint))
            named.shape = make()
            if named.name:
                self._definitions[named.name] = named.shape.schema
        elif named.shape is None and not named.name:
            named.name = hint.__name__
            while named.name in self._definitions:
                named.name += "_"
            self._definitions[named.name] = {}
        if named.shape and not named.name:
            return named.shape
        return Shape({"$ref": f"#/$defs/{named.name}"}, named.load)

    def _annotated(self, hint: Any, notes: tuple[object, ...], place: str) -> Shape:
        rules = tuple(filter(is_rule, notes))
        for rule in rules:
            if not enforces(rule):
                raise UsageError(
                    f"{place}: nothing would enforce {rule!r}; annotate with a description, a dict "
                    "of JSON Schema, or the constraints and validators of pydantic"
                )
        shape = self._by_pydantic(hint, rules, place) if rules else self.shape(hint, place)
        schema = dict(shape.schema)
        for note in notes:
            if isinstance(note, str):
                schema["description"] = note
            elif isinstance(note, Mapping):
                added = enforceable(note, place)
                refuse_idle_keywords(added, [shape.schema], self._definitions, place)
                shape = _with_decimal_bounds(shape, added)
                schema = ({"allOf": [schema]} if "$ref" in schema else schema) | added
        return shape._replace(schema=schema)

    def _by_pydantic(self, hint: Any, rules: tuple[object, ...], place: str) -> Shape:
        try:
            adapter = Adapter(self._definitions)
        except ImportError:
            name = hint.__name__ if isinstance(hint, type) else repr(hint)
            advice = f"use {_SUPPORTED}, or install pydantic 2"
            if rules:
                name, advice = f"{name} with {rules[0]!r}", "install pydantic 2"
            raise UsageError(f"{place}: a model cannot pass {name}; {advice}") from None

        def ours_kept(part: Any) -> Any:
            """Pydantic would pass over our annotations, and refuses the TypedDict of 3.11."""
            origin, arguments = typing.get_origin(part) or part, typing.get_args(part)
            if origin is Annotated or _is_record(origin) or _is_choice_of_objects(part):
                return adapter.stand_in(self.shape(part, place))
            if origin is Literal or not arguments:
                return part
            return (typing.Union if origin in _UNIONS else origin)[tuple(map(ours_kept, arguments))]

        self._has_checks = True
        if not any(map(chooses_member, rules)):
            hint = ours_kept(hint)
        return adapter.shape(annotated(hint, *rules), place)


def is_rule(note: object) -> bool:
    """Whether this object in an `Annotated` constrains. Any other is for some other reader."""
    if isinstance(note, str | Mapping) or type(note).__name__ in ("Doc", "DocInfo", "Unit"):
        return False
    if enforces(note):
        return True
    if isinstance(note, type):
        return False
    packages = {base.__module__.partition(".")[0] for base in type(note).__mro__}
    bounds = (getattr(note, name, None) for name in _BOUND_NAMES)  # As in msgspec's Meta.
    return (
        inspect.isroutine(note)
        or isinstance(note, functools.partial | re.Pattern | range | slice)
        or not packages.isdisjoint(_VALIDATION_PACKAGES)
        or any(bound is not None and not callable(bound) for bound in bounds)
    )


def _is_choice_of_objects(hint: Any) -> bool:
    def has_object(part: Any) -> bool:
        kind = typing.get_origin(part) or part
        is_object = _is_record(kind) or hasattr(kind, "__pydantic_validator__")
        return is_object or any(map(has_object, typing.get_args(part)))

    members = [each for each in typing.get_args(hint) if each is not types.NoneType]
    return typing.get_origin(hint) in _UNIONS and len(members) > 1 and has_object(hint)


def _is_record(kind: Any) -> bool:
    if not isinstance(kind, type):
        return False
    is_typed_dict = issubclass(kind, dict) and hasattr(kind, "__required_keys__")
    return (is_typed_dict or dataclasses.is_dataclass(kind)) and not owns(kind)


def _default_of(member: Member) -> Schema:
    if member.default is NO_DEFAULT or member.default is None:
        return {}
    try:
        return {"default": json.loads(encode(member.default))}
    except UsageError:
        return {}  # It still applies; the model is just not told.


def _class_hints(hint: Any, place: str) -> dict[str, Any]:
    """Those of Page[int] have int for its parameter."""
    kind = typing.get_origin(hint) or hint
    bound = dict(zip(getattr(kind, "__parameters__", ()), typing.get_args(hint), strict=False))

    def bind(inner: Any) -> Any:
        if isinstance(inner, TypeVar):
            return bound.get(inner, inner)
        free = getattr(inner, "__parameters__", ()) if typing.get_origin(inner) else ()
        return inner[tuple(map(bind, free))] if free else inner

    return {name: bind(inner) for name, inner in hints_of(kind, place).items()}


def _dataclass(hint: Any, place: str) -> Iterable[Member]:
    hints = _class_hints(hint, place)
    for field in dataclasses.fields(typing.get_origin(hint) or hint):
        if field.init:
            default = NO_DEFAULT if field.default is dataclasses.MISSING else field.default
            required = default is NO_DEFAULT and field.default_factory is dataclasses.MISSING
            yield Member(field.name, hints[field.name], required, default)


def _typed_dict(hint: Any, place: str) -> Iterable[Member]:
    required_keys = (typing.get_origin(hint) or hint).__required_keys__
    for name, inner in _class_hints(hint, place).items():
        # With postponed annotations, `__required_keys__` misses these two markers.
        is_annotated = typing.get_origin(inner) is Annotated
        bare, *notes = typing.get_args(inner) if is_annotated else (inner,)
        marker = typing.get_origin(bare)
        if marker is Required or marker is NotRequired:
            bare = typing.get_args(bare)[0]
        required = marker is Required or (marker is not NotRequired and name in required_keys)
        yield Member(name, annotated(bare, *notes), required)


def _expect(value: object, *kinds: type) -> None:
    if type(value) not in kinds:
        raise Mismatch(("", f"expected {kinds[0].__name__}, not {type(value).__name__}"))


def _part(shape: Shape, name: object, value: Any) -> Any:
    try:
        return shape.load(value)
    except Mismatch as cause:
        raise cause.within(name) from None


def _scalar(kind: type) -> Shape:
    def load(value: Any) -> Any:
        if kind is float and type(value) is int:
            return float(value)
        if kind is int and type(value) is float and value.is_integer():
            return int(value)
        _expect(value, kind)
        return value

    return Shape({"type": _SCALARS[kind]}, load, kind is types.NoneType)


def _formatted(name: str, parse: Callable[[str], object], example: str) -> Shape:
    def load(value: Any) -> Any:
        _expect(value, str)
        try:
            return parse(value)
        except ValueError:
            raise Mismatch(("", f"must be a real {name}, such as {example}")) from None

    return Shape({"type": "string", "format": name}, load)


def _decimal() -> Shape:
    def load(value: Any) -> Any:
        _expect(value, str, int, float)
        try:
            if (number := decimal.Decimal(str(value))).is_finite():
                return number
        except decimal.InvalidOperation:
            pass
        raise Mismatch(("", 'must be a decimal number, such as "19.90"'))

    # As text, it keeps every digit.
    return Shape({"anyOf": [{"type": "string", "format": "decimal"}, {"type": "number"}]}, load)


def _with_decimal_bounds(shape: Shape, bounds: Schema) -> Shape:
    def load(value: Any) -> Any:
        loaded = shape.load(value)
        if isinstance(loaded, decimal.Decimal) and (words := decimal_breach(bounds, loaded)):
            raise Mismatch(("", words))
        return loaded

    return shape._replace(load=load)


def _choice(choices: collections.abc.Sequence[Any], place: str) -> Shape:
    values = [each.value if isinstance(each, enum.Enum) else each for each in choices]
    kinds = {type(value) for value in values}
    if not kinds or not kinds <= _SCALARS.keys():
        raise UsageError(f"{place}: the choices must be strings, numbers or booleans")

    def load(given: Any) -> Any:
        for value, choice in zip(values, choices, strict=True):
            if value == given and isinstance(value, bool) == isinstance(given, bool):
                return choice
        raise Mismatch(("", f"expected one of {values}"))

    schema = {"type": _SCALARS[type(values[0])]} if len(kinds) == 1 else {}
    return Shape({**schema, "enum": values}, load, None in values)


def _union(members: list[Shape], definitions: Definitions) -> Shape:
    """It loads as the first member that the value meets, and that drops nothing another keeps."""
    schemas = [member.schema for member in members]
    has_rivals = sum(schema != {"type": "null"} for schema in schemas) > 1

    def load_whole(member: Shape, value: Any) -> Any:
        loaded = member.load(value)
        if not has_rivals:
            return loaded
        if words := breach(member.schema, value, definitions, of_types=False):
            raise Mismatch(("", words))
        lost = kept_by(schemas, value, definitions) - kept_by([member.schema], value, definitions)
        if lost:
            raise Mismatch((min(lost), f"is no part of a {type(loaded).__name__}"))
        return loaded

    def load(value: Any) -> Any:
        def needs_converting(member: Shape) -> bool:
            return has_rivals and bool(breach(member.schema, value, definitions, of_types=True))

        faults: list[tuple[str, str]] = []
        for member in sorted(members, key=needs_converting):
            try:
                return load_whole(member, value)
            except Mismatch as cause:
                faults += cause.faults
        # A member of another kind altogether is not the one that was meant.
        telling = [(path, words) for path, words in faults if path or "expected" not in words]
        raise Mismatch(*(telling or faults))

    return Shape({"anyOf": schemas}, load, any(member.takes_none for member in members))


def _array(kind: type, item: Shape) -> Shape:
    def load(value: Any) -> Any:
        _expect(value, list)
        return kind(_part(item, at, each) for at, each in enumerate(value))

    return Shape({"type": "array", "items": item.schema}, load)


def _mapping(item: Shape) -> Shape:
    def load(value: Any) -> Any:
        _expect(value, dict)
        return {key: _part(item, key, each) for key, each in value.items()}

    return Shape({"type": "object", "additionalProperties": item.schema or True}, load)
