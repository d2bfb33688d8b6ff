"""What comes from the server."""

from typing import Any, NamedTuple

from cavemem.forgetting import erasing
from cavemem.memory.workspace import record_named
from cavemem.privacy import secrets
from cavemem.privacy.gate import Gate
from cavemem.store import Store, fields, format1
from cavemem.store.knowledge import with_resolution
from cavemem.store.model import KINDS, Cleared, Draft
from cavemem.team import cursor, tasks
from cavemem.team.connection import Server
from cavemem.team.portable import CURSOR, portable_fields

_BATCH = 1000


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
WHERE project = %(remote)s AND {cursor.IS_NEW}"""


def pull(store: Store, server: Server, remote: str, me: str) -> int:
    """Take all that the last pull's snapshot could not see. Returns how many records changed."""
    receiver = _Receiver(store, remote, me)
    changed = 0
    with (
        cursor.advancing(store, server, CURSOR + remote) as position,
        server.cursor("changed") as rows,
    ):
        rows.execute(_CHANGED, {"remote": remote, **position.values})
        while batch := [Row(*row) for row in rows.fetchmany(_BATCH)]:
            for row in batch:
                position.passed(row.xid)
            changed += receiver.receive(batch)
    return changed


class _Receiver:
    """Applies the rows of one project to the local store."""

    def __init__(self, store: Store, remote: str, me: str) -> None:
        self._store = store
        self._remote = remote
        self._me = me
        self._gate = Gate(store.home.settings, masks=True)
        with store.transaction():
            known = store.projects.with_remote(remote)
            self._project = known or store.projects.create(remote.rpartition("/")[2])
            store.projects.add_alias(self._project, "remote", remote)

    def receive(self, batch: list[Row]) -> int:
        store = self._store
        withdrawn = [row.uuid for row in batch if row.forgotten and self._is_linked(row)]
        held = [uuid for uuid in withdrawn if store.records.by_uuid(uuid)]
        if held:
            erasing.forget(store, [record_named(store, uuid).id for uuid in held])
        with store.bulk_transaction():
            for link in filter(None, map(store.sharing.link_of, held)):
                store.sharing.mark_sent(link)
            return len(held) + sum(self._take(row) for row in batch if not row.forgotten)

    def _is_linked(self, row: Row) -> bool:
        """A colleague cannot reach a private record, or another project's, by reusing its UUID."""
        link = self._store.sharing.link_of(row.uuid)
        if link:
            return link.remote == self._remote
        return row.author == self._me

    def _take(self, row: Row) -> bool:
        """Return whether the row changed anything here."""
        store = self._store
        link, old = store.sharing.link_of(row.uuid), store.records.by_uuid(row.uuid)
        if link and link.changes:  # ours waits to be pushed, which will bring the row here again
            return False
        if old and not self._is_linked(row):
            return False
        draft = old.draft() if old else _new_draft(row)
        reviewed = _reviewed(draft, row)
        if old and link and reviewed == draft:  # what we sent has come back
            store.knowledge.settle(old.id)
            return False
        # What a colleague sent is masked even if this user keeps their own secrets.
        cleared = fields.clear(reviewed, store.gate if old else self._gate)
        changed = old is None or cleared != old.draft()
        if old and changed:
            revised = cleared._replace(revised_at=old.revision().revised_at)
            store.revisions.rewrite(old, revised, spread=False)
        elif not old and not self._add(cleared):
            # It was forgotten here while we were not linked, as between leaving and joining again.
            if row.author == self._me and store.tombstones.has_uuid(row.uuid):
                store.sharing.link(row.uuid, self._remote, mine=True, changes=1)
            return False
        store.sharing.link(row.uuid, self._remote, mine=row.author == self._me, changes=0)
        if cleared.topic:
            store.knowledge.settle(record_named(store, row.uuid).id)
        return changed

    def _add(self, record: Cleared) -> bool:
        store, session = self._store, None
        if not record.text.strip() or store.records.is_known(record):
            return False
        if store.intake.has_forgotten_record(self._project, None, record):
            return False
        if "task" in record.details.attributes:
            session = tasks.session_for(store, self._project, record, self._me)
        return store.intake.add(self._project, session, record) is not None


def _new_draft(row: Row) -> Draft:
    given = portable_fields(row.fields)
    is_task = row.kind == "task" and "task" in given
    kind = "summary"
    if not is_task:  # the server holds the other records as format 1 did
        given.pop("task", None)
        kind = row.kind if row.kind in KINDS else "note"
        given = format1.converted(kind, row.text, given)
    details = fields.decode(given)._replace(author=row.author)
    draft = Draft(kind, "team", row.ts, row.text, details, uuid=row.uuid, topic=row.topic)
    return tasks.received(draft) if is_task else draft


def _reviewed(draft: Draft, row: Row) -> Draft:
    draft = with_resolution(draft, secrets.mask(row.resolution or ""))
    details = draft.details._replace(history=row.history, reviewed_by="")
    if row.history:
        details = details._replace(reviewed_by=row.reviewer)
    return draft._replace(status=row.status, details=details)
