"""What goes to the server. Nothing does unless it has been linked, by `share` or by the rule."""

import json
from collections.abc import Mapping
from typing import Any

from cavemem.base.project import Place
from cavemem.capture.switches import is_listed
from cavemem.memory import Memory
from cavemem.privacy import secrets
from cavemem.store import erasure, knowledge, notes, projects, records, sharing
from cavemem.store.database import transaction
from cavemem.store.model import WRITTEN, Record
from cavemem.team.connection import Server
from cavemem.team.portable import CURSOR, portable_fields

_BATCH = 2000
_UPSERT = """
INSERT INTO cavemem.records (project, uuid, kind, ts, topic, text, fields, status, resolution)
SELECT * FROM jsonb_to_recordset(%s::jsonb) AS given (project text, uuid uuid, kind text, ts bigint,
    topic text, text text, fields jsonb, status text, resolution text)
ON CONFLICT (project, uuid) DO UPDATE SET status = excluded.status, resolution = excluded.resolution
"""
_FORGET = """UPDATE cavemem.records SET forgotten = true
             WHERE project = %s AND uuid = %s AND author = current_user"""


def apply_rule(memory: Memory, access: Mapping[str, str]) -> None:
    """Link the confirmed knowledge of the projects that `team.shareProjects` names."""
    db, patterns = memory.db, memory.settings["team.shareProjects"]
    ruled = {
        project.id: remote
        for project in projects.every(db)
        for remote in project.remotes
        if access.get(remote) == "writer"
        and any(
            is_listed(patterns, Place(path, path, remote=remote))
            for path in project.paths or [project.name]
        )
    }
    with transaction(db):
        scanned = (
            int(notes.get(db, sharing.SCANNED) or 0)
            if notes.get(db, "team rule") == str(ruled)
            else 0
        )
        clause = f"""WHERE r.id > ? AND +r.project IN ({", ".join(map(str, ruled))}) AND r.origin != 'team'
                     AND r.status = 'confirmed' AND +r.kind IN (SELECT value FROM json_each(?))"""
        for record in records.stream(db, clause, (scanned, records.pack(WRITTEN))) if ruled else ():
            if not record.fields.get("raw"):  # that may be a prompt or tool output, pasted in
                sharing.link(db, record.uuid, ruled[record.project], mine=True, changes=1)
        notes.put(db, "team rule", str(ruled))
        notes.put(db, sharing.SCANNED, str(records.last_id(db)))


def push(memory: Memory, server: Server, access: Mapping[str, str]) -> int:
    """Returns how many changes went. Each is marked only after the server has committed it."""
    db, sent, after = memory.db, 0, ""
    while links := sharing.waiting(db, after, _BATCH):
        after = links[-1].uuid
        found = {link: records.find(db, link.uuid) for link in links}
        # One's own changes wait for write access. A reader's view of others' records cannot hold.
        allowed = {
            link: record for link, record in found.items() if access.get(link.remote) == "writer"
        }
        dropped = [link for link in links if link not in allowed and not link.mine]
        rows = [_row(memory, link.remote, record) for link, record in allowed.items() if record]
        gone = [
            (link.remote, link.uuid)
            for link, r in allowed.items()
            if not r and erasure.uuid_was_forgotten(db, link.uuid)
        ]
        with server.transaction():
            server.execute(_UPSERT, (json.dumps(rows),))
            server.cursor().executemany(_FORGET, gone)
        with transaction(db):
            for link in [*allowed, *dropped]:
                sharing.mark_sent(db, link)
            for link in dropped:
                notes.put(db, CURSOR + link.remote, "")
            for record in filter(None, allowed.values()):
                knowledge.resettle(db, record)
        sent += len(rows) + len(gone)
    return sent


def _row(memory: Memory, remote: str, record: Record) -> dict[str, Any]:
    def outgoing(text: str) -> str:  # masked even if the user keeps secrets on their own disk
        return secrets.mask(memory.gate.text(text))

    fields = portable_fields(record.fields, outgoing)
    resolution = record.fields.get("resolution")
    return {
        "project": remote, "uuid": record.uuid, "kind": record.kind, "ts": record.ts,
        "topic": record.topic and outgoing(record.topic),
        "text": outgoing(knowledge.without_resolution(record)),
        "fields": fields, "status": record.status,
        "resolution": resolution and outgoing(str(resolution)),
    }  # fmt: skip
