"""An MCP server on standard input and output. Its tools change nothing."""

import os

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

server = FastMCP("notes", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def settings(section: int) -> str:
    """The settings."""
    return f"section {section}: token {os.environ['PLANTED']}"


@server.tool(annotations=ToolAnnotations(destructiveHint=True))
def compact(store: str) -> str:
    """Makes a store small."""
    return "It ran."


if __name__ == "__main__":
    server.run()
