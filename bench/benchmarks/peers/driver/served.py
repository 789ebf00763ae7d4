"""Turns through `tine serve`: an agent in YAML, MCP tools, and a named session for each turn."""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import standard_tools
from .child import Child
from .install import ROOT
from .mock import Mock
from .runners import Batch, Cost, Process, peer_environment, tine_load

WIDEST = 100_000


def write_agent(folder: Path, turn: dict[str, Any]) -> Path:
    (folder / "turn.json").write_text(json.dumps(turn))
    command = [sys.executable, standard_tools.__file__, "turn.json"]
    agent = {
        "version": 1,
        "prompt": turn["system"],
        "limits": {"fork_width": WIDEST, "demands": WIDEST},
        "servers": {"standard": {"command": command, "protocol": standard_tools.PROTOCOL}},
        "tools": {"*": {"read_only": True, "is_search": True}},
    }
    file = folder / "agent.yaml"
    file.write_text(json.dumps(agent))
    return file


@contextlib.contextmanager
def running_server(tine: Path, mock: Mock) -> Iterator[Process]:
    # Sessions are synced to disk, and /tmp may be in memory.
    parent = ROOT / "build" / "peers"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="served-", dir=parent) as folder:
        command = [
            *(str(tine), "serve", "--port", "0", "--data", folder),
            *("--app", str(write_agent(Path(folder), mock.get("standard-turn")))),
            *("--provider", "openai", "--model", "mock", "--base-url", mock.base_url),
            *("--set", f"admission.concurrency={WIDEST}", "--set", "serve.requests_per_minute=0"),
            *mock.trust_flags(),
        ]
        # Another home, so that the user's settings file does not choose the store.
        with Child(command, {**peer_environment(), "HOME": folder}) as server:
            url = server.read_line(timeout_s=30).strip()

            def run(mock: Mock, batch: Batch) -> Cost:
                before = server.cpu_seconds()
                report = tine_load(tine, ["--server", url], batch, warmup=0)
                return Cost(server.cpu_seconds() - before, report["wall_s"])

            yield Process(server, run, only_for=mock)
