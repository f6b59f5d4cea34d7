"""A real MCP server: over stdio, or over HTTP on the port given."""

import os
import sys

import anyio
from mcp.server import MCPServer
from mcp.shared.exceptions import MCPError

server = MCPServer("counter")
counted = []


@server.tool()
def count(by: int) -> str:
    """Add to a running total."""
    counted.append(by)
    return f"合计 {sum(counted)}"


@server.tool()
async def misbehave(how: str) -> str:
    """Raise, refuse, hang or exit."""
    if how == "hang":
        await anyio.sleep(60)
    if how == "refuse":
        raise MCPError(-32602, "No such thing")
    if how == "exit":
        os._exit(1)
    raise ValueError(how)


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
