"""One local memory for every coding agent on your machine.

Names load on first use, because every hook passes through here.
"""

from typing import TYPE_CHECKING

from cavemem.base.version import __version__ as __version__

__all__ = ["CavememError", "Memory", "forget", "recall", "recover", "remember"]

if TYPE_CHECKING:
    from cavemem.api import CavememError, Memory, forget, recall, recover, remember
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__("cavemem.api", fromlist=[name]), name)
