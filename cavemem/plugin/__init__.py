"""What an adapter may import. See docs/adapters.md.

Names load on first use, because every hook passes through here to `cavemem.plugin.events`.
"""

from typing import TYPE_CHECKING

_FUNCTIONS = (
    "allowed_tools grouped_hooks hookimpl javascript_plugin off_by_variable paths_in "
    "shared_skills usual_sample find_program items_in markdown_in"
).split()

if TYPE_CHECKING:
    from cavemem.plugin.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Submodules are looked up here first, and must not load the rest.
        if name not in (*_FUNCTIONS, "__all__") and not name[0].isupper():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from cavemem.plugin import api

        if name == "__all__":
            return [public for public in vars(api) if not public.startswith("_")]
        return getattr(api, name)
