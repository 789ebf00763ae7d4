"""The native module, and how values and errors cross to it."""

import dataclasses
import datetime
import decimal
import enum
import json
import os
import uuid
from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any, TypeVar

from ._errors import Error, UsageError
from ._file import File, write_file

try:
    import tine._native as native
except ImportError as cause:
    _packages = Path(__file__).with_name("debian-packages.txt")
    if not _packages.exists():
        raise ImportError("tine is not built: run `pip install .` in its checkout") from cause
    raise ImportError(
        f"tine cannot load its native module: {cause}\n"
        "It needs the system libraries that it was built with. On Debian 12, install them with:\n"
        f"  sudo apt-get install {_packages.read_text().strip()}"
    ) from cause

__all__ = ["checked", "encode", "native", "refusal", "to_utf8"]

T = TypeVar("T")


def _plain(value: Any) -> object:
    if isinstance(value, File):
        return write_file(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, AbstractSet):
        return sorted(value, key=repr)  # The same bytes in every process.
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_encoder = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
)


def to_utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def encode(value: object) -> bytes:
    try:
        return to_utf8(_encoder.encode(value))
    except (TypeError, ValueError, RecursionError) as cause:
        raise UsageError(str(cause), "bad_input") from None


def refusal(message: str, code: str) -> Error:
    kind = UsageError if code in ("bad_input", "bad_setting", "key_reused") else Error
    return kind(message, code)


def checked(function: Callable[..., T], *arguments: object) -> T:
    """Calls a native function, and raises its failure as one of ours."""
    try:
        return function(*arguments)
    except native.Failure as failure:
        code, message = failure.args
        raise refusal(message.decode(errors="replace"), code) from None
