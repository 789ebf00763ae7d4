"""An actor runtime for LLM agents that fork."""

import logging

from . import settings, shop
from ._agent import Agent
from ._approval import ask_on_terminal
from ._bridge import native as _native_module
from ._context import Context
from ._errors import Error, UsageError
from ._file import File
from ._job import Job
from ._join import Join
from ._load import LoadComparison, LoadReport
from ._messages import Call, Message
from ._models import Model, ModelRequest, Reply, Script, call, dispatch
from ._parts import (
    Answer,
    Application,
    Documents,
    Finding,
    Memory,
    MergeStep,
    Passage,
    Section,
    Subject,
    agent_file,
)
from ._rerun import Change, Rerun
from ._results import (
    CallReport,
    Draft,
    Event,
    ExecutorView,
    Fork,
    JobReport,
    PendingCall,
    Replay,
    Result,
    Row,
    SessionEnd,
    TurnError,
    TurnView,
    Usage,
    replay,
)
from ._tools import Tool, tool
from ._turn import Turn
from .settings import Limits

__version__: str = _native_module.version

__all__ = [
    "Agent",
    "Answer",
    "Application",
    "Call",
    "CallReport",
    "Change",
    "Context",
    "Documents",
    "Draft",
    "Error",
    "Event",
    "ExecutorView",
    "File",
    "Finding",
    "Fork",
    "Job",
    "JobReport",
    "Join",
    "Limits",
    "LoadComparison",
    "LoadReport",
    "Memory",
    "MergeStep",
    "Message",
    "Model",
    "ModelRequest",
    "Passage",
    "PendingCall",
    "Replay",
    "Reply",
    "Rerun",
    "Result",
    "Row",
    "Script",
    "Section",
    "SessionEnd",
    "Subject",
    "Tool",
    "Turn",
    "TurnError",
    "TurnView",
    "Usage",
    "UsageError",
    "agent_file",
    "ask_on_terminal",
    "call",
    "dispatch",
    "replay",
    "settings",
    "shop",
    "tool",
]

logging.getLogger("tine").addHandler(logging.NullHandler())
