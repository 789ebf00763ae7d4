"""An MCP server over a made-up handbook. It needs the official SDK: pip install 'mcp>=2,<3'."""

import re

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

PAGES = {
    "leave": "Everyone has 28 days of leave a year. Ask your lead two weeks ahead.",
    "expenses": "Hand in receipts for expenses within 30 days. Meals are covered up to 40 euros.",
    "on-call": "The on-call week changes on Monday. Answer a page within 15 minutes.",
}
gaps: list[str] = []
server = MCPServer("handbook")


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def search(query: str) -> dict[str, str]:
    """Returns the handbook's pages that share a word with the query."""
    return {name: text for name, text in PAGES.items() if words(query) & words(text)}


@server.tool()
def file_gap(question: str) -> str:
    """Asks the editors to cover a question that the handbook does not answer."""
    gaps.append(question)
    return f"Filed as gap {len(gaps)}."


if __name__ == "__main__":
    server.run()
