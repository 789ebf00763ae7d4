"""Asking for approval on the terminal."""

import json
import os
import select
import sys
import threading
from typing import Any

from ._context import Context

_one_at_a_time = threading.Lock()
_POLL_S = 0.05


def ask_on_terminal(tool: str, arguments: dict[str, Any], context: Context) -> bool:
    """An `approve` that asks on standard error, one call at a time, and reads y or yes.

    Unlike `input`, it stops waiting when the call is cancelled.
    """
    with _one_at_a_time:
        if context.cancelled.is_set():
            return False
        # As ASCII, so that nothing in it can hide or move text.
        question = f"Allow {tool} with {json.dumps(arguments)}? [y/N] "
        print(question, end="", file=sys.stderr, flush=True)
        line = b""
        while not context.cancelled.is_set():
            if not select.select([0], [], [], _POLL_S)[0]:
                continue
            byte = os.read(0, 1)
            if byte in (b"", b"\n"):
                return line.strip().lower() in (b"y", b"yes")
            line += byte
        return False
