"""The one family of exceptions."""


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


class UnknownOption(UsageError, TypeError):
    """Also what Python raises for a keyword argument that a function does not take."""
