"""Where the runtime's check of a whole value says too little.

It does not say which member of a union the value met, nor that a keyword had nothing to apply to.
"""

import decimal
import fractions
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ._errors import UsageError
from ._json_schema import Schema

Definitions: TypeAlias = Mapping[str, Schema]

_NUMBER_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": lambda number, step: _is_multiple(number, step),
}
_KEYWORDS = {
    "number": tuple(_NUMBER_BOUNDS),
    "string": ("minLength", "maxLength", "pattern"),
    "array": ("minItems", "maxItems", "uniqueItems", "items", "additionalItems", "contains"),
    "object": (
        *("minProperties", "maxProperties", "required", "properties", "patternProperties"),
        *("additionalProperties", "propertyNames", "dependencies"),
    ),
}
_TYPES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _target(schema: Schema, definitions: Definitions) -> Schema:
    return definitions.get(schema["$ref"].removeprefix("#/$defs/"), {})


def _forms(schemas: Iterable[Any], definitions: Definitions) -> list[Schema]:
    """What they come to once references and unions are opened."""
    forms: list[Schema] = []
    seen: dict[int, object] = {}
    waiting = [each for each in schemas if each is not False]
    while waiting:
        schema = waiting.pop()
        if id(schema) in seen:
            continue
        seen[id(schema)] = schema
        if not isinstance(schema, dict):
            forms.append({})
        elif "$ref" in schema:
            waiting.append(_target(schema, definitions))
        elif "type" not in schema and (key := _branching(schema)):
            waiting += schema[key]
        else:
            forms.append(schema)
    return forms


def _branching(schema: Schema) -> str:
    return next((key for key in ("allOf", "anyOf", "oneOf") if key in schema), "")


def _takes(form: Schema, kind: str) -> bool:
    if "type" in form:
        return kind in ("number" if each == "integer" else each for each in _listed(form["type"]))
    return "enum" not in form or any(_TYPES[type(each)] == kind for each in form["enum"])


def _member(form: Schema, name: str) -> Any:
    """False if an object of that form has no place for it."""
    is_open = "properties" not in form or "patternProperties" in form
    return form.get("properties", {}).get(name, form.get("additionalProperties", is_open))


def _item(form: Schema, at: int) -> Any:
    leading = form.get("prefixItems", ())
    return leading[at] if at < len(leading) else form.get("items", True)


def kept_by(schemas: Iterable[Any], value: Any, definitions: Definitions) -> set[str]:
    """The paths of the members within a value for which one of the schemas has a place."""
    if not isinstance(value, dict | list):
        return set()
    forms = [each for each in _forms(schemas, definitions) if _takes(each, _TYPES[type(value)])]
    paths: set[str] = set()
    for step, part in value.items() if isinstance(value, dict) else enumerate(value):
        own = [
            _member(each, step) if isinstance(step, str) else _item(each, step) for each in forms
        ]
        if isinstance(step, str) and part is not None and any(each is not False for each in own):
            paths.add(f".{step}")
        paths.update(f".{step}{path}" for path in kept_by(own, part, definitions))
    return paths


def breach(schema: Any, value: Any, definitions: Definitions, *, of_types: bool) -> str:
    """The first bound that a value breaks, if any. A wrong type counts only with `of_types`."""
    if not isinstance(schema, dict):
        return ""

    def within(part: Any, inner: Any = value) -> str:
        return breach(part, inner, definitions, of_types=of_types)

    if "$ref" in schema:
        return within(_target(schema, definitions))
    kind = _TYPES[type(value)]
    if of_types and not _takes(schema, kind):
        return "is of another type"
    for key, limit in schema.items():
        if key in ("enum", "const", *_KEYWORDS.get(kind, ())) and not _holds(key, limit, value):
            return f"must meet {key}: {limit}"
    for key in {"anyOf", "oneOf"} & schema.keys():
        branches = [
            each for each in schema[key] if not isinstance(each, dict) or _takes(each, kind)
        ]
        if (branches or of_types) and all(map(within, branches)):
            return within(schema[key][0])
    parts = [(each, value) for each in schema.get("allOf", ())]
    if isinstance(value, dict):
        parts += [(_member(schema, name), each) for name, each in value.items()]
    elif isinstance(value, list):
        parts += [(_item(schema, at), each) for at, each in enumerate(value)]
    return next(filter(None, (within(*part) for part in parts)), "")


def decimal_breach(schema: Schema, number: decimal.Decimal) -> str:
    """The runtime's bounds pass over a number that came as text."""
    for key in _NUMBER_BOUNDS:
        if key in schema and not _holds(key, schema[key], number):
            return f"must meet {key}: {schema[key]}"
    return ""


def _holds(key: str, limit: Any, value: Any) -> bool:
    if key in _NUMBER_BOUNDS:
        return _NUMBER_BOUNDS[key](decimal.Decimal(str(value)), decimal.Decimal(str(limit)))
    if key.startswith(("min", "max")):
        return bool(len(value) >= limit if key.startswith("min") else len(value) <= limit)
    if key in ("enum", "const"):
        return value in (limit if key == "enum" else [limit])
    if key == "required":
        return all(name in value for name in limit)
    if key == "uniqueItems":
        return not limit or len(set(map(repr, value))) == len(value)
    try:
        # Python has no POSIX classes.
        return key != "pattern" or "[:" in limit or bool(re.search(limit, value, re.ASCII))
    except re.error:
        return True


def _is_multiple(number: decimal.Decimal, step: decimal.Decimal) -> bool:
    # As a fraction, 1e999999999 would take all the memory.
    if abs(number.adjusted()) > 400:
        return not number
    return fractions.Fraction(number) % fractions.Fraction(step) == 0


def refuse_idle_keywords(
    note: Any, schemas: list[Any], definitions: Definitions, place: str, *, is_inner: bool = False
) -> None:
    """Raises if a keyword of `note` would pass over the values of a hint with those schemas."""
    forms = _forms(schemas, definitions)
    if not isinstance(note, dict) or not forms:
        return
    is_decimal = any(form.get("format") == "decimal" for form in forms)
    for kind, keywords in _KEYWORDS.items():
        for key in (each for each in keywords if each in note):
            if not any(_takes(form, kind) for form in forms):
                raise UsageError(f"{place}: {key} would not be enforced; it is for {kind}s only")
            if is_decimal and (kind == "string" or (kind == "number" and is_inner)):
                raise UsageError(
                    f"{place}: {key} would not be enforced there, since a Decimal comes as text or "
                    "as a number; annotate the Decimal itself with a minimum or a maximum"
                )
    arrays = [form for form in forms if _takes(form, "array")]
    objects = [form for form in forms if _takes(form, "object")]
    items = [each for form in arrays for each in (*form.get("prefixItems", ()), form.get("items"))]
    others = [form.get("additionalProperties") for form in objects]
    inner = [
        *((key, schemas) for key in ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")),
        *(("items", items), ("contains", items), ("additionalProperties", others)),
    ]
    parts = [(part, own) for key, own in inner for part in _listed(note.get(key))]
    for name, part in note.get("properties", {}).items():
        parts.append((part, [_member(form, name) for form in objects]))
    for part, own in parts:
        refuse_idle_keywords(part, own, definitions, place, is_inner=True)
