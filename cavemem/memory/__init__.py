"""What the MCP server, the command line, the viewer and Python programs can ask of memory."""

from cavemem.base.errors import CavememError, UnknownProject
from cavemem.memory.facade import Memory
from cavemem.memory.verbs import forget, recall, recover, remember

__all__ = ["CavememError", "Memory", "UnknownProject", "forget", "recall", "recover", "remember"]
