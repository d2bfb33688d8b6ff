"""Choosing the records that are past their retention."""

from collections.abc import Iterable

from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.projects import Projects
from cavemem.store.sessions import Sessions
from cavemem.store.variables import Variables

_PRUNED_UNTIL = "pruned until"


class Retention(Queries):
    def older_than(self, kinds: Iterable[str], ts: int) -> list[int]:
        query = "SELECT id FROM records WHERE kind IN (SELECT value FROM json_each(?)) AND ts < ?"
        return self._db.column(query, (pack(list(kinds)), ts))

    def beyond(self, kinds: Iterable[str], kept: int) -> list[int]:
        """All but each project's newest records. Superseded records go before current ones."""
        query = """SELECT id FROM (
            SELECT id, row_number() OVER (
                PARTITION BY project ORDER BY superseded_by IS NULL DESC, ts DESC, id DESC) AS place
            FROM records WHERE kind IN (SELECT value FROM json_each(?))) WHERE place > ?"""
        return self._db.column(query, (pack(list(kinds)), kept))

    def note_pruned(self, times: list[int]) -> None:
        Variables(self._db)[_PRUNED_UNTIL] = str(max([self.pruned_until(), *times]))

    def pruned_until(self) -> int:
        """The time of the latest captured record that has been pruned."""
        return int(Variables(self._db)[_PRUNED_UNTIL] or 0)

    def delete_project_if_empty(self, project: int) -> None:
        """Inside a transaction: delete its empty sessions, and the project if nothing is left."""
        sessions = Sessions(self._db)
        for session in sessions.every(project):
            sessions.delete_if_empty(session.key)
        has_records = self._db.exists("SELECT 1 FROM records WHERE project = ?", (project,))
        if not has_records and not sessions.every(project):
            Projects(self._db).delete(project)
