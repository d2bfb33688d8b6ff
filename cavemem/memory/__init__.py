"""The facade: what the MCP server, the command line and Python programs can ask of memory."""

from cavemem.base.errors import CavememError
from cavemem.memory.facade import Memory
from cavemem.memory.place import UnknownProject
from cavemem.memory.verbs import forget, recall, recover, remember

__all__ = ["CavememError", "Memory", "UnknownProject", "forget", "recall", "recover", "remember"]
