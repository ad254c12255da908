"""The MCP server: the optional extra `mcp`."""
