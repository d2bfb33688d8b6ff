"""Rebuilding a damaged store from what can be read of it. The damaged file is never deleted."""

import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from cavemem.base import clock, files, worker_lock
from cavemem.base.errors import CavememError, StoreBusy
from cavemem.base.home import Home
from cavemem.store import backups, fields, locks, migrations
from cavemem.store.core import Store
from cavemem.store.database import LOCK_WAIT, Database
from cavemem.store.records import Records

Row = dict[str, Any]

USERS_WAIT = 30.0  # seconds for other processes to close the store
_ATTEMPTS = 3
_PAGE = 4096
# The first 100 bytes are the same in all our stores, apart from counters that may be zero.
_HEADER = struct.pack(">16sH6B20xI8xI40x", b"SQLite format 3\0", _PAGE, 2, 2, 0, 64, 32, 32, 4, 1)
# The tables that cannot be derived from others.
_WITHOUT_ROWID = ("aliases", "jobs", "shared")
_WITH_ROWID = (
    "projects",
    "checkouts",
    "sessions",
    "records",
    "forgotten",
    "dated_tombstones",
    "injections",
    "tasks",
    "stretches",
)
_MAX_GAP = 1 << 24  # rowids that are tried beyond an unreadable page
_GAP_GROWTH = 256
_DERIVE = (
    """INSERT OR IGNORE INTO projects (id, uuid, name)
       SELECT project, lower(hex(randomblob(16))), 'recovered-' || project
       FROM (SELECT project FROM records UNION SELECT project FROM sessions) WHERE project""",
    "UPDATE projects SET records = (SELECT count(*) FROM records WHERE project = projects.id)",
    "INSERT INTO unembedded (id) SELECT id FROM records",
)


class Repair(NamedTuple):
    kept_as: str  # the damaged file
    records: int


def repair(home: Home) -> Repair:
    """Replace the store by a sound one. Hooks spool meanwhile, and their events are then stored."""
    path = home.database
    aside = backups.of_repair(path)
    with files.wait_for_lock(locks.maintenance_file(path), USERS_WAIT):
        worker_lock.ask_to_stop(home)
        try:
            alone = files.wait_for_lock(locks.use_file(path), USERS_WAIT)
        except CavememError:
            raise StoreBusy(
                f"Another program keeps {path} open, such as an import or a script that uses "
                "cavemem. Close it, then run `cavemem doctor --fix` again."
            ) from None
        with alone:
            saved = _replace(path, aside)
            with closing(Database(path, LOCK_WAIT)) as db:
                db.configure()
                Store(home, db).catch_up()
    return Repair(aside, saved)


def _replace(path: str, aside: str) -> int:
    readable, fresh = f"{path}.reading", f"{path}.rebuilding"
    try:
        for _ in range(_ATTEMPTS):
            _remove(readable, fresh, aside)
            before = _stamp(path)
            _copy(path, aside)
            _copy(aside, readable)
            saved = _rebuild(readable, fresh)
            if _stamp(path) == before:  # else a program that ignores our locks has written to it
                _put_in_place(fresh, path)
                return saved
    finally:
        _remove(readable, fresh)
    raise StoreBusy(
        f"Another program keeps writing to {path}, such as a server of an older cavemem. "
        "Close your IDEs, then run `cavemem doctor --fix` again."
    )


def _put_in_place(fresh: str, path: str) -> None:
    try:
        files.replace(path, path)  # if this is refused, the log that belongs to it must stay
        for suffix in ("-wal", "-shm"):
            files.remove(path + suffix)
        files.replace(fresh, path)
    except PermissionError:  # Windows replaces no file that is open
        raise StoreBusy(
            f"Another program has {path} open, such as a server of an older cavemem or a database "
            "browser. Close your IDEs and that program, then run `cavemem doctor --fix` again."
        ) from None
    files.sync_folder(os.path.dirname(path))


def _stamp(path: str) -> list[tuple[int, int]]:
    """Something that changes with every write. A reader may leave an empty WAL."""
    stamps = []
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            status = os.stat(path + suffix)
            if status.st_size:
                stamps.append((status.st_size, status.st_mtime_ns))
    return stamps


def _copy(source: str, target: str) -> None:
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copy(source + suffix, target + suffix)


def _remove(*paths: str) -> None:
    for path in paths:
        for suffix in ("", "-wal", "-shm", "-journal"):
            files.remove(path + suffix)


def _rebuild(damaged: str, fresh: str) -> int:
    """Copy each readable row into a new store of the same format, then migrate that store."""
    _restore_header(damaged)
    with closing(sqlite3.connect(damaged)) as old, closing(Database(fresh, LOCK_WAIT)) as new:
        old.text_factory = lambda data: data.decode(errors="replace")
        old.row_factory = sqlite3.Row
        with suppress(sqlite3.DatabaseError):  # read on past a damaged entry of the schema
            old.execute("PRAGMA writable_schema = ON")
        new.configure()
        new.choose_journal()
        migrations.migrate(new, migrations.format_with(_columns(old, "records")))
        with new.transaction():
            for table in (*_WITHOUT_ROWID, *_WITH_ROWID):
                _copy_table(old, new, table)
            _copy_sequences(old, new)
            for statement in _DERIVE:
                new.run(statement)
        migrations.migrate(new)
        with new.transaction():
            new.run("UPDATE sessions SET lagging = 1")
            new.run("UPDATE stretches SET facts = '', terms = ''")  # only the tasks' ids are kept
            Records(new).reindex()
        return Records(new).count()


def _restore_header(path: str) -> None:
    with open(path, "r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.truncate(size + -size % _PAGE)
        file.seek(0)
        file.write(_HEADER)


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    try:
        return [row["name"] for row in db.execute(f"PRAGMA table_info({table})")]
    except sqlite3.DatabaseError:
        return []


def _copy_table(old: sqlite3.Connection, new: Database, table: str) -> None:
    types: dict[str, str] = dict(new.rows("SELECT name, type FROM pragma_table_info(?)", (table,)))
    if not types:  # an older format lacks it
        return
    # Columns are only ever appended, so positions hold even where damage has garbled a name.
    insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join(f':{name}' for name in types)})"
    for values in _readable_rows(old, table):
        row = dict(zip(types, values, strict=False))
        if len(row) < len(types) or not _has_types(row, types):
            continue
        if table == "records":
            row = _sound_record(row)
        new.run(insert, row)


def _has_types(row: Row, types: dict[str, str]) -> bool:
    expected = {"INTEGER": int, "TEXT": str}
    return all(
        value is None or isinstance(value, expected[types[name]]) for name, value in row.items()
    )


def _sound_record(row: Row) -> Row:
    return row | {
        "ts": clock.clamp(row["ts"] or 0),
        "fields": fields.pack(fields.parse(row["fields"] or "{}")),
        "revised_at": row.get("revised_at") or 0,
    }


def _copy_sequences(old: sqlite3.Connection, new: Database) -> None:
    """No id may ever be given out a second time."""
    with suppress(sqlite3.DatabaseError):
        for name, last in old.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            if isinstance(last, int):
                update = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
                new.run(update, (last, name))


def _readable_rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    """Yield the table's rows, going on behind each page that cannot be read."""
    if table in _WITHOUT_ROWID:
        with suppress(sqlite3.DatabaseError):
            yield from map(tuple, db.execute(f"SELECT * FROM {table}"))
        return
    if not _columns(db, table):
        return
    # One row at a time: a cursor reads ahead, and would lose the row before a bad page.
    query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    after, gap = -1, 0
    while gap < _MAX_GAP:
        try:
            row = db.execute(query, (after + gap,)).fetchone()
        except sqlite3.DatabaseError:
            gap += max(1, gap // _GAP_GROWTH)
            continue
        if row is None:
            return
        yield tuple(row)[1:]
        after, gap = row[0], 0
