"""The one family of exceptions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Result


class Error(Exception):
    """Anything that Tine raises. A tool or a model may raise it to choose its error's code."""

    def __init__(self, message: str, code: str = "tool_failed") -> None:
        super().__init__(message)
        self.code = code
        """As in traces, such as "session_busy", "timed_out" or "unauthorized"."""


class UsageError(Error, ValueError):
    """A bad request, setting or tool definition. Trying again will not help."""

    def __init__(self, message: str, code: str = "bad_setting") -> None:
        super().__init__(message, code)


class TurnError(Error):
    """A turn began but ended with no answer."""

    result: Result
    """With its forks, usage and trace."""
