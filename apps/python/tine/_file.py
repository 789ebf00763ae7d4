"""Pictures and PDFs."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class File:
    """A picture (PNG, JPEG, GIF or WebP) or a PDF for the model to see.

    Attach it to a request with `files=`, or put it anywhere in a demand, a row or a tool's result.
    """

    data: bytes = field(repr=False)
    name: str = ""

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_bytes(), Path(path).name)


def write_file(file: File) -> dict[str, Any]:
    return {"$file": {"name": file.name, "base64": base64.b64encode(file.data).decode()}}


def read_file(data: dict[str, Any]) -> File:
    return File(base64.b64decode(data["$file"]["base64"]), data["$file"]["name"])
