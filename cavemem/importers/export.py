"""Writing the whole store as JSON lines. See docs/data.md for the format."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from cavemem.base import clock
from cavemem.memory import Memory, views
from cavemem.store import projects, records, sessions
from cavemem.store.database import Database
from cavemem.store.model import GLOBAL

FORMAT = 1


def write(memory: Memory, file: BinaryIO) -> int:
    """Of every store. Returns the number of records."""
    count = 0
    for store in memory.every_store():
        db = store.db
        db.execute("BEGIN")  # one snapshot, while hooks go on writing; closing ends it
        for row in rows(db):
            # Some readers take these for line breaks.
            line = records.pack(row).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
            file.write(line.replace("\x85", "\\u0085").encode() + b"\n")
            count += row["type"] == "observation"
    return count


def rows(db: Database, only: int | None = None) -> Iterator[dict[str, Any]]:
    """Of one project, or of all."""
    yield {"type": "cavemem", "format": FORMAT}
    uuids = {}
    for project in sorted(projects.every(db)):
        uuids[project.id] = project.uuid
        if only in (None, project.id):
            yield {"type": "project", "uuid": project.uuid, "name": project.name,
                   "paths": project.paths, "remotes": project.remotes}  # fmt: skip
    owners: dict[int | None, str] = {}
    for session in sessions.select(db, "WHERE ?1 IS NULL OR project = ?1 ORDER BY key", (only,)):
        owners[session.key] = uuids[session.project]
        yield {"type": "session", **views.session(session), "project": owners[session.key],
               "worktree": session.worktree, "seen_at": clock.iso(session.seen_at)}  # fmt: skip
    for record in records.stream(db, "WHERE ?1 IS NULL OR r.project = ?1 ORDER BY r.id", (only,)):
        successor = record.superseded_by and records.find(db, record.superseded_by)
        owner = owners.get(record.session_key)
        optional = {
            "project": uuids.get(record.project),
            "global": record.project == GLOBAL,
            "session_project": owner if owner != uuids.get(record.project) else None,
            "topic": record.topic,
            "superseded_by": successor.uuid if successor else None,
            "event_key": None if record.event_key is None else f"{record.event_key:x}",
            "fields": record.fields,
        }
        yield {
            "type": "observation", "id": record.id, "uuid": record.uuid,
            "session_id": record.session, "kind": record.kind, "origin": record.origin,
            "status": record.status, "ts": clock.iso(record.ts), "content": record.text,
            **{key: value for key, value in optional.items() if value},
        }  # fmt: skip
