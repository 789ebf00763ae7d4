"""A Chat Completions server that makes a list of tool calls, one a reply, and keeps the results."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, Self


class ScriptedModel(HTTPServer):
    def __init__(self, calls: list[tuple[str, dict[str, Any]]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = calls
        self.results: list[Any] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def choice(self, messages: list[dict[str, Any]]) -> dict[str, Any]:
        self.results = [json.loads(m["content"]) for m in messages if m["role"] == "tool"]
        step = len(self.results)
        if step == len(self.calls):
            return {"delta": {"content": "done"}, "finish_reason": "stop"}
        name, arguments = self.calls[step]
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{step}", "type": "function", "function": function}
        return {"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chunk = json.dumps({"choices": [{"index": 0, **self.server.choice(request["messages"])}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())
