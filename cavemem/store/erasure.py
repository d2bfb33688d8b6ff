"""Deleting records for good, and getting their text out of the files' bytes."""

import json
import os
import shutil

from cavemem.base import files
from cavemem.base.errors import StoreError
from cavemem.base.ids import digest
from cavemem.store.database import Database
from cavemem.store.index import Index
from cavemem.store.model import Cleared, Record
from cavemem.store.records import Records
from cavemem.store.revisions import Revisions
from cavemem.store.sharing import Sharing
from cavemem.store.tombstones import Tombstones, record_keys
from cavemem.store.variables import Variables
from cavemem.store.vectors import Vectors

# While deleted text may be left in the files, this variable holds the next stage of the erasure
# and the ids of the records. It is set in the transaction that deletes them.
_PENDING = "erasure"
_REINDEX, _REWRITE, _CHECKPOINT = "reindex", "rewrite", "checkpoint"
_MAX_NOTED_IDS = 100
_ROOM_FACTOR = 1.1  # a rewrite passes the whole store through the WAL
_WAIT_FOR_ANOTHER = 600.0  # seconds
_RESUME_LOCK_WAIT = 0.3


class Erasure:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._records = Records(db)
        self._revisions = Revisions(db)
        self._variables = Variables(db)
        self.resumed: list[int] = []  # the records whose erasure was pending when the store opened

    def forget(self, record: Record) -> None:
        """Inside a transaction: delete the record, so that no import brings it back."""
        self.delete(record)
        Sharing(self._db).note_change(record)
        Tombstones(self._db).add(record_keys(record))

    def delete(self, record: Record) -> None:
        """Inside a transaction: delete the record, and note that `wipe` is due."""
        self._note_due(record, [record.id])
        self._revisions.delete(record)

    def overwrite(self, record: Record, new: Cleared) -> None:
        """Inside a transaction: give the record new content, and note that `wipe` is due."""
        self._note_due(record, [])
        Vectors(self._db).drop(record.id)
        self._revisions.rewrite(record, new, spread=False)
        self._records.queue_for_embedding(record.id)

    def note_deleted_names(self) -> None:
        """Inside a transaction: a session or a project has been deleted, so `wipe` is due."""
        stage, ids = self._pending()
        if stage != _REINDEX:
            self._variables[_PENDING] = json.dumps([_REWRITE, ids])

    def _note_due(self, record: Record, deleted: list[int]) -> None:
        stage, ids = self._pending()
        # The index deletes a row by its words, which damage to the text has changed.
        if stage == _REINDEX or self._is_garbled(record):
            stage = _REINDEX
        else:
            stage = _REWRITE
        self._variables[_PENDING] = json.dumps([stage, [*ids[-_MAX_NOTED_IDS:], *deleted]])

    def replace(self, record: Record) -> None:
        """Inside a transaction: delete a record that a newer version replaces."""
        self._revisions.delete(record)
        Tombstones(self._db).add([digest(record.uuid)])

    def is_pending(self) -> bool:
        return bool(self._variables[_PENDING])

    def wipe(self) -> None:
        """Get deleted text out of the files. If this fails or is killed, `resume` does it later."""
        with files.wait_for_lock(self._lock_file(), _WAIT_FOR_ANOTHER):
            self._run_stages()

    def resume(self) -> None:
        """Finish a pending erasure, unless another process is doing so."""
        if not self.is_pending():
            return
        self.resumed = self._pending()[1]
        lock = files.try_lock(self._lock_file())
        if lock:
            with lock, self._db.waiting_at_most(_RESUME_LOCK_WAIT):
                self._run_stages()

    def compact(self) -> None:
        """Rewrite the file without its free space.

        The index keeps a deleted row's words until its segments are merged, and `secure_delete`
        misses the copies that rebalancing leaves inside a page.
        """
        needed = int(_ROOM_FACTOR * os.path.getsize(self._db.path))
        if shutil.disk_usage(os.path.dirname(self._db.path)).free < needed:
            # Trying anyway would fill the disk, and hooks would lose events meanwhile.
            raise StoreError(
                f"Rewriting {self._db.path} needs {needed / 1e6:.1f} MB of free disk space."
            )
        Index(self._db).optimize()
        self._db.run("VACUUM")

    def empty_wal(self) -> bool:
        """Return False if a reader keeps the WAL from being emptied."""
        return not self._db.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def _run_stages(self) -> None:
        while state := self._variables[_PENDING]:
            stage, ids = json.loads(state)
            if stage == _REINDEX:
                with self._db.transaction():
                    self._records.reindex()
                following = json.dumps([_REWRITE, ids])
            elif stage == _REWRITE:
                self.compact()
                following = json.dumps([_CHECKPOINT, ids])
            elif self.empty_wal():
                following = ""
            else:
                raise StoreError("Another program is reading the database.")
            self._variables.replace(_PENDING, state, following)

    def _pending(self) -> tuple[str, list[int]]:
        stage, ids = json.loads(self._variables[_PENDING] or '["", []]')
        return stage, ids

    def _is_garbled(self, record: Record) -> bool:
        if "\ufffd" not in record.text:
            return False
        query = "SELECT 1 FROM records WHERE id = ? AND CAST(text AS BLOB) != ?"
        return self._db.exists(query, (record.id, record.text.encode()))

    def _lock_file(self) -> str:
        return f"{self._db.path}.erasure.lock"
