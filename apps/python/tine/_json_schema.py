"""Walking a JSON Schema, and refusing one that says more than the runtime checks."""

import difflib
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._bridge import encode, native, to_utf8
from ._errors import UsageError

Schema: TypeAlias = dict[str, Any]

_HOLD_SCHEMAS = {
    *("items", "prefixItems", "additionalItems", "contains", "additionalProperties"),
    *("propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
_HOLD_NAMED_SCHEMAS = {"properties", "patternProperties", "dependencies", "$defs", "definitions"}
_BOUNDS = {
    *("type", "enum", "const", "required", "pattern", "multipleOf", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
}
_CHECKED = (_HOLD_SCHEMAS | _HOLD_NAMED_SCHEMAS | _BOUNDS) - {"prefixItems", "$defs", "definitions"}
_UNCHECKED = {
    *("prefixItems", "minContains", "maxContains", "dependentRequired", "dependentSchemas"),
    *("unevaluatedItems", "unevaluatedProperties", "$dynamicRef", "$recursiveRef", "contentSchema"),
    *("formatMinimum", "formatMaximum", "gt", "ge", "lt", "le", "min", "max", "regex", "choices"),
}
_REMARKS = {"$defs", "definitions", "description"}


def constrains(keyword: str) -> bool:
    """Any other keyword is a remark, unless it looks like one of these misspelt."""
    if keyword in _CHECKED or keyword in _UNCHECKED:
        return True
    is_remark = keyword in _REMARKS or keyword.startswith("x-")
    return not is_remark and bool(difflib.get_close_matches(keyword, _CHECKED, cutoff=0.84))


def rewrite(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """A copy, with `change` applied to each schema within it, the innermost first."""
    if isinstance(schema, list):
        return [rewrite(each, change) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    copy = dict(schema)
    for key, value in schema.items():
        if key in _HOLD_SCHEMAS:
            copy[key] = rewrite(value, change)
        elif key in _HOLD_NAMED_SCHEMAS and isinstance(value, Mapping):
            copy[key] = {name: rewrite(each, change) for name, each in value.items()}
    return change(copy)


def parts_of(schema: Schema) -> list[Schema]:
    """The schema and all those within it."""
    parts: list[Schema] = []

    def note(part: Schema) -> Schema:
        parts.append(part)
        return part

    rewrite(schema, note)
    return parts


def enforceable(given: Mapping[str, Any], place: str) -> Schema:
    """A user's schema as JSON. Raises if the runtime would let through what it forbids."""
    schema: Schema = json.loads(encode(given))
    for part in parts_of(schema):
        for key in filter(constrains, part):
            if key not in _CHECKED:
                raise UsageError(
                    f"{place}: the keyword {key} would not be enforced; use those of JSON Schema "
                    "draft 7, or begin a remark of your own with x-"
                )
            if "$ref" in part:
                raise UsageError(f"{place}: {key} beside $ref would not be enforced; use allOf")
        if not str(part.get("$ref", "#")).startswith("#"):
            raise UsageError(f"{place}: a $ref must point within its schema")
        for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
            if not isinstance(pattern, str) or not native.can_check(to_utf8(pattern)):
                raise UsageError(
                    f"{place}: the pattern {pattern} would not be enforced; use ECMAScript's "
                    "grammar with no back-reference or look-behind, or pydantic's Field"
                )
        for pattern in part.get("patternProperties", ()):
            if "\\u" in pattern:  # These are matched byte by byte.
                raise UsageError(f"{place}: patternProperties cannot hold \\u, as {pattern} does")
    return schema
