"""An actor runtime for LLM agents that fork."""

import logging

from . import shop
from ._agent import Agent
from ._approval import ask_on_terminal
from ._bridge import native as _native_module
from ._errors import Error, TurnError, UsageError
from ._file import File
from ._job import Job
from ._join import Join
from ._models import Call, Message, Model, ModelRequest, Reply, Script, call, dispatch
from ._results import (
    Event,
    Fork,
    JobReport,
    PendingCall,
    Replay,
    Result,
    Row,
    TurnView,
    Usage,
    replay,
)
from ._settings import Application, Limits
from ._tools import Context, Tool, tool
from ._turn import Turn

__version__: str = _native_module.version

__all__ = [
    "Agent",
    "Application",
    "Call",
    "Context",
    "Error",
    "Event",
    "File",
    "Fork",
    "Job",
    "JobReport",
    "Join",
    "Limits",
    "Message",
    "Model",
    "ModelRequest",
    "PendingCall",
    "Replay",
    "Reply",
    "Result",
    "Row",
    "Script",
    "Tool",
    "Turn",
    "TurnError",
    "TurnView",
    "Usage",
    "UsageError",
    "ask_on_terminal",
    "call",
    "dispatch",
    "replay",
    "shop",
    "tool",
]

logging.getLogger("tine").addHandler(logging.NullHandler())
