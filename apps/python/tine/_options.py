"""The options of an agent, as type checkers see them. `Agent` explains each."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from ._context import Context
from ._join import Join, Judge
from ._models import Model, ModelFunction
from ._parts import Answer, Documents, Finding, Gives, Memory, MergeStep, Path, Section
from ._results import CallReport, ExecutorView, SessionEnd, TurnView
from ._tools import ToolRule
from .settings import InstructionFiles, Limits, McpServer, ReplyForms, RuntimeOptions

Approver: TypeAlias = Callable[[str, dict[str, Any], Context], Gives[bool | None]]
AnyModel: TypeAlias = str | Model | ModelFunction


class AgentOptions(TypedDict, total=False):
    model: AnyModel | None
    tools: Iterable[Callable[..., object]]
    servers: Mapping[str, McpServer] | None
    tool_rules: Mapping[str, ToolRule] | None
    approve: Approver | None
    defer_approvals: bool | None

    sections: Iterable[Section]
    mode: str | None
    examples: Iterable[tuple[str, str]]
    agents_md: bool | InstructionFiles | None
    documents: Documents | Path | Iterable[Path] | None
    turn_context: Callable[[TurnView], Gives[Mapping[str, object] | None]] | None
    hidden_members: list[str] | None
    state_name: str | None
    memory: str | Memory | None
    may_ask_user: bool | None

    demand: Any
    brief: Callable[[dict[str, Any]], Gives[Mapping[str, object] | None]] | None
    dispatch_description: str | None
    finish_hint: str | None
    first_search: Mapping[str, Any] | None
    fork_mode: Literal["fresh", "inherit"] | None
    may_dispatch: bool | None
    join: Join | None
    judges: Iterable[Judge]
    hedge: bool | None
    executor_model: AnyModel | None
    escalate: bool | None
    merge_steps: Iterable[Callable[[TurnView], object] | MergeStep]

    require: Literal["search", "fork"] | None
    check_result: Callable[[ExecutorView], Gives[Finding | None]] | None
    check_answer: Callable[[TurnView], Gives[Answer | str | None]] | None
    fallback: Callable[[TurnView], Gives[Answer | str | None]] | None
    tells_first: bool | None
    forms: ReplyForms | None

    settings: RuntimeOptions | None
    limits: Limits | None
    window_tokens: int | None
    data_dir: Path | None
    store: str | None
    trace_retention_days: float | None
    tool_threads: int | None
    threads: int | None
    data_version: str | None

    detailed_events: bool | None
    on_turn: Callable[[str, bool], object] | None
    on_model_call: Callable[[CallReport], object] | None
    on_session_end: Callable[[SessionEnd], object] | None
