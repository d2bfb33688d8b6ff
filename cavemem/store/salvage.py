"""Finding damage in a store, and saving what can be saved. A damaged file is never deleted."""

import os
import shutil
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from cavemem.base import files
from cavemem.store import database, index, records
from cavemem.store.database import Database, transaction

_PAGE = 4096
# What cannot be derived, in batches by rowid; the first three tables have none.
_TABLES = (
    "aliases",
    "jobs",
    "shared",
    "projects",
    "sessions",
    "records",
    "forgotten",
    "injections",
)
_MAX_GAP = 1 << 24


def damage(path: str) -> str:
    """What is wrong with the file, if anything. Raises if it merely cannot be opened."""
    try:
        with closing(database.connect(path)) as db:
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                return " ".join(verdict.split())
            return _index_damage(db)
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        return str(error)


def _is_damage(error: sqlite3.Error) -> bool:
    codes = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in codes


def _index_damage(db: Database) -> str:
    try:
        # Reading every posting takes no write lock, unlike the index's own check.
        db.execute("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, words, row)")
        db.execute("SELECT total(doc) FROM temp.vocabulary").fetchone()
        for end in ("ASC", "DESC"):
            for record in records.select(db, f"ORDER BY r.id {end} LIMIT 5"):
                if not index.holds(db, record):
                    return f"the text index lacks record {record.id}"
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        return f"the text index is damaged ({error})"
    return ""


def repair(path: str) -> tuple[str, int]:
    """Rebuild the store from what can be read of it. Returns where the damaged file is kept, and
    how many records were saved."""
    when = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
    aside = f"{path}.damaged-{when}-{os.getpid()}{database.BACKUP_SUFFIX}"
    copy, fresh = f"{path}.reading", f"{path}.rebuilding"
    _remove(copy, fresh)
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as writers_out:
        with suppress(
            sqlite3.DatabaseError
        ):  # hooks spool meanwhile, as they do if it will not open
            writers_out.execute("BEGIN IMMEDIATE")
        _copy(path, aside)
        _copy(aside, copy)
        _mend_header(copy)
        with closing(sqlite3.connect(copy)) as old, closing(database.connect(fresh)) as new:
            saved = _transfer(old, new)
        with suppress(sqlite3.DatabaseError):
            writers_out.execute("ROLLBACK")
    for suffix in ("-wal", "-shm"):
        files.remove(path + suffix)
    os.replace(fresh, path)
    _remove(copy)
    return aside, saved


def _copy(source: str, target: str) -> None:
    for suffix in ("", "-wal"):
        if os.path.exists(source + suffix):
            shutil.copy(source + suffix, target + suffix)


def _remove(*paths: str) -> None:
    for path in paths:
        for suffix in ("", "-wal", "-shm"):
            files.remove(path + suffix)


def _mend_header(path: str) -> None:
    """The first 100 bytes are the same in all our stores, but for counters that may be zero."""
    with open(path, "r+b") as file:
        file.truncate(-(-file.seek(0, os.SEEK_END) // _PAGE) * _PAGE)
        file.seek(0)
        file.write(
            struct.pack(">16sH6B20xI8xI40x", b"SQLite format 3\0", _PAGE, 2, 2, 0, 64, 32, 32, 4, 1)
        )


def _transfer(old: Database, new: Database) -> int:
    old.text_factory = lambda data: data.decode(errors="replace")
    with suppress(sqlite3.DatabaseError):  # read on past a damaged entry of the schema
        old.execute("PRAGMA writable_schema = ON")
    with transaction(new):
        for table in _TABLES:
            for row in _readable(old, table):
                with suppress(sqlite3.IntegrityError, sqlite3.OperationalError):  # a garbled row
                    new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        with suppress(sqlite3.DatabaseError):  # so that no id is ever given out again
            for name, last in old.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
                new.execute(
                    "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name)
                )
        for statement in _REDERIVE:
            new.execute(statement)
        index.rebuild(new, records.stream(new, "ORDER BY r.project, r.id"))
    return records.count(new)


_REDERIVE = (
    """DELETE FROM records
       WHERE typeof(text) != 'text' OR typeof(ts) != 'integer' OR typeof(project) != 'integer'""",
    """INSERT OR IGNORE INTO projects (id, uuid, name)
       SELECT project, lower(hex(randomblob(16))), 'recovered-' || project
       FROM (SELECT project FROM records UNION SELECT project FROM sessions) WHERE project""",
    "UPDATE projects SET records = (SELECT count(*) FROM records WHERE project = projects.id)",
    "INSERT INTO unembedded (id) SELECT id FROM records",
)


def _readable(db: Database, table: str) -> Iterator[tuple[Any, ...]]:
    """Its rows, going on behind each page that cannot be read."""
    if table in _TABLES[:3]:
        with suppress(sqlite3.DatabaseError):
            yield from db.execute(f"SELECT * FROM {table}")
        return
    after, gap, step = -1, 0, 1
    while gap < _MAX_GAP:
        try:
            # One at a time: a cursor reads ahead, and would lose the row before a bad page.
            row = db.execute(
                f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1",
                (after + gap,),
            ).fetchone()
        except sqlite3.DatabaseError:
            gap += step
            step = max(1, gap // 256)
            continue
        if row is None:
            return
        yield row[1:]
        after, gap, step = row[0], 0, 1
