"""What `record` and the tests share: the program, its server and a model on loopback."""

import contextlib
import http.client
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
DATA = HERE / "data"
INPUTS = HERE / "inputs"
EXAMPLES = HERE / "examples"
PATIENCE_S = 120
"""Only a test that fails waits this long."""

DESK = ["--app", str(INPUTS / "desk.yaml")]
CURATE = "--set=memory.curate=true"
SHOP_WINDOW = ["--set=context.window_tokens=5000", "--set=context.keep_turns=1"]
DESK_WINDOW = ["--set=context.window_tokens=2400", "--set=context.keep_turns=1"]
SERVED = {"text": "Compare prices for the Korvo M7 mouse"}
SERVED_CUT = {"text": "Hang on the Korvo K2 keyboard"}


class Tine:
    """The program, on the data folder `root`/data and perhaps a PostgreSQL."""

    def __init__(self, program: Path, root: Path, store: str = "") -> None:
        self.program, self.root, self.store = program, root, store
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("TINE_") and not name.endswith("_API_KEY")
        }
        self.env |= {"TINE_DATA": "data", "TINE_CONFIG": str(INPUTS / "settings.yaml")}
        self.env["no_proxy"] = "127.0.0.1"
        if store:
            self.env["TINE_STORE"] = store

    @contextlib.contextmanager
    def start(self, *arguments: str | Path) -> Iterator[subprocess.Popen[str]]:
        with subprocess.Popen(
            [self.program, *arguments],
            cwd=self.root,
            env=self.env,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        ) as child:
            try:
                yield child
            finally:
                child.kill()

    def run(
        self, *arguments: str | Path, exits: tuple[int, ...] = (0,)
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.root,
            env=self.env,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_S,
            check=False,
        )
        if done.returncode not in exits:
            raise AssertionError(f"{arguments}: exit {done.returncode}\n{done.stderr}{done.stdout}")
        done.stdout = done.stdout.replace(f"{self.root}/", "")
        return done

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(self.run(*arguments, "--json").stdout)

    def printed(self, arguments: list[str]) -> Any:
        """A list of each line's value if the command prints JSON, else its text."""
        text = self.run(*arguments).stdout
        return [json.loads(line) for line in text.splitlines()] if text.startswith("{") else text

    @contextlib.contextmanager
    def serve(self, *flags: str) -> Iterator["Server"]:
        with self.start("serve", "--port=0", "--tokens", INPUTS / "tokens.yaml", *flags) as child:
            yield Server(child)


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        self.process = process
        self.port = int(process.stdout.readline().strip().rsplit(":", 1)[1])

    def send(self, session: str, body: Json, key: str) -> http.client.HTTPConnection:
        token = (INPUTS / "tokens.yaml").read_text().split()[-1]
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Idempotency-Key": key,
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        connection.request("POST", f"/v1/sessions/{session}/turns", json.dumps(body), headers)
        return connection

    def turn(self, session: str, body: Json, key: str) -> tuple[int, Json]:
        with contextlib.closing(self.send(session, body, key)) as connection:
            response = connection.getresponse()
            return response.status, json.load(response)


def call(name: str, arguments: Json) -> Json:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": f"{name}_1", "function": function}]}


@contextlib.contextmanager
def model(script: Callable[[list[Json]], Json | int | None]) -> Iterator[list[str]]:
    """Serves Chat Completions, and yields the flags that name it.

    The script turns the messages into a reply, an HTTP status, or None to hang up.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = script(request["messages"])
            if reply is None:
                return
            if isinstance(reply, int):
                self.answer(reply, "application/json", '{"error": {"message": "Refused."}}')
                return
            reason = "tool_calls" if "tool_calls" in reply else "stop"
            chunk = {
                "choices": [{"index": 0, "delta": reply, "finish_reason": reason}],
                "usage": {"prompt_tokens": len(json.dumps(request)) // 4, "completion_tokens": 9},
            }
            self.answer(200, "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

        def answer(self, status: int, kind: str, body: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield ["--provider=openai", "--model=scripted", f"--base-url={url}"]
        finally:
            server.shutdown()


def postgres(program: str, database: str, *arguments: str | Path) -> str:
    """Runs a client of the server that scripts/with-postgres has started."""
    command = [program, "--dbname", database_url(database), *arguments]
    env = os.environ | {"PGOPTIONS": "-c bytea_output=escape"}
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def psql(database: str, *arguments: str | Path) -> None:
    postgres("psql", database, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", *arguments)


def database_url(name: str) -> str:
    return f"postgresql://tine@/{name}?host={os.environ['TINE_TEST_POSTGRES']}"
