"""Rewriting and deleting records, with all that was derived from them."""

from cavemem.store.database import Queries
from cavemem.store.index import Index
from cavemem.store.model import CAPTURED, Cleared, Record
from cavemem.store.records import Records, columns
from cavemem.store.sharing import Sharing
from cavemem.store.states import States
from cavemem.store.vectors import Vectors

_REWRITE = """
UPDATE records SET kind = :kind, origin = :origin, ts = :ts, status = :status, topic = :topic,
                   fields = :fields, text = :text, revised_at = :revised_at
WHERE id = :id
"""


class Revisions(Queries):
    """Use it inside a transaction."""

    def rewrite(self, old: Record, new: Cleared, spread: bool = True) -> None:
        """Give a record new content. If it is shared, `spread` has the change sent to the team."""
        if spread:
            Sharing(self._db).note_change(old)
        if new.kind == old.kind:
            new = new._replace(origin=old.origin, ts=old.ts)
        self._drop_state(old)
        Index(self._db).remove(old)
        self._db.run(_REWRITE, columns(new) | {"id": old.id})
        Index(self._db).add(old.project, old.id, new)
        if new.text != old.text:
            Records(self._db).queue_for_embedding(old.id)

    def delete(self, record: Record) -> None:
        """Delete a record, leaving no tombstone. What it superseded passes to its own successor."""
        if not self._db.run("DELETE FROM records WHERE id = ?", (record.id,)).rowcount:
            return
        self._drop_state(record)
        Index(self._db).remove(record)
        Vectors(self._db).drop(record.id)
        self._db.run("UPDATE projects SET records = records - 1 WHERE id = ?", (record.project,))
        pass_on = """UPDATE records SET superseded_by = (SELECT id FROM records WHERE id = ?)
                     WHERE superseded_by = ?"""
        self._db.run(pass_on, (record.superseded_by, record.id))

    def _drop_state(self, record: Record) -> None:
        if record.kind in CAPTURED and record.details.by != "rules":
            States(self._db).drop(record.session_key)
