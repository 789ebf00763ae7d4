"""The native module, and how values and errors cross to it."""

import dataclasses
import datetime
import decimal
import difflib
import enum
import functools
import json
import os
import uuid
from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any, TypeVar

from ._errors import Error, UnknownOption, UsageError
from ._file import File, write_file

try:
    import tine._native as native
except ImportError as cause:
    _packages = Path(__file__).with_name("debian-packages.txt")
    if not _packages.exists():
        raise ImportError("tine is not built: run `pip install .` in its checkout") from cause
    raise ImportError(
        f"tine cannot load its native module: {cause}\n"
        "A wheel carries its libraries, so install it again. Any other build needs those that it\n"
        "was built with. On Debian, install them with:\n"
        f"  sudo apt-get install {_packages.read_text().strip()}"
    ) from cause

__all__ = [
    "as_json_texts",
    "checked",
    "encode",
    "encode_result",
    "native",
    "plain",
    "refusal",
    "refuse_unknown",
    "to_utf8",
]

T = TypeVar("T")

_JSON_SCALARS = (str, int, float, type(None))


def _one_step_plainer(value: Any, *, as_input: bool) -> object:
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
    if isinstance(value, datetime.timedelta):
        seconds = f"{abs(value).total_seconds():f}".rstrip("0").rstrip(".")
        return f"{'-' * (value.days < 0)}PT{seconds}S"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if hasattr(value, "model_dump"):
        options = {"by_alias": True, "round_trip": True} if as_input else {}
        return value.model_dump(mode="json", **options)
    if type(value).__module__.startswith(("pydantic", "ipaddress")):  # Such as a URL.
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


def _with_plain_keys(value: object, plainer: Callable[[Any], object]) -> object:
    """The encoder asks `plainer` about values, but never about keys."""
    if isinstance(value, list | tuple):
        return [_with_plain_keys(each, plainer) for each in value]
    if isinstance(value, _JSON_SCALARS):
        return value
    if not isinstance(value, dict):
        return _with_plain_keys(plainer(value), plainer)
    members: dict[str, object] = {}
    for given, each in value.items():
        key = given if isinstance(given, tuple) else _with_plain_keys(given, plainer)
        if not isinstance(key, _JSON_SCALARS):
            raise TypeError(f"a key of type {type(given).__name__} has no JSON form")
        text = key if isinstance(key, str) else json.dumps(key, allow_nan=False)
        if text in members:
            raise ValueError(f"two keys would both be {text} in JSON")
        members[text] = _with_plain_keys(each, plainer)
    return members


def _encoder(*, as_input: bool) -> Callable[[object], bytes]:
    default = functools.partial(_one_step_plainer, as_input=as_input)
    encoder = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=default
    )

    def encode(value: object) -> bytes:
        try:
            try:
                return to_utf8(encoder.encode(value))
            except TypeError:  # Few values need this slower way.
                return to_utf8(encoder.encode(_with_plain_keys(value, default)))
        except (TypeError, ValueError, RecursionError) as cause:
            raise UsageError(str(cause), "bad_input") from None

    return encode


encode = _encoder(as_input=True)
"""As its type would read it back: a pydantic model has its aliases and no computed fields."""
encode_result = _encoder(as_input=False)


def to_utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def plain(value: object) -> Any:
    return json.loads(encode(value))


def as_json_texts(group: Mapping[str, object] | None) -> dict[str, object]:
    """For settings that are JSON text, in which the order of members counts."""
    return {
        name: encode(value).decode() if isinstance(value, Mapping) else value
        for name, value in (group or {}).items()
    }


def refuse_unknown(options: Mapping[str, object], known: Any, owner: str) -> None:
    """For keyword arguments, which `known`, a TypedDict, lists."""
    names = list(known.__annotations__)
    for name in options:
        if name not in names:
            nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0)[0]
            raise UnknownOption(f"{owner} has no option {name}; the nearest is {nearest}")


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
