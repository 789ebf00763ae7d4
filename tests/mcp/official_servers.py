"""tine against servers built with MCP's official Python SDK. Run by scripts/test-mcp."""

import functools
import json
import os
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from scripted_model import ScriptedModel

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
EARLIER_SDK = {"PYTHONPATH": str(Path(sys.argv.pop(1)).resolve())}
HERE = Path(__file__).resolve().parent
SERVER = [sys.executable, str(HERE / "sdk_server.py")]
KEY = "made-up-key"
CURRENT, EARLIER = "2026-07-28", "2025-11-25"


class OfficialServers(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.env = {"HOME": str(self.home), "PATH": path, "TEST_KEY": KEY}

    def start(self, command: list[str], **options: Any) -> "subprocess.Popen[str]":
        process = self.enterContext(subprocess.Popen(command, text=True, **options))
        self.addCleanup(process.kill)
        return process

    def start_tine(self, *arguments: str) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        return self.start([PROGRAM, *arguments], env=self.env, stdin=pipe, stdout=pipe)

    def write_agent(self, server: dict[str, Any]) -> str:
        agent = {
            "version": 1,
            "prompt": "Test.",
            "model": {"provider": "openai"},
            "servers": {"sdk": {"call_timeout_s": 20, **server}},
            "tools": {"wait": {"timeout_s": 1}},
        }
        (self.home / "agent.yaml").write_text(json.dumps(agent))
        return str(self.home / "agent.yaml")

    def call(self, agent: str, *calls: tuple[str, dict[str, Any]]) -> list[Any]:
        """Makes the calls one after another in one run, and returns what the model was shown."""
        model = self.enterContext(ScriptedModel(list(calls)))
        steps = f"limits.turn_steps={len(calls) + 2}"
        tine = self.start_tine(
            "ask", "Go.", "--app", agent, "--base-url", model.url, "--set", steps
        )
        self.assertEqual(tine.communicate(timeout=60)[0], "done\n")
        for trace in self.home.rglob("*.jsonl"):
            self.assertNotIn(KEY, trace.read_text())
        return model.results

    def check_tools(self, server: dict[str, Any], version: str) -> None:
        part = {"name": "Öl", "due": "2026-01-31T09:30:00", "place": [1, "a"]}
        calls: list[tuple[str, dict[str, Any]]] = [
            ("about", {}),
            ("count", {"part": {**part, "size": "large", "parts": [part, part]}}),
            ("count", {"part": {**part, "size": "huge"}}),
            ("greet", {"name": "世界 "}),
            ("picture", {}),
            ("fail", {}),
            ("wait", {}),
            ("await_cancel", {}),
        ]
        if version == EARLIER:
            calls.append(("ping", {}))
        if "command" in server:
            calls += [("die", {}), ("about", {})]
        about, count, refused, greeting, picture, failed, late, cancelled, *rest = self.call(
            self.write_agent(server), *calls
        )
        self.assertEqual(about["version"], version)
        self.assertEqual((about["key"], about["key_bytes"]), ("[redacted]", len(KEY)))
        self.assertEqual(count, {"parts": 3})
        self.assertEqual(refused["error"]["code"], "bad_input")
        self.assertEqual(greeting, {"result": ["Hello", "世界 "]})
        self.assertEqual(picture["content"][0]["omitted_bytes"], 5)
        self.assertIn("no such row", failed["error"]["message"])
        self.assertEqual(late["error"]["code"], "timed_out")
        self.assertEqual(cancelled, {"result": "cancelled"})
        if version == EARLIER:
            self.assertEqual(rest[0], {"result": "pong"})
        if "command" in server:
            self.assertIn("exited with status 3", rest[-2]["error"]["message"])
            self.assertNotEqual(rest[-1]["pid"], about["pid"])

    def check_stdio(self, env: dict[str, str], version: str, **options: str) -> None:
        server = {"command": SERVER, "env": {"KEY": "${TEST_KEY}", **env}}
        self.check_tools({**server, **options}, version)

    def serve_http(self, env: dict[str, str], replies: str) -> dict[str, Any]:
        # It listens before the server runs, so nothing has to wait for the server to be up.
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        command = [*SERVER, replies, str(listener.fileno())]
        self.start_http = functools.partial(
            self.start, command, env=env, pass_fds=[listener.fileno()], stderr=subprocess.DEVNULL
        )
        self.http = self.start_http()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        return {"url": url, "headers": {"X-Key": "${TEST_KEY}"}, "probe_timeout_s": 20}

    def test_current_sdk_over_stdio(self) -> None:
        self.check_stdio({}, CURRENT)

    def test_earlier_sdk_over_stdio(self) -> None:
        self.check_stdio(EARLIER_SDK, EARLIER)

    def test_current_sdk_over_event_streams(self) -> None:
        self.check_tools(self.serve_http({}, "sse"), CURRENT)

    def test_current_sdk_with_json_replies(self) -> None:
        self.check_tools(self.serve_http({}, "json"), CURRENT)

    def test_current_sdk_held_to_the_earlier_handshake(self) -> None:
        self.check_tools({**self.serve_http({}, "sse"), "protocol": EARLIER}, EARLIER)

    def test_earlier_sdk_over_event_streams(self) -> None:
        self.check_tools(self.serve_http(EARLIER_SDK, "sse"), EARLIER)

    def test_earlier_sdk_with_json_replies_and_a_lost_session(self) -> None:
        agent = self.write_agent(self.serve_http(EARLIER_SDK, "json"))
        tine = self.start_tine("tool", "about", "--app", agent)
        assert tine.stdin and tine.stdout
        print("{}", file=tine.stdin, flush=True)
        self.assertEqual(json.loads(tine.stdout.readline())["pid"], self.http.pid)
        self.http.kill()
        self.http.wait()
        second = self.start_http()
        self.assertEqual(json.loads(tine.communicate("{}\n", timeout=60)[0])["pid"], second.pid)

    def test_the_example(self) -> None:
        agent = str(HERE.parents[1] / "examples/agent/agent.yaml")
        search = self.start_tine("tool", "search", "--app", agent)
        self.assertIn("28 days", search.communicate('{"query": "leave"}', timeout=60)[0])
        mock = self.start_tine("mock")
        assert mock.stdout
        url = mock.stdout.readline().strip()
        ask = self.start_tine("ask", "Fork 3 ways.", "--app", agent, "--base-url", url, "--json")
        answer = json.loads(ask.communicate(timeout=60)[0])
        self.assertEqual([fork["status"] for fork in answer["forks"]], ["found"] * 3)
        self.assertEqual(answer["usage"]["model_calls"], 8)
        self.assertNotIn('"is_error":true', Path(answer["trace"]).read_text())


if __name__ == "__main__":
    unittest.main(buffer=True)
