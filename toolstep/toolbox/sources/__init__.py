"""Where tools come from, other than a paste: files, tool JSON and MCP servers."""
