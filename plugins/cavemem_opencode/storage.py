"""Where OpenCode keeps sessions: JSON files at first, then the tables of version 1, then of 2.

The database also holds credentials; only the tables of sessions are read. Messages are given in
version 1's form.
"""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cavemem.plugin.events import Payload, inner, string
from cavemem.plugin.reading import document, listed, parse_time, rows

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
_OLD_PARTS = """SELECT m.id, m.time_created, m.data AS info, p.data AS part
                FROM message m LEFT JOIN part p ON p.message_id = m.id
                WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"""
_PARTS = """SELECT m.id, m.type, m.time_created, m.data AS info, p.data AS part
            FROM session_message m LEFT JOIN session_part p ON p.message_id = m.id
            WHERE m.session_id = ? ORDER BY m.seq, p.ordinal"""
_LAST_COPIED = """SELECT max(time_created) AS time FROM message
                  WHERE session_id = ? AND id IN (SELECT id FROM session_message)"""
# `cavemem status` lists the sessions too, so this reads none of their text.
_EXTENTS = (
    "SELECT session_id, count(*) AS count, max(time_updated) AS time FROM {} GROUP BY session_id"
)
_BYTES_PER_ROW = 2000


class Message(NamedTuple):
    id: str
    created: int | None
    info: Payload
    parts: Sequence[Payload]


class Session(NamedTuple):
    id: str
    parent: str
    directory: str
    undone_from: str  # the first message that the user has taken back
    source: Path
    size: int
    stamp: str
    created: int
    changed_at: int | None
    messages: Callable[[], Iterable[Message]]


class _Tables(NamedTuple):
    sessions: str
    messages: str
    parts: str
    read: Callable[[Path, str], Iterator[Message]]


def in_database(path: Path) -> Iterator[Session]:
    """Raises sqlite3.Error if it has the tables of neither version."""
    present = {row["name"] for row in rows(path, _TABLES)}
    versions = [
        _Tables("session", "message", "part", _old_messages),
        _Tables("session_v2", "session_message", "session_part", _messages),
    ]
    versions = [tables for tables in versions if tables.sessions in present]
    if present and not versions:
        raise sqlite3.DatabaseError("it has neither the table session nor session_v2")
    found: dict[str, Session] = {}
    for tables in versions:
        for session in _in_tables(path, tables):
            old = found.get(session.id)
            found[session.id] = _joined(old, session) if old else session
    yield from found.values()


def _in_tables(path: Path, tables: _Tables) -> Iterator[Session]:
    counts: Counter[str] = Counter()
    times: dict[str, int] = {}
    for table in (tables.messages, tables.parts):
        for extent in rows(path, _EXTENTS.format(table)):
            session = extent["session_id"]
            counts[session] += extent["count"]
            times[session] = max(times.get(session, 0), parse_time(extent["time"]) or 0)
    for row in list(rows(path, f"SELECT * FROM {tables.sessions} ORDER BY time_created")):
        yield Session(
            id=row["id"],
            parent=row["parent_id"] or "",
            directory=row["directory"],
            undone_from=string(inner(row, "revert"), "messageID"),
            source=path,
            size=counts[row["id"]] * _BYTES_PER_ROW,
            stamp=f"{counts[row['id']]} {times.get(row['id'])}",
            created=parse_time(row["time_created"]) or 0,
            changed_at=times.get(row["id"]),
            messages=partial(tables.read, path, row["id"]),
        )


def _joined(old: Session, new: Session) -> Session:
    """Version 2 copies a session once. After that, each version adds only to its own tables."""

    def messages() -> Iterator[Message]:
        (copied,) = rows(new.source, _LAST_COPIED, new.id)
        later = (one for one in old.messages() if (one.created or 0) > (copied["time"] or 0))
        return heapq.merge(new.messages(), later, key=lambda message: message.created or 0)

    return new._replace(
        stamp=f"{old.stamp} {new.stamp}",
        changed_at=max(old.changed_at or 0, new.changed_at or 0),
        messages=messages,
    )


def _old_messages(path: Path, session: str) -> Iterator[Message]:
    for id_, group in groupby(rows(path, _OLD_PARTS, session), lambda row: row["id"]):
        found = list(group)
        parts = [inner(row, "part") for row in found if row["part"] is not None]
        yield Message(id_, parse_time(found[0]["time_created"]), inner(found[0], "info"), parts)


def _messages(path: Path, session: str) -> Iterator[Message]:
    for id_, group in groupby(rows(path, _PARTS, session), lambda row: row["id"]):
        found = list(group)
        kind, info = found[0]["type"], inner(found[0], "info")
        parts = [inner(row, "part") for row in found if row["part"] is not None]
        if kind == "user":
            info, parts = {"role": "user"}, [{"type": "text", "text": info.get("text")}]
        elif kind == "compaction":
            info, parts = {"summary": True}, [{"type": "text", "text": info.get("summary")}]
        elif kind == "assistant":
            parts = parts or [inner(part) for part in listed(info.get("content"))]
        elif kind != "idle":  # a notice to the model
            continue
        elif info.get("outcome") == "interrupted":
            info = {**info, "error": {"type": "aborted"}}
        yield Message(id_, parse_time(found[0]["time_created"]), info, parts)


def in_files(storage: Path) -> Iterator[Session]:
    for path in sorted(storage.glob("session/*/*.json")):
        info, status = document(path), path.stat()
        yield Session(
            id=path.stem,
            parent=string(info, "parentID"),
            directory=string(info, "directory"),
            undone_from=string(inner(info, "revert"), "messageID"),
            source=storage,
            size=status.st_size,
            stamp=f"{status.st_mtime_ns} {len(list(storage.glob(f'message/{path.stem}/*')))}",
            created=parse_time(inner(info, "time").get("created")) or 0,
            changed_at=None,
            messages=partial(_message_files, storage, path.stem),
        )


def _message_files(storage: Path, session: str) -> Iterator[Message]:
    for path in sorted((storage / "message" / session).glob("*.json")):  # ids are ordered by time
        info = document(path)
        parts = [document(part) for part in sorted((storage / "part" / path.stem).glob("*.json"))]
        yield Message(path.stem, parse_time(inner(info, "time").get("created")), info, parts)
