"""What a type hint comes to: a JSON Schema, and the way from a model's JSON back to that type."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

NO_DEFAULT: Any = object()


class Mismatch(ValueError):
    """JSON that is not of the type. Its words are for the model."""

    def __init__(self, *faults: tuple[str, str]) -> None:
        """Each is a path within the value, such as ".lines.0", and what is wrong there."""
        super().__init__(
            "; ".join(f"{path[1:]}: {words}" if path else words for path, words in faults)
        )
        self.faults = faults

    def within(self, name: object) -> "Mismatch":
        return Mismatch(*((f".{name}{path}", words) for path, words in self.faults))


class Shape(NamedTuple):
    schema: dict[str, Any]
    load: Callable[[Any], Any]
    """Raises `Mismatch`."""
    takes_none: bool = False
    has_checks: bool = False
    """Of a whole shape: `load` may refuse what meets the schema."""


class Member(NamedTuple):
    """A parameter of a function, or a field of a class."""

    name: str
    hint: Any
    required: bool
    default: object = NO_DEFAULT
    description: str = ""
    alias: str = ""
    """Its name for the model, if that is another."""
    make_default: Callable[[], object] | None = None
    """For a default that the function or the class would not supply by itself."""


def annotated(hint: Any, *notes: object) -> Any:
    return Annotated[hint, *notes] if notes else hint
