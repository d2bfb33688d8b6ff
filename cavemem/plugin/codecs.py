"""Finding an IDE's `events` module without loading the plugin host, which doubles a hook's time."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.light_typing import TYPE_CHECKING
from cavemem.plugin.events import ContextRules, Event, Payload

if TYPE_CHECKING:
    from typing import Protocol

    class Codec(Protocol):
        """An adapter's `events` module."""

        CONTEXT: ContextRules

        def decode(
            self, name: str, payload: Payload, env: Mapping[str, str]
        ) -> Iterable[Event]: ...

        def encode(self, name: str, context: str) -> str: ...


def codec(home: Home, ide: str) -> "Codec":
    """Load the module that `adapters.json` names, or ask the host and renew that file."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError, ImportError),
        open(home.path("adapters.json"), "rb") as file,
    ):
        return _load(json.load(file)[ide])
    from cavemem.plugin.host import Host

    host = Host()
    module = host.adapter(ide).ide.events
    if not module:
        raise CavememError(f"the adapter {ide} has no hooks")
    with suppress(OSError):
        note_modules(home, {name: adapter.ide.events for name, adapter in host.adapters.items()})
    return _load(module)


def note_modules(home: Home, modules: Mapping[str, str]) -> None:
    files.write_private(home.path("adapters.json"), json.dumps(modules).encode())


def has_own_hooks(home: Home, ide: str) -> bool:
    return any(name.startswith("user-") for name in files.names_in(home.path("receipts", ide)))


def _load(module: str) -> "Codec":
    __import__(module)
    loaded: Codec = sys.modules[module]
    return loaded
