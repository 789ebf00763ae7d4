"""Prints tine/settings.py from the C++ schema in apps/schema/fields.hpp, with the package built.

python tests/python/write_settings.py > settings.py && mv settings.py apps/python/tine/
"""

import json
from typing import Any

from tine._bridge import native

ROOTS = (
    *("RuntimeOptions", "McpServer", "InstructionFiles", "ReplyForms", "WebSearchOptions"),
    *("HttpSettings", "RequestSettings", "CacheSettings", "AdmissionSettings", "Fallback"),
)
SCALARS = {"path": "str | os.PathLike[str]", "any": "Any"}
JSON_TEXTS = {"extra", "headers", "plan", "answer", "search", "result"}
"""Strings in C++, which Python may give as dicts."""
HEAD = '''"""The groups of settings, for type checkers. docs/cli.md explains each.

tests/python/write_settings.py writes this file from the runtime's schema.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict
'''


def render() -> str:
    structs: dict[str, list[tuple[str, Any]]] = json.loads(native.describe_schema())
    classes: dict[str, str] = {}

    def hint(kind: Any) -> str:
        match kind:
            case ["choice", names]:
                return f"Literal[{', '.join(map(json.dumps, names))}]"
            case ["list", inner]:
                return f"Sequence[{hint(inner)}]"
            case ["map", inner]:
                return f"Mapping[str, {hint(inner)}]"
        if kind in structs and kind not in classes:
            lines = [
                f"    {name}: {hint(inner)}"
                + (" | Mapping[str, Any]" if inner == "str" and name in JSON_TEXTS else "")
                for name, inner in structs[kind]
                if inner != "function" and (kind, name) != ("McpServer", "name")
            ]
            classes[kind] = "\n".join([f"\n\nclass {kind}(TypedDict, total=False):", *lines, ""])
        return str(SCALARS.get(kind, kind))

    for root in ROOTS:
        hint(root)
    return HEAD + "".join(classes.values())


if __name__ == "__main__":
    print(render(), end="")
