"""The same tools under either major version of the official SDK.

With no arguments it serves stdio; with `sse|json FD`, HTTP on that listening socket.
"""

import datetime
import enum
import importlib
import importlib.metadata
import os
import socket
import sys
from typing import Annotated, Any

import anyio
import uvicorn
from pydantic import BaseModel, Field

IS_CURRENT = not importlib.metadata.version("mcp").startswith("1.")
AS_JSON = "json" in sys.argv
sdk = importlib.import_module("mcp.server.mcpserver" if IS_CURRENT else "mcp.server.fastmcp")
server = sdk.MCPServer("sdk") if IS_CURRENT else sdk.FastMCP("sdk", json_response=AS_JSON)
was_cancelled = anyio.Event()


def tool(function: Any) -> Any:
    """Registers a function, and gives its `context` this SDK's own type."""
    if "context" in function.__annotations__:
        function.__annotations__["context"] = sdk.Context
    return server.tool()(function)


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Part(BaseModel):
    name: Annotated[str, Field(pattern=r"^\p{L}+$")]
    size: Size = Size.SMALL
    due: datetime.datetime | None = None
    place: tuple[int, str] | None = None
    parts: list["Part"] = []


class Count(BaseModel):
    parts: int


@tool
def count(part: Part) -> Count:
    return Count(parts=1 + sum(count(inner).parts for inner in part.parts))


@tool
def greet(name: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Name"})]) -> list[str]:
    return ["Hello", name]


@tool
def picture() -> Any:
    return sdk.Image(data=b"12345", format="png")


@tool
def fail() -> str:
    raise importlib.import_module(sdk.__name__ + ".exceptions").ToolError("no such row")


@tool
async def about(context: Any) -> dict[str, Any]:
    request = context.request_context.request
    await context.report_progress(1)
    version = (
        context.protocol_version if IS_CURRENT else context.session.client_params.protocolVersion
    )
    key = os.environ["KEY"] if request is None else request.headers["x-key"]
    return {"pid": os.getpid(), "version": version, "key": key, "key_bytes": len(key)}


@tool
async def ping(context: Any) -> str:
    await context.session.send_ping()
    return "pong"


@tool
async def wait() -> str:
    try:
        await anyio.sleep_forever()
    finally:
        was_cancelled.set()
    return "never"


@tool
async def await_cancel() -> str:
    await was_cancelled.wait()
    return "cancelled"


@tool
def die() -> str:
    os._exit(3)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        server.run()
    else:
        options = {"json_response": AS_JSON, "json_cancel_on_disconnect": True}
        app = server.streamable_http_app(**(options if IS_CURRENT else {}))
        config = uvicorn.Config(app, log_level="warning")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[2]))])
