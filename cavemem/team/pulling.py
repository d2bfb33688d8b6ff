"""What comes from the server."""

from typing import Any, NamedTuple

from cavemem.base.project import Place
from cavemem.memory import Memory
from cavemem.privacy import secrets
from cavemem.store import erasure, knowledge, notes, projects, records, sharing
from cavemem.store.database import Database, transaction
from cavemem.store.model import KINDS, Draft, clear
from cavemem.team.connection import Server
from cavemem.team.portable import CURSOR, portable_fields

_BATCH = 1000
_BEGINNING = "1:1:"  # a snapshot in which nothing is visible


class Row(NamedTuple):
    uuid: str
    author: str
    kind: str
    ts: int
    topic: str | None
    text: str
    fields: Any
    status: str
    resolution: str | None
    reviewer: str
    history: list[Any]
    forgotten: bool
    xid: str


_CHANGED = f"""SELECT uuid::text, {", ".join(Row._fields[1:])} FROM cavemem.records
WHERE project = %(remote)s AND xid >= %(oldest)s::xid8
  AND NOT pg_visible_in_snapshot(xid, %(seen)s::pg_snapshot)"""


def pull(memory: Memory, server: Server, remote: str, me: str) -> int:
    """Take all that the last pull's snapshot could not see. Returns how many records changed."""
    db = memory.db
    with transaction(db):
        name = remote.rpartition("/")[2]
        project = projects.find(db, Place("", "", remote=remote)) or projects.create(db, name)
        projects.add_alias(db, project, "remote", remote)
    seen, changed = notes.get(db, CURSOR + remote) or _BEGINNING, 0
    with server.transaction(), server.cursor("changed") as rows:
        server.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        now: str = server.execute("SELECT pg_current_snapshot()::text").fetchall()[0][0]
        if int(now.split(":")[1]) < int(seen.split(":")[1]):  # the server was restored
            seen = _BEGINNING
        rows.execute(_CHANGED, {"remote": remote, "oldest": seen.partition(":")[0], "seen": seen})
        proven = int(seen.split(":")[1])
        while batch := [Row(*row) for row in rows.fetchmany(_BATCH)]:
            proven = max(proven, *(int(row.xid) + 1 for row in batch))
            doomed = [
                row.uuid for row in batch if row.forgotten and _is_linked(db, row, remote, me)
            ]
            if held := [uuid for uuid in doomed if records.find(db, uuid)]:
                memory.forget(*held)
            with transaction(db):
                for link in filter(None, (sharing.link_of(db, uuid) for uuid in held)):
                    sharing.mark_sent(db, link)
                changed += len(held) + sum(
                    _take(memory, project, remote, me, r) for r in batch if not r.forgotten
                )
    notes.put(db, CURSOR + remote, _ending_at(now, proven))
    return changed


def _ending_at(snapshot: str, end: int) -> str:
    """A crash lets the server give out again the ids after its last durable commit. So the
    snapshot is trusted only as far as a committed row has proven."""
    oldest, _, running = snapshot.split(":")
    earlier = [xid for xid in running.split(",") if xid and int(xid) < end]
    return f"{min(int(oldest), end)}:{end}:{','.join(earlier)}"


def _is_linked(db: Database, row: Row, remote: str, me: str) -> bool:
    """A colleague cannot reach a private record, or another project's, by reusing its UUID."""
    link = sharing.link_of(db, row.uuid)
    return link.remote == remote if link else row.author == me


def _take(memory: Memory, project: int, remote: str, me: str, row: Row) -> bool:
    db = memory.db
    link, old = sharing.link_of(db, row.uuid), records.find(db, row.uuid)
    # Ours waits to be pushed, which will bring the row here again.
    if (link and link.changes) or (old and not _is_linked(db, row, remote, me)):
        return False
    fields = (
        dict(old.fields)
        if old
        else portable_fields(row.fields, secrets.mask) | {"author": row.author}
    )
    text = knowledge.without_resolution(old) if old else secrets.mask(row.text)
    review = {
        "resolution": secrets.mask(row.resolution or ""),
        "reviewed_by": row.history and row.reviewer,
        "history": row.history,
    }
    fields = {name: value for name, value in (fields | review).items() if value}
    text = knowledge.with_resolution(text, fields.get("resolution"))
    kind = row.kind if row.kind in KINDS else "note"
    new = (
        old.draft()
        if old
        else Draft(
            kind, "team", row.ts, "", uuid=row.uuid, topic=row.topic and secrets.mask(row.topic)
        )
    )
    cleared = clear(new._replace(text=text, fields=fields, status=row.status), memory.gate)
    if old and cleared != old.draft():
        records.rewrite(db, old, cleared, spread=False)
    elif not old and not (cleared.text.strip() and records.add(db, project, None, cleared)):
        # Forgotten here while we were not linked, as between leaving and joining again.
        if row.author == me and erasure.uuid_was_forgotten(db, row.uuid):
            sharing.link(db, row.uuid, remote, mine=True, changes=1)
        return False
    sharing.link(db, row.uuid, remote, mine=row.author == me, changes=0)
    if cleared.topic and (record := records.find(db, row.uuid)):
        knowledge.resettle(db, record)
    return not old or cleared != old.draft()
