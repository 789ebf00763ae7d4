"""examples/research.py under uvicorn, with a model server on a socket."""

import contextlib
import json
import re
import socket
import subprocess
import sys
import threading
import urllib.request
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pytest
from support import PATIENCE_S, ROOT

MAIN = [
    ("parallel_dispatch", {"demands": [{"task": "harbour"}, {"task": "mill"}]}),
    ("parallel_dispatch", {"demands": [{"task": "station"}]}),
    ("publish", {"summary": "The kiosk is cheapest."}),
    ("give_answer", {"summary": "The kiosk is cheapest.", "sources": []}),
    ("give_answer", {"summary": "The kiosk is cheapest.", "sources": ["station.md"]}),
]


class Models(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = request["messages"]
        step = sum(message["role"] == "assistant" for message in messages)
        delta: dict[str, Any] = {"content": messages[-1]["content"]}
        if request["model"] == "gpt-5" or step == 0:
            task = re.search(r'"task":"(\w+)"', messages[1]["content"])
            name, arguments = ("search", {"word": task[1]}) if task else MAIN[step]
            function = {"name": name, "arguments": json.dumps(arguments)}
            delta = {"tool_calls": [{"index": 0, "id": f"c{step}", "function": function}]}
        chunk = json.dumps({"choices": [{"delta": delta, "finish_reason": "stop"}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        options = ["--app-dir", f"{ROOT}/examples", "--fd", str(number), "--log-level", "warning"]
        command = [sys.executable, "-m", "uvicorn", "research:app", *options]
        with subprocess.Popen(command, cwd=folder, pass_fds=[number]) as child:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/research"
            finally:
                child.kill()


def post(url: str, **query: str) -> list[Any]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{url}?{urlencode(query)}", b"", PATIENCE_S) as reply:
        data = [line[5:].decode().strip() for line in reply if line.startswith(b"data:")]
    return [json.loads(each) if each.startswith("{") else each for each in data]


def test_two_rounds_and_an_approval_that_comes_after_a_restart(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Models) as models, contextlib.ExitStack() as end:
        threading.Thread(target=models.serve_forever, args=(0.02,)).start()
        end.callback(models.shutdown)
        monkeypatch.setenv("MODEL_URL", f"http://127.0.0.1:{models.server_port}/v1")
        with serving(tmp_path) as url:
            *events, waiting = post(url, question="Which lease is cheapest?")
        assert waiting["status"] == "needs_approval"
        assert not (tmp_path / "published.txt").exists()
        with serving(tmp_path) as url:
            [refusal] = post(f"{url}/{waiting['session']}/approve", call="other")
            assert refusal.startswith("bad_input: ")
            *_, result = post(
                f"{url}/{waiting['session']}/approve", call=waiting["pending"][0]["id"]
            )

    assert {each["agent"]: each["text"] for each in events if each["kind"] == "model_called"} == {
        "1": "gpt-5",
        **dict.fromkeys(["1/1/0", "1/1/1", "1/2/2"], "gpt-5-mini"),
    }
    assert "800 a month" in result["forks"][2]["result"]
    assert result["output"] == MAIN[-1][1]
    assert (tmp_path / "published.txt").read_text() == "The kiosk is cheapest."


def test_it_is_short_and_uses_no_private_name() -> None:
    source = (ROOT / "examples/research.py").read_text()
    assert len(source.splitlines()) < 60
    assert not re.search(r"\._|\b_[a-z]", source)
