"""What the MCP server, the command line, the viewer and Python programs can ask of memory."""
