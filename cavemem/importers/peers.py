"""Recognising other memory tools' databases, which are opened read-only."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cavemem.base.errors import CavememError
from cavemem.importers import peer_schemas
from cavemem.importers.peer_source import Source
from cavemem.privacy.pauses import Pauses
from cavemem.transfer.sink import Sink

# A table or two that tell the tool, and its reader.
_PEERS = (
    ({"sdk_sessions", "observations"}, peer_schemas.claude_mem),
    ({"decisions", "open_questions"}, peer_schemas.pensieve),
    ({"sessions", "observations", "user_prompts"}, peer_schemas.cc_mem),
    ({"sessions", "observations", "schema_versions"}, peer_schemas.cc_mem),
    ({"sessions", "observations"}, peer_schemas.npm_cavemem),
)


def usual_places(project: str) -> Iterator[Path]:
    home = Path.home()
    variables = ("CC_MEM_DB_PATH", "PENSIEVE_DB_PATH")
    named = [Path(os.environ[name]) for name in variables if os.environ.get(name)]
    usual = (
        ".cavemem/data.db",
        ".claude-mem/claude-mem.db",
        ".cc-mem/memories.db",
        ".claude-pensieve/memory.sqlite",
    )
    paths = (*named, *(home / name for name in usual), Path(project, ".pensieve", "memory.sqlite"))
    return filter(Path.is_file, dict.fromkeys(path.expanduser().resolve() for path in paths))


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read(path: Path, sink: Sink, cwd: str) -> None:
    path = path.resolve()
    sink.pauses = Pauses(sink.home)
    # Even a reader makes files beside a WAL database, unless it is told that nothing is writing.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            source = Source(db, path, sink, cwd)
            reader = next((reader for tables, reader in _PEERS if tables <= source.tables), None)
            if reader is None:
                raise CavememError(
                    f"{path} is not a database of the npm package cavemem, claude-mem, cc-mem or "
                    "Pensieve. To move a store of this cavemem, use `cavemem export`."
                )
            reader(source)
    except sqlite3.DatabaseError as error:
        raise CavememError(
            f"Importing {path} failed: {error}. What was imported is kept."
        ) from None
