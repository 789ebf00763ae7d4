"""The standard turn's tools as an MCP server on standard input and output.

Its argument is a file with what the mock serves at /standard-turn.
"""

import json
import sys
from pathlib import Path
from typing import Any

PROTOCOL = "2025-11-25"
# The server adds the first itself, and its `fetch_original` takes the place of the second.
LEFT_OUT = ("parallel_dispatch", "unused_8")


def results_by_method(turn: dict[str, Any]) -> dict[str, object]:
    tools = [
        {
            "name": each["name"],
            "description": each["description"],
            "inputSchema": each["parameters"],
        }
        for each in turn["tools"]
        if each["name"] not in LEFT_OUT
    ]
    return {
        "initialize": {
            "protocolVersion": PROTOCOL,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "standard", "version": "1"},
        },
        "ping": {},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [], "structuredContent": turn["search_result"]},
    }


def main() -> None:
    results = results_by_method(json.loads(Path(sys.argv[1]).read_text()))
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
