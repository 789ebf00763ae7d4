"""The larger arguments of an agent."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from ._bridge import native
from ._results import TurnView

T = TypeVar("T")
Gives: TypeAlias = T | Awaitable[T]
"""The result of a function that may be plain or async."""
Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Application:
    """A prompt with its tools and checks, which an `Agent` takes in place of a bare prompt."""

    _definition: dict[str, Any] = field(repr=False)
    _default_model: native.Model | None = field(default=None, repr=False)


def agent_file(path: Path) -> Application:
    """An agent in YAML. `Agent` reads it and runs the commands that it names, so trust it."""
    return Application({"file": os.fsdecode(path)})


@dataclass(frozen=True)
class Section:
    """A named part of the instructions.

    Args:
        text: It may hold {{user}} if it changes per user, and also {{date}} and {{time}} if per
            turn. Or a function that makes the text in each turn.
        changes: How often, which decides its place in a request. By default a text never
            changes, and a function's does per turn.
        modes: The values of the agent's `mode` that have it. Empty: all.
        literal: The text holds no placeholders, whatever it looks like.
    """

    name: str
    text: str | Callable[[TurnView], Gives[str | None]]
    _: KW_ONLY
    changes: Literal["never", "per_user", "per_turn"] | None = None
    modes: Sequence[str] = ()
    literal: bool = False


@dataclass(frozen=True)
class Passage:
    """A piece of a document that a search has found."""

    number: int
    """What an answer cites it by. From 1, and always the same for a passage."""
    source: str
    text: str
    _: KW_ONLY
    score: float = 1
    """From 0 to 1, for the query."""
    version: str = ""
    valid_from: str = ""
    """A date, or empty."""
    valid_until: str = ""


@dataclass(frozen=True)
class Documents:
    """What an agent's answers must rest on.

    Args:
        source: Text and Markdown files and folders of them, to index by their words. Or a search
            of your own: a function of a query and the most passages to return.
        min_score: Passages below it are left out.
        search_tokens: The most that one search returns. By default it follows from the window.
        no_basis: Said when nothing was retrieved.
        version: Of the collection, for the trace.
    """

    source: Path | Iterable[Path] | Callable[[str, int], Gives[Iterable[Passage]]]
    _: KW_ONLY
    min_score: float | None = None
    search_tokens: int | None = None
    no_basis: str | None = None
    version: str | None = None


@dataclass(frozen=True)
class MergeStep:
    """A merge step that does not run in every turn, or that has a name of its own.

    Args:
        tasks: If a planning tool was given `tasks` in the turn, it runs only if they share one.
        by_default: Whether it runs in a turn that names no task.
    """

    run: Callable[[TurnView], object]
    _: KW_ONLY
    name: str = ""
    tasks: Sequence[str] = ()
    by_default: bool = True


@dataclass(frozen=True)
class Subject:
    """What a memory is about, under one name in every language."""

    category: str
    slug: str
    keywords: Sequence[str] = ()


@dataclass(frozen=True)
class Memory:
    """An application's part in long-term memory. Its functions must not use the agent.

    Args:
        guidance: Tells the curator's model what is worth keeping.
        dimensions: Of the user's profile, such as "price_sensitivity".
        subject_of: Knows some subjects by any of their words, and then overrules the model.
        scope_of: Gives one name for each scope, such as "shoes" for "trainers".
        forget_in_state: Given an open session's state and the keywords of what the user had
            forgotten. It changes the state in place.
    """

    guidance: str
    _: KW_ONLY
    dimensions: Sequence[str] = ()
    subject_of: Callable[[str], Gives[Subject | None]] | None = None
    scope_of: Callable[[str], Gives[str]] | None = None
    forget_in_state: Callable[[dict[str, Any], list[str]], Gives[None]] | None = None


@dataclass(frozen=True)
class Answer:
    """What `check_answer` or `fallback` makes the turn's answer."""

    text: str
    _: KW_ONLY
    status: Literal["answered", "partial", "not_found", "needs_input", "failed"] | None = None
    """By default it follows from the turn's forks."""
    items: Sequence[Mapping[str, Any]] | None = None
    """Cards to show with the text."""
    sources: Sequence[Mapping[str, Any]] | None = None
    output: Any = None
    """Of the agent's `output` type. By default the draft's, if there is one."""


@dataclass(frozen=True)
class Finding:
    """What `check_result` makes an executor's result."""

    result: Any
    """Shown to the model."""
    _: KW_ONLY
    status: Literal["found", "not_found"] = "found"
    data: Any = None
    """For the program alone."""
