"""The user's functions that the runtime calls by number, and what each takes and gives."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

from ._bridge import plain
from ._errors import Error, UsageError
from ._messages import read_messages
from ._parts import Answer, Finding
from ._results import ExecutorView, Loaders, read_turn_view
from ._shape import Mismatch


@dataclasses.dataclass(frozen=True)
class Hook:
    name: str
    function: Callable[..., Any]
    read: Callable[..., tuple[object, ...]]
    """Makes the function's arguments of the runtime's."""
    write: Callable[..., object]
    """Makes the runtime's reply of the function's result, which its arguments follow."""
    follows_turn: bool = True
    """It has the event loop and the context variables of its turn's caller, as a tool has."""


def members_of(value: Any) -> dict[str, Any]:
    """Of a dataclass, without those that are left to the runtime's defaults."""
    members = ((each.name, getattr(value, each.name)) for each in dataclasses.fields(value))
    return {name: member for name, member in members if member is not None}


class Hooks:
    """Each method returns what stands for the function in an agent's definition."""

    def __init__(self, loaders: Loaders) -> None:
        self.all: list[Hook] = []
        self._loaders = loaders

    def add(
        self,
        name: str,
        function: Any,
        read: Callable[..., tuple[object, ...]] = lambda *arguments: arguments,
        write: Callable[..., object] = lambda result, *arguments: result,
    ) -> int:
        if not callable(function):
            raise UsageError(f"{name} must be a function, not {function!r}")
        self.all.append(Hook(name, function, read, write))
        return len(self.all) - 1

    def of_turn(
        self, name: str, function: Any, write: Callable[..., object] = lambda result, turn: result
    ) -> int:
        loaders = self._loaders
        return self.add(name, function, lambda turn: (read_turn_view(turn, loaders),), write)

    def apart(self, number: int) -> int:
        """Leaves that function on the agent's own loop."""
        self.all[number] = dataclasses.replace(self.all[number], follows_turn=False)
        return number

    def listener(
        self, name: str, function: Any, read: Callable[..., tuple[object, ...]]
    ) -> dict[str, int]:
        """The runtime does not wait for it."""
        return {"tell": self.apart(self.add(name, function, read, lambda *_: None))}

    def validator(self, load: Callable[[Any], object]) -> int:
        def validate(value: object) -> None:
            try:
                load(value)
            except Mismatch as cause:
                raise Error(f"{str(cause).rstrip('.')}.", "bad_input") from None

        return self.add("a validator", validate)

    def judge(self, function: Any) -> int:
        load = self._loaders.result
        return self.add(
            "a judge",
            function,
            lambda demand, result: (load(result),),
            lambda verdict, result: float(verdict or 0),
        )

    def check_answer(self, function: Any) -> int:
        def write(answer: object, turn: Any) -> object:
            return _write_answer("check_answer", turn.draft.text if answer is None else answer)

        return self.of_turn("check_answer", function, write)

    def fallback(self, function: Any) -> int:
        def write(answer: object, turn: object) -> object:
            return None if answer is None else _write_answer("fallback", answer)

        return self.of_turn("fallback", function, write)

    def check_result(self, function: Any, *, is_typed: bool) -> int:
        load = self._loaders.result

        def read(demand: dict[str, Any], history: list[dict[str, Any]]) -> tuple[ExecutorView]:
            messages = read_messages(history)
            result = json.loads(messages[-1].content) if is_typed else messages[-1].content
            if is_typed and _says_not_found(result):
                return (ExecutorView(demand, messages, "not_found", result),)
            return (ExecutorView(demand, messages, "found", load(result) if is_typed else result),)

        def write(finding: object, executor: ExecutorView) -> object:
            if isinstance(finding, Finding):
                return plain(members_of(finding))
            if finding is not None:
                raise _unusable("check_result", "a Finding", finding)
            reply = executor.history[-1].content
            if not reply:
                raise Error("the executor gave no result", "rejected")
            return {"status": executor.status, "result": json.loads(reply) if is_typed else reply}

        return self.add("check_result", function, read, write)


def _says_not_found(result: Any) -> bool:
    is_report = isinstance(result, dict) and result.keys() == {"status", "note"}
    return is_report and result["status"] == "not_found"


def _write_answer(name: str, answer: object) -> object:
    if isinstance(answer, Answer):
        return plain(members_of(answer))
    if isinstance(answer, str):
        return {"text": answer}
    raise _unusable(name, "text, an Answer", answer)


def _unusable(name: str, wanted: str, given: object) -> Error:
    return Error(f"{name} must return {wanted} or None, not {type(given).__name__}")
