"""Spans go over a real socket, and are read by OpenTelemetry's own protobuf classes."""

import asyncio
import base64
import json
import logging
import socket
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest
from google.protobuf.json_format import ParseDict  # type: ignore[import-untyped]
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes
from support import forking, output_of, process, tine_program


def with_ids_in_base64(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP's one departure from protobuf's JSON is that ids are hexadecimal."""
    for name in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[name] = base64.b64encode(bytes.fromhex(fields[name])).decode()
    return fields


class Collector(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans: list[Any] = []
        self.key = ""


class Receiver(BaseHTTPRequestHandler):
    server: Collector

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = ExportTraceServiceRequest()
        ParseDict(json.loads(body, object_hook=with_ids_in_base64), request)
        self.server.spans += request.resource_spans[0].scope_spans[0].spans
        self.server.key = self.headers["X-Key"]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def collector() -> Iterator[Collector]:
    with Collector() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def look(task: str) -> str:
    return task


def test_a_turns_spans_go_under_the_current_span(collector: Collector) -> None:
    telemetry = {"endpoint": collector.url, "headers": {"X-Key": "k"}, "closing_wait_s": 60}
    agent = forking(look, ["a", "b"], settings={"telemetry": telemetry})
    began = time.time_ns()
    with TracerProvider().get_tracer("test").start_as_current_span("request") as caller:
        result = asyncio.run(agent.arun("Go."))
    agent.close()

    context, spans = caller.get_span_context(), collector.spans
    assert collector.key == "k"
    assert {span.trace_id for span in spans} == {context.trace_id.to_bytes(16)}
    [root] = [span for span in spans if span.parent_span_id == context.span_id.to_bytes(8)]
    assert root.name == "invoke_agent main"
    assert began - 1000 <= root.start_time_unix_nano < root.end_time_unix_nano
    assert sum(span.name.startswith("chat ") for span in spans) == result.usage.model_calls
    assert sum(span.name == "execute_tool look" for span in spans) == 2
    names = {each.key for span in spans for each in span.attributes if "gen_ai" in each.key}
    assert names <= {value for value in vars(gen_ai_attributes).values() if isinstance(value, str)}


def test_a_jobs_spans_do_too(collector: Collector) -> None:
    telemetry = {"endpoint": collector.url, "closing_wait_s": 60}
    agent = forking(look, [], settings={"telemetry": telemetry})
    with TracerProvider().get_tracer("test").start_as_current_span("request") as caller:
        assert len(list(agent.map(["a", "b"]))) == 2
    agent.close()
    trace = caller.get_span_context().trace_id.to_bytes(16)
    assert {span.trace_id for span in collector.spans} == {trace}


def test_the_command_line_takes_its_context_from_the_environment(
    collector: Collector, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("TRACEPARENT", f"00-{'ab' * 16}-{'cd' * 8}-01")
    monkeypatch.setenv("TINE_TELEMETRY_ENDPOINT", collector.url)
    monkeypatch.setenv("TINE_TELEMETRY_CLOSING_WAIT_S", "60")
    (catalog := tmp_path / "shop.csv").write_text("id,title,price\n1,Blue kettle,20\n")
    ask: list[str | Path] = ["ask", "hello", "--catalog", catalog, "--data", tmp_path, "--json"]
    with process(tine_program(), *ask) as child:
        output_of(child)
    assert {span.trace_id.hex() for span in collector.spans} == {"ab" * 16}


def test_a_collector_that_is_down_costs_only_a_warning(caplog: pytest.LogCaptureFixture) -> None:
    with socket.socket() as closed, caplog.at_level(logging.WARNING, "tine"):
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        agent = forking(look, ["a"], settings={"telemetry": {"endpoint": endpoint}})
        assert agent.run("Go.").status == "answered"
        agent.close()
    assert "spans dropped: 7" in caplog.text
