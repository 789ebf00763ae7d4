"""The least of an MCP server over stdio."""

import json
import os
import sys
from typing import Any

NAME = {"type": "object", "properties": {"name": {"type": "string"}}}


def answer(method: str, parameters: Any) -> dict[str, Any]:
    if method == "initialize":
        server = {"name": "test", "version": "1"}
        version = parameters["protocolVersion"]
        return {
            "result": {
                "protocolVersion": version,
                "capabilities": {"tools": {}},
                "serverInfo": server,
            }
        }
    if method == "tools/list":
        return {
            "result": {"tools": [{"name": name, "inputSchema": NAME} for name in ("greet", "pid")]}
        }
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "no such method"}}
    text = str(os.getpid())
    if parameters["name"] == "greet":
        text = f'{os.environ["GREETING"]}, "{parameters["arguments"]["name"]}"'
    return {"result": {"content": [{"type": "text", "text": text}]}}


for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
