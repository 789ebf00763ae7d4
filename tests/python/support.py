"""Agents with scripted models, and the other processes that tests need."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tine

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 60
"""Only a test that fails waits this long."""

agents: list[tine.Agent] = []
"""Closed after each test."""


def make_agent(prompt: str | tine.Application = "Help.", **options: Any) -> tine.Agent:
    agents.append(tine.Agent(prompt, **options))
    return agents[-1]


def echo(request: tine.ModelRequest) -> str:
    return request.last.content


def calling(
    tool: Callable[..., object], arguments: dict[str, Any] | None = None, **options: Any
) -> tine.Agent:
    """Its main agent calls the tool in each turn, and answers with the result."""
    made = tool if isinstance(tool, tine.Tool) else tine.tool(tool)

    def model(request: tine.ModelRequest) -> str | tine.Call:
        if request.last.role == "tool":
            return request.last.content
        return tine.call(made.name, **arguments or {})

    return make_agent(tools=[made], model=model, **options)


def forking(tool: Callable[..., object], tasks: list[str], **options: Any) -> tine.Agent:
    """Each executor passes its task to the tool, and the answer is the dispatch's result."""
    made = tool if isinstance(tool, tine.Tool) else tine.tool(tool)
    script = tine.Script(
        main=[tine.dispatch(*tasks), echo],
        executor=[lambda request: tine.call(made.name, task=request.demand["task"]), echo],
    )
    return make_agent(tools=[made], model=script, **options)


def result_of(
    tool: Callable[..., object], arguments: dict[str, Any] | None = None, **options: Any
) -> Any:
    """What the model is shown of one call: the value of its JSON, or else its text."""
    text = calling(tool, arguments, **options).run("Go.").text
    try:
        return json.loads(text)
    except ValueError:
        return text


def taking(hint: object) -> tine.Tool[..., str]:
    def probe(value: object) -> str:
        return repr(value)

    probe.__annotations__["value"] = hint
    return tine.tool(probe, plain_text=False)


@contextlib.contextmanager
def process(*command: str | Path, cwd: Path | None = None) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=cwd, text=True, stdout=pipe, stderr=pipe) as child:
        try:
            yield child
        finally:
            child.kill()


def python(*sources: str) -> contextlib.AbstractContextManager[subprocess.Popen[str]]:
    return process(sys.executable, "-c", "\n".join(map(textwrap.dedent, sources)))


def next_line(child: subprocess.Popen[str]) -> str:
    assert child.stdout
    return child.stdout.readline().strip()


def output_of(child: subprocess.Popen[str]) -> str:
    """The rest of what it prints, if it ends well and without complaint."""
    output, errors = child.communicate(timeout=PATIENCE_S)
    assert (child.returncode, errors) == (0, ""), errors
    return output


def tine_program() -> Path:
    return Path(os.environ.get("TINE_PROGRAM", ROOT / "build" / "tine"))
