"""What the MCP server, the command line, the viewer and Python programs can ask of memory.

Names load on first use, so that a command which needs one module does not pay for all.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cavemem.base.errors import CavememError, UnknownProject

__all__ = ["CavememError", "Memory", "UnknownProject", "forget", "recall", "recover", "remember"]

if TYPE_CHECKING:
    from cavemem.memory.facade import Memory
    from cavemem.memory.verbs import forget, recall, recover, remember
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "facade" if name == "Memory" else "verbs"
        return getattr(import_module(f"{__name__}.{module}"), name)
