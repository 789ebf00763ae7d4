"""Leaves to pydantic what is pydantic's. It is imported only for a hint that needs it."""

import contextlib
import copy
import json
import re
import typing
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from ._errors import UsageError
from ._json_schema import Schema, constrains, parts_of, rewrite
from ._shape import NO_DEFAULT, Member, Mismatch, Shape, annotated

_PACKAGES = ("pydantic", "pydantic_core", "annotated_types")
_STAND_IN = "x-stand-in"
_MOST_FAULTS = 5
# The runtime reads these in ECMAScript's way, so it could refuse some text that they allow.
_MEANS_CHARACTERS = re.compile(r"\\[wWbBsSDpPu]|\[\^|(?<!\\)\.|\[\[|\\[AzZ]|[^\x00-\x7f]")


def _is_from_there(value: object) -> bool:
    return type(value).__module__.partition(".")[0] in _PACKAGES


def _is_field(value: object) -> bool:
    """FastAPI's Query and its kin are fields too."""
    return any(base.__module__ == "pydantic.fields" for base in type(value).__mro__) and hasattr(
        value, "default_factory"
    )


def owns(kind: type) -> bool:
    """Whether a class has rules that only pydantic knows."""
    marks = ("__pydantic_validator__", "__pydantic_config__", "__get_pydantic_core_schema__")
    values = (value for base in kind.__mro__ for value in vars(base).values())
    return any(hasattr(kind, mark) for mark in marks) or any(
        _is_from_there(value) and not _is_field(value) for value in values
    )


def enforces(note: object) -> bool:
    """Whether it acts on this part of an `Annotated`."""
    if type(note).__module__.startswith("pydantic.v1"):
        return False
    if _is_from_there(note) or _is_field(note):
        return type(note).__name__ != "Timezone"
    marks = ("__get_pydantic_core_schema__", "__is_annotated_types_grouped_metadata__")
    return any(hasattr(note, mark) for mark in (*marks, "__get_pydantic_json_schema__"))


def chooses_member(rule: object) -> bool:
    """Such a rule needs to see the members of its union."""
    modes = (getattr(each, "union_mode", None) for each in getattr(rule, "metadata", ()))
    return bool(getattr(rule, "discriminator", None)) or any(modes)


def with_fields(member: Member) -> Member:
    """Takes in the default and the alias of a `Field(...)`, in the hint or as the default."""
    if _is_field(member.default):
        hint = annotated(member.hint, member.default)
        member = member._replace(hint=hint, required=True, default=NO_DEFAULT)
    if typing.get_origin(member.hint) is not Annotated:
        return member
    for field in filter(_is_field, typing.get_args(member.hint)[1:]):
        if isinstance(field.validation_alias, str):
            member = member._replace(alias=field.validation_alias)
        if member.required and not field.is_required():
            member = member._replace(required=False, make_default=_default_maker(field))
    return member


def _default_maker(field: Any) -> Callable[[], object]:
    return field.default_factory or (lambda: copy.deepcopy(field.default))


def _refuse_json_notes(hint: Any, place: str, seen: list[type]) -> None:
    """Pydantic passes over a dict in an `Annotated`, which elsewhere adds to the schema."""
    if isinstance(hint, Mapping) and any(isinstance(key, str) and constrains(key) for key in hint):
        raise UsageError(f"{place}: pydantic would not enforce {hint}; use its Field")
    parts = list(typing.get_args(hint))
    if isinstance(hint, type) and hint not in seen:
        seen.append(hint)
        with contextlib.suppress(NameError, TypeError):
            parts += typing.get_type_hints(hint, include_extras=True).values()
    for part in parts:
        _refuse_json_notes(part, place, seen)


class Adapter:
    """Makes one shape. Its recursive parts go to `definitions`."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        import pydantic

        if not hasattr(pydantic, "TypeAdapter"):
            raise ImportError("pydantic 1 has no TypeAdapter")
        self._definitions = definitions
        self._stand_ins: list[Schema] = []

    def stand_in(self, shape: Shape) -> Any:
        """A hint by which pydantic leaves a part to us."""
        from pydantic import PlainValidator, WithJsonSchema

        self._stand_ins.append(shape.schema)
        mark = WithJsonSchema({_STAND_IN: len(self._stand_ins) - 1})
        return Annotated[Any, PlainValidator(lambda value: shape.load(value)), mark]

    def shape(self, hint: Any, place: str) -> Shape:
        from pydantic import TypeAdapter, ValidationError

        _refuse_json_notes(hint, place, [])
        try:
            # It warns of a field's default and alias, which `with_fields` has taken.
            with warnings.catch_warnings(action="ignore"):
                adapter = TypeAdapter(hint)
                schema = self._plain(adapter.json_schema())
        except Exception as cause:
            name = hint.__name__ if isinstance(hint, type) else repr(hint)
            reason = str(cause).partition("\n")[0].partition(" Set `arbitrary_types")[0]
            raise UsageError(f"{place}: a model cannot pass {name}: {reason}") from None

        def load(value: Any) -> Any:
            try:
                # As JSON, a strict model takes a date's text too.
                return adapter.validate_json(json.dumps(value))
            except ValidationError as refusal:
                raise Mismatch(*map(_fault, refusal.errors()[:_MOST_FAULTS])) from None
            except Exception as cause:
                raise Mismatch(("", f"{type(cause).__name__}: {cause}")) from cause

        return Shape(schema, load, {"type": "null"} in schema.get("anyOf", ()))

    def _plain(self, schema: Schema) -> Schema:
        """With its references written out where they can be, since not every model follows them."""
        own: dict[str, Schema] = schema.pop("$defs", {})
        names = {name: name + "_" * (name in self._definitions) for name in own}
        for name in own:
            while names[name] in self._definitions:
                names[name] += "_"

        def write_out(whole: Schema, within: tuple[str, ...]) -> Schema:
            def change(part: Schema) -> Schema:
                if _STAND_IN in part:
                    return self._stand_ins[part.pop(_STAND_IN)] | _tidy(part)
                if "$ref" not in part:
                    return _tidy(part)
                name = part.pop("$ref").removeprefix("#/$defs/")
                if not _contains_itself(name, own):
                    return write_out(own[name], within) | _tidy(part)
                if names[name] not in self._definitions and name not in within:
                    self._definitions[names[name]] = write_out(own[name], (*within, name))
                return {"$ref": f"#/$defs/{names[name]}"} | _tidy(part)

            return dict(rewrite(whole, change))

        return write_out(schema, ())


def _contains_itself(name: str, definitions: dict[str, Schema]) -> bool:
    reached: set[str] = set()
    waiting = [name]
    while waiting:
        parts = parts_of(definitions[waiting.pop()])
        named = {part["$ref"].removeprefix("#/$defs/") for part in parts if "$ref" in part}
        waiting += named - reached
        reached |= named
    return name in reached


def _tidy(part: Schema) -> Schema:
    """Titles only repeat names, and a discriminator names what has been written out."""
    part.pop("title", None)
    part.pop("discriminator", None)
    if "prefixItems" in part:
        part.setdefault("items", {})  # Some providers refuse an array without.
    words = [part["description"]] if "description" in part else []
    if _MEANS_CHARACTERS.search(part.get("pattern", "")):
        words.append(f"Must match {part.pop('pattern')}")
    if part.get("multipleOf", 0) % 1:  # Pydantic allows for more rounding than the runtime.
        words.append(f"Must be a multiple of {part.pop('multipleOf')}")
    if words:
        part["description"] = " ".join(words)
    return part


def _fault(error: Any) -> tuple[str, str]:
    path = "".join(f".{step}" for step in error["loc"])
    return path, error["msg"].removeprefix("Value error, ")
