"""One local memory for every coding agent on your machine.

Names load on first use, because every hook passes through here.
"""

TYPE_CHECKING = False  # importing it would be too early for `base.light_typing` to know a hook

__version__ = "0.3.0"
__all__ = ["CavememError", "Memory", "forget", "recall", "recover", "remember"]

if TYPE_CHECKING:
    from cavemem.base.errors import CavememError
    from cavemem.memory import Memory, forget, recall, recover, remember
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("cavemem.memory"), name)
