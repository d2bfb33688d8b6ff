"""What a hook needs from plugins, without the plugin host, which would double its time.

`adapters.json` holds it. The file is written anew when the installed packages have changed.
"""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.version import __version__
from cavemem.plugin.events import ContextRules, Event, Payload
from cavemem.plugin.installed import installed

if TYPE_CHECKING:
    from cavemem.plugin.host import Host


class Codec(Protocol):
    """An adapter's `events` module."""

    CONTEXT: ContextRules

    def decode(self, name: str, payload: Payload, env: Mapping[str, str]) -> Iterable[Event]: ...

    def encode(self, name: str, context: str) -> str: ...


FILE = "adapters.json"
_indexes: dict[str, dict[str, Any]] = {}  # by cavemem's folder


def codec(folder: str, ide: str) -> Codec:
    with suppress(LookupError, ValueError, TypeError, ImportError):
        return load(modules(folder)[ide])
    host = installed()
    module = host.adapter(ide).ide.events
    if not module:
        raise CavememError(f"the adapter {ide} has no hooks")
    renew(folder, host)
    return load(module)


def modules(folder: str) -> Mapping[str, str]:
    """The name of each adapter's `events` module. It is empty for an adapter without hooks."""
    found: Mapping[str, str] = _index(folder)["events"]
    return found


def secret_patterns(folder: str) -> list[list[str]]:
    """The kind, the cue and the pattern of each."""
    found: list[list[str]] = _index(folder)["secrets"]
    return found


def renew(folder: str, host: "Host") -> None:
    _indexes[folder] = {
        "stamp": _stamp(),
        "events": {id_: adapter.ide.events for id_, adapter in host.adapters.items()},
        "secrets": [[one.kind, one.cue, one.pattern] for one in host.secret_patterns],
    }
    if os.path.isdir(folder):
        with suppress(OSError):
            files.write_private(os.path.join(folder, FILE), json.dumps(_indexes[folder]).encode())


def load(module: str) -> Codec:
    __import__(module)
    loaded: Codec = sys.modules[module]
    return loaded


def _index(folder: str) -> dict[str, Any]:
    if folder in _indexes:
        return _indexes[folder]
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        open(os.path.join(folder, FILE), "rb") as file,
    ):
        stored = json.load(file)
        if stored["stamp"] == _stamp():
            _indexes[folder] = {"events": dict(stored["events"]), "secrets": [*stored["secrets"]]}
    if folder not in _indexes:
        renew(folder, installed())
    return _indexes[folder]


def _stamp() -> str:
    """Installing or removing a package changes the time of the folder that holds it."""
    parts = [__version__]
    for folder in sys.path:
        if folder.endswith("-packages"):
            with suppress(OSError):
                parts.append(str(os.stat(folder).st_mtime_ns))
    return " ".join(parts)
