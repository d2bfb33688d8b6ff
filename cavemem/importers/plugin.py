"""Our own importers, as a plugin."""

import os
from collections.abc import Iterator
from pathlib import Path

from cavemem.importers import peers
from cavemem.plugin import Destination, Importer, hookimpl
from cavemem.transfer import jsonl
from cavemem.transfer.destination import SinkDestination

_VARIABLES = ("CC_MEM_DB_PATH", "PENSIEVE_DB_PATH")
_IN_THE_HOME = (
    ".cavemem/data.db",
    ".claude-mem/claude-mem.db",
    ".cc-mem/memories.db",
    ".claude-pensieve/memory.sqlite",
)


@hookimpl
def cavemem_importers() -> Iterator[Importer]:
    yield Importer("other memory tools", _is_database, _read_database, _usual_places)
    yield Importer("export", lambda path: True, _read_export)  # last, since it takes any file


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _usual_places(project: Path) -> Iterator[Path]:
    yield from (Path(os.environ[name]) for name in _VARIABLES if os.environ.get(name))
    yield from (Path.home() / name for name in _IN_THE_HOME)
    yield project / ".pensieve" / "memory.sqlite"


def _read_database(path: Path, destination: Destination) -> None:
    assert isinstance(destination, SinkDestination)
    peers.read(path, destination.sink, os.getcwd())


def _read_export(path: Path, destination: Destination) -> None:
    assert isinstance(destination, SinkDestination)
    jsonl.read(path, destination.sink)
