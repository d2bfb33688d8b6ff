"""Sending the outbox to the mirror."""

import json
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from cavemem.base import clock, ids
from cavemem.base.project import Place, places_of
from cavemem.ingest.tool_calls import without_excluded
from cavemem.privacy.gate import Gate
from cavemem.privacy.pauses import Pauses
from cavemem.store import Store, fields
from cavemem.store.model import GLOBAL, LOCAL, Record, Session
from cavemem.store.outbox import Change
from cavemem.team.connection import Server, TeamError
from cavemem.team.mirror import switch
from cavemem.team.mirror.switch import Mirror
from cavemem.transfer import export, sink
from cavemem.transfer.rows import Row, Rows

_BATCH = 1000
_BATCH_CHARACTERS = 4_000_000
# Two machines that wrote the same rows in different orders would otherwise deadlock.
_LOCK = "SELECT 1 FROM cavemem.mirrors WHERE id = %s FOR UPDATE"
_UPSERT = """
INSERT INTO cavemem.mirrored AS old (mirror, format, writer, key, rank, version, ts, project, session, body)
SELECT %s, %s, %s, * FROM json_to_recordset(%s::json) AS given (
    key bigint, rank smallint, version bigint[], ts bigint, project bigint, session bigint, body text)
ON CONFLICT (mirror, key) DO UPDATE
SET (rank, version, ts, project, session, format, body, writer, xid) = (
    excluded.rank, excluded.version, excluded.ts, excluded.project, excluded.session,
    excluded.format, excluded.body, excluded.writer, pg_current_xact_id())
WHERE old.rank != 0 AND (excluded.rank = 0 OR (excluded.version >= old.version AND excluded.body != old.body))
"""
# A session or a project with no record left goes too. Each later record brings them again.
_TIDY = """
DELETE FROM cavemem.mirrored parent WHERE mirror = %(mirror)s AND rank = {rank} AND NOT EXISTS (
    SELECT 1 FROM cavemem.mirrored WHERE mirror = %(mirror)s AND {column} = parent.key)
"""


class Rank(IntEnum):
    """The order in which rows are merged."""

    TOMBSTONE = 0
    PROJECT = 1
    SESSION = 2
    RECORD = 3


class Parcel(NamedTuple):
    key: int
    rank: Rank
    body: str
    version: tuple[int, ...] = ()
    ts: int = 0
    project: int | None = None
    session: int | None = None


def send(store: Store, server: Server, mirror: Mirror) -> int:
    """Returns how many records went. A change leaves the outbox only after the server has committed."""
    gate = Gate(store.home.settings, masks=True)
    sent = last = 0
    while changes := store.outbox.after(last, _BATCH):
        packer = _Packer(store, gate)
        done = []
        for change in changes:
            last = change.number
            if packer.add(change):
                done.append(change)
            if packer.size > _BATCH_CHARACTERS:
                break
        parcels = list(packer.parcels.values())
        if parcels:
            _upload(server, mirror, parcels)
        with store.transaction():
            store.outbox.remove(done)
        sent += sum(parcel.rank == Rank.RECORD for parcel in parcels)
    return sent


def _upload(server: Server, mirror: Mirror, parcels: list[Parcel]) -> None:
    given = json.dumps([parcel._asdict() for parcel in parcels])
    with server.transaction():
        if not server.execute(_LOCK, (mirror.id,)).fetchall():
            raise TeamError("The mirror was deleted during the sync. Run `cavemem team status`.")
        server.execute(_UPSERT, (mirror.id, export.FORMAT, mirror.writer, given))
        if any(parcel.rank == Rank.TOMBSTONE for parcel in parcels):
            for rank, column in ((Rank.SESSION, "session"), (Rank.PROJECT, "project")):
                server.execute(_TIDY.format(rank=int(rank), column=column), {"mirror": mirror.id})


class _Packer:
    """Turns changes into the rows of one upload, each with the session and the project that it needs."""

    def __init__(self, store: Store, gate: Gate) -> None:
        self._store = store
        self._gate = gate
        self._rows = Rows(store)
        self._is_paused = cache(self._check_pause)
        self._may_pass = cache(self._check_settings)
        self.parcels: dict[int, Parcel] = {}
        self.size = 0

    def add(self, change: Change) -> bool:
        """Return False if the change must wait for a pause to end. A deletion never waits."""
        if change.subject == "tombstone":
            self._put(Parcel(change.id, Rank.TOMBSTONE, ""))
            return True
        if change.subject == "dated tombstone":
            body = _body(export.dated_row(self._store.tombstones.dated_with_id(change.id)))
            self._put(Parcel(ids.digest(body), Rank.TOMBSTONE, body))
            return True
        if change.subject == "session":
            session = self._rows.session_with(change.id)
            if session and self._is_paused(session.project):
                return False
            if session and self._store.reports.size_of(session.key):
                self._session(session)
            return True
        record = self._store.records.find(change.id)
        # Each machine fetches the team's records by itself.
        if record is None or record.origin == "team" or record.kind in LOCAL:
            return True
        if self._is_paused(record.project):
            return False
        if self._may_pass(record.project):
            self._record(record)
        return True

    def _record(self, record: Record) -> None:
        draft = fields.clear(without_excluded(record.draft(), self._gate), self._gate)
        row = self._rows.record(
            record._replace(text=draft.text, details=draft.details, topic=draft.topic)
        )
        del row["id"]  # each store has its own numbers
        session = self._rows.session_with(record.session_key)
        session_key = session and self._session(session)
        if session_key is None:
            row["session_id"] = None
            row.pop("session_project", None)
        version, project = sink.version(record), self._project(record.project)
        key = ids.digest(record.uuid)
        self._put(Parcel(key, Rank.RECORD, _body(row), version, record.ts, project, session_key))

    def _session(self, session: Session) -> int | None:
        if session.is_a_colleagues or not self._may_pass(session.project):
            return None
        key = ids.digest("session", session.id, self._rows.projects[session.project].uuid)
        if key not in self.parcels:
            row = self._rows.session(session)
            row.update(
                {name: self._gate.text(row[name]) for name in ("cwd", "branch") if name in row}
            )
            version = (session.seen_at, session.ended_at or 0, int("continues" in row))
            project = self._project(session.project)
            self._put(Parcel(key, Rank.SESSION, _body(row), version, session.started_at, project))
        return key

    def _project(self, id_: int) -> int | None:
        if id_ == GLOBAL:
            return None
        key = ids.digest("project", self._rows.projects[id_].uuid)
        if key not in self.parcels:
            row = self._rows.project(id_)
            known = (len(row.get("merged", ())), self._rows.projects[id_].named_at, clock.now())
            self._put(Parcel(key, Rank.PROJECT, _body(row), known))
        return key

    def _put(self, parcel: Parcel) -> None:
        self.parcels[parcel.key] = parcel
        self.size += len(parcel.body)

    def _places(self, id_: int) -> Iterator[Place]:
        if id_ == GLOBAL:
            yield Place("", "")
        else:
            project = self._rows.projects[id_]
            yield from places_of(project.name, project.paths, project.remotes)

    def _check_pause(self, project: int) -> bool:
        if project != GLOBAL and project not in self._rows.projects:  # it is newer than this batch
            return True
        return any(Pauses(self._store.home).is_on(place) for place in self._places(project))

    def _check_settings(self, project: int) -> bool:
        return project == GLOBAL or switch.may_pass(self._store, list(self._places(project)))


def _body(row: Row) -> str:
    """In ASCII, which a database of any encoding can hold."""
    return json.dumps(row, separators=(",", ":"))
