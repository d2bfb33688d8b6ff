"""The MCP server, and its tool sets."""
