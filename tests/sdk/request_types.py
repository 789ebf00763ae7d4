"""Tine's requests against the types of OpenAI's and Anthropic's SDKs; see scripts/test-sdks."""

import http.server
import json
import signal
import subprocess
import sys
import tempfile
import threading
import types
import typing
import unittest
import urllib.request
from collections import abc
from pathlib import Path

import typing_extensions
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

PROGRAM = sys.argv.pop(1)
CATALOG = Path(__file__).resolve().parents[2] / "examples" / "catalog" / "amazon.csv"
TYPES = {
    "/v1/chat/completions": CompletionCreateParamsStreaming,
    "/v1/responses": ResponseCreateParamsStreaming,
    "/v1/messages": MessageCreateParamsStreaming,
}
WRAPPERS = (typing.Required, typing.NotRequired, typing.Annotated)


def faults(value, hint, place="body"):
    """Unlike a validator, it also refuses a key that the type lacks."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in WRAPPERS:
        return faults(value, inner[0], place)
    if origin in (typing.Union, types.UnionType):
        return min((faults(value, each, place) for each in inner), key=len)
    if typing_extensions.is_typeddict(hint) and isinstance(value, dict):
        hints = typing_extensions.get_type_hints(hint, include_extras=True)
        needed = [key for key, each in hints.items() if typing.get_origin(each) is typing.Required]
        found = [f"{place} lacks {key}" for key in needed if key not in value]
        for key, member in value.items():
            known = key in hints
            found += faults(member, hints[key], f"{place}.{key}") if known else [f"{place}.{key}?"]
        return found
    if origin is dict and isinstance(value, dict):
        return []
    if isinstance(origin, type) and issubclass(origin, abc.Iterable) and isinstance(value, list):
        return [fault for each in value for fault in faults(each, inner[0], f"{place}[]")]
    if origin is typing.Literal:
        fits = value in inner
    else:
        plain = hint in (str, int, float, bool, type(None), object)
        fits = plain and isinstance(value, hint)
    return [] if fits else [f"{place} is no {hint}"] * 100


class RequestTypes(unittest.TestCase):
    def record(self, provider):
        """The URL of a mock that plays it, and a list that gets each path and body."""
        command = [PROGRAM, "mock", "--play", provider]
        mock = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(mock.send_signal, signal.SIGINT)
        origin = mock.stdout.readline().strip().removesuffix("/v1")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        requests = []

        class Relay(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                requests.append((self.path, json.loads(body)))
                with direct.open(origin + self.path, body) as reply:
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + reply.read())

        relay = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay))
        threading.Thread(target=relay.serve_forever).start()
        self.addCleanup(relay.shutdown)
        return f"http://127.0.0.1:{relay.server_port}/v1", requests

    def check(self, provider, *flags):
        url, requests = self.record(provider)
        data = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (data / "a.gif").write_bytes(b"GIF89a")
        (data / "a.pdf").write_bytes(b"%PDF-1")
        common = ["--provider", provider, "--base-url", url, "--data", data, *flags]
        ask = [PROGRAM, "ask", *common, "--catalog", CATALOG, "--user", "ann", "--session", "s"]
        for command in (
            [*ask, "Find the Korvo K2", "--attach", data / "a.gif", "--attach", data / "a.pdf"],
            [*ask, "I never want plastic. Find the Korvo M7", "--set", "fork_mode=inherit"],
            [PROGRAM, "session", "end", "s", *common],
        ):
            subprocess.run(command, check=True, capture_output=True)
        self.assertGreater(len(requests), 6)
        for path, body in requests:
            self.assertEqual(set(faults(body, TYPES[path])), set())
        path, body = requests[0]
        self.assertTrue(faults(body | {"unheard_of": 1}, TYPES[path]))

    def test_chat_completions(self):
        settings = ["--set", "cache.key=k", "--set", "request.max_output_tokens=900"]
        self.check("openai", "--model", "gpt-6-luna", *settings)

    def test_responses(self):
        self.check("openai", "--model", "gpt-6-sol", "--set", "request.reasoning_effort=low")

    def test_messages(self):
        self.check("anthropic", "--set", "request.reasoning_effort=low")
        self.check("anthropic", "--model", "claude-haiku-4-5")


if __name__ == "__main__":
    unittest.main()
