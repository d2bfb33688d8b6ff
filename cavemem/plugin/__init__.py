"""What an adapter may import. See docs/adapters.md.

Names load on first use, because every hook passes through here to `cavemem.plugin.events`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cavemem.plugin.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        api = None if name.islower() and name != "hookimpl" else import_module(f"{__name__}.api")
        if api is None or name not in api.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(api, name)
