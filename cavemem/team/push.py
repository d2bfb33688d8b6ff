"""What goes to the server. Nothing does unless it has been linked, by `share` or by the rule."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from cavemem.base import clock
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.privacy.gate import Gate
from cavemem.privacy.switches import is_listed
from cavemem.store import Store, fields
from cavemem.store.knowledge import without_resolution
from cavemem.store.model import Record
from cavemem.store.sharing import SCANNED, Link
from cavemem.team.connection import Server
from cavemem.team.portable import CURSOR, portable_fields

_BATCH = 2000
_PREVIEW = 200
_RULE = "team rule"  # the variable that holds the projects which were last shared by the setting
# By the class of PostgreSQL's error code: bad data, a broken constraint, and an exceeded limit.
_REFUSALS = {
    "22": "the server cannot store it",
    "23": "it is too large for the server",
    "54": "it is too large for the server",
}
_UPSERT = """
INSERT INTO cavemem.records (project, uuid, kind, ts, topic, text, fields, status, resolution)
SELECT * FROM jsonb_to_recordset(%s::jsonb) AS given (project text, uuid uuid, kind text, ts bigint,
    topic text, text text, fields jsonb, status text, resolution text)
ON CONFLICT (project, uuid) DO UPDATE SET status = excluded.status, resolution = excluded.resolution
"""
_FORGET = """UPDATE cavemem.records SET forgotten = true
             WHERE project = %s AND uuid = %s AND author = current_user"""
_OWN = """SELECT uuid::text, project, kind, ts, coalesce(fields->>'title', text)
          FROM cavemem.records WHERE author = current_user AND NOT forgotten ORDER BY ts DESC"""


class Shared(TypedDict):
    uuid: str
    project: str
    kind: str
    ts: str
    preview: str


def apply_rule(store: Store, access: Mapping[str, str]) -> None:
    """Link the confirmed knowledge of the projects that `team.shareProjects` names."""
    remotes = _shared_projects(store, access)
    with store.transaction():
        scanned = 0
        if store.variables[_RULE] == str(remotes):
            scanned = int(store.variables[SCANNED] or 0)
        if remotes:
            for record in store.sharing.candidates(remotes, after=scanned):
                if not record.details.raw:  # that may be a prompt or tool output, pasted in
                    store.sharing.link(record.uuid, remotes[record.project], mine=True, changes=1)
        store.variables[_RULE] = str(remotes)
        store.variables[SCANNED] = str(store.records.last_id())


def _shared_projects(store: Store, access: Mapping[str, str]) -> dict[int, str]:
    """The remote of each project that the setting names, and to which we may write."""
    patterns = store.home.settings["team.shareProjects"]
    found = {}
    for project in store.projects.every():
        for remote in project.remotes:
            places = [Place(path, path, remote=remote) for path in project.paths or [project.name]]
            if access.get(remote) == "writer" and any(is_listed(patterns, p) for p in places):
                found[project.id] = remote
    return found


def push(store: Store, server: Server, access: Mapping[str, str]) -> int:
    """Return how many changes went. Each is marked only after the server has committed it."""
    sent, after = 0, ""
    while links := store.sharing.waiting(after, _BATCH):
        after = links[-1].uuid
        sent += _send(
            store, server, [link for link in links if access.get(link.remote) == "writer"]
        )
        # One's own changes wait for write access. A reader's review of others' records is undone.
        with store.transaction():
            for link in links:
                if access.get(link.remote) != "writer" and not link.mine:
                    store.sharing.mark_sent(link)
                    store.variables[CURSOR + link.remote] = ""
    return sent


def _send(store: Store, server: Server, links: list[Link]) -> int:
    """One record that the server refuses must not hold up the others, so the batch is halved."""
    try:
        return _send_together(store, server, links)
    except server.DatabaseError as error:
        problem = _REFUSALS.get((error.sqlstate or "")[:2], "")
        if not problem:
            raise
    if len(links) > 1:
        middle = len(links) // 2
        return _send(store, server, links[:middle]) + _send(store, server, links[middle:])
    with store.transaction():
        store.sharing.set_aside(links[0], problem)
    return 0


def _send_together(store: Store, server: Server, links: list[Link]) -> int:
    gate = Gate(store.home.settings, masks=True)
    ids, rows, withdrawn = [], [], []
    for link in links:
        record = store.records.by_uuid(link.uuid)
        if record:
            ids.append(record.id)
            rows.append(_row(gate.text, link.remote, record))
        elif store.tombstones.has_uuid(link.uuid):
            withdrawn.append((link.remote, link.uuid))
    with server.transaction():
        # A database in SQL_ASCII cannot read JSON's escapes for other letters.
        server.execute(_UPSERT, (json.dumps(rows, ensure_ascii=False),))
        server.cursor().executemany(_FORGET, withdrawn)
    with store.transaction():
        for link in links:
            store.sharing.mark_sent(link)
        for id_ in ids:
            store.knowledge.settle(id_)
    return len(rows) + len(withdrawn)


def own_rows(server: Server) -> list[Shared]:
    return [
        {
            "uuid": uuid,
            "project": project,
            "kind": kind,
            "ts": clock.iso(ts),
            "preview": one_line(text, _PREVIEW),
        }
        for uuid, project, kind, ts, text in server.execute(_OWN).fetchall()
    ]


def _row(outgoing: Callable[[str], str], remote: str, record: Record) -> dict[str, Any]:
    return {
        "project": remote,
        "uuid": record.uuid,
        "kind": "task" if record.is_shared_task else record.kind,
        "ts": record.ts,
        "topic": record.topic and outgoing(record.topic),
        "text": outgoing(without_resolution(record)),
        "fields": portable_fields(fields.encode(record.details), outgoing),
        "status": record.status,
        "resolution": outgoing(record.details.resolution) or None,
    }
