"""Choosing the records that are past their retention, and joining projects."""

from collections.abc import Iterable

from cavemem.base.project import Place
from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.index import Index
from cavemem.store.knowledge import Knowledge
from cavemem.store.projects import Projects
from cavemem.store.records import Records
from cavemem.store.sessions import Sessions
from cavemem.store.states import States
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

    def join_by_remote(self, place: Place) -> None:
        """Inside a transaction: a folder that is gone was a checkout of this remote."""
        projects = Projects(self._db)
        by_path = projects.find(place._replace(remote=""))
        by_remote = projects.find(Place("", "", remote=place.remote))
        if by_path and by_remote and by_path != by_remote and not projects.remotes(by_path):
            self.merge_projects(by_path, by_remote)

    def merge_projects(self, source: int, into: int) -> int:
        """Inside a transaction: move everything to another project. Returns how many records moved."""
        db, records, index = self._db, Records(self._db), Index(self._db)
        self._merge_shared_sessions(source, into)
        for key in db.column("SELECT session FROM profiles WHERE project = ?", (source,)):
            States(db).drop(key)  # a profile names its project
        with_topic = []
        for record in records.stream(source):
            index.remove(record)
            if record.topic:
                with_topic.append(record.id)
        # A second pass, because the index is fast only while its rows come in ascending order.
        for record in records.stream(source):
            index.add(into, record.id, record)
            records.queue_for_embedding(record.id)  # a vector's block names its project
        moved = db.run("UPDATE records SET project = ? WHERE project = ?", (into, source)).rowcount
        for table in ("sessions", "aliases"):
            db.run(f"UPDATE {table} SET project = ? WHERE project = ?", (into, source))
        db.run("UPDATE projects SET records = records + ? WHERE id = ?", (moved, into))
        Projects(db).add_alias(
            into, "uuid", db.value("SELECT uuid FROM projects WHERE id = ?", (source,))
        )
        Projects(db).delete(source)
        for id_ in with_topic:
            Knowledge(db).settle(id_)
        return moved

    def _merge_shared_sessions(self, source: int, into: int) -> None:
        shared = """SELECT a.key, b.key FROM sessions a JOIN sessions b USING (id)
                    WHERE a.project = ? AND b.project = ?"""
        note_work = """UPDATE sessions SET worked_at = (SELECT max(ts) FROM records WHERE session = ?1)
                       WHERE key = ?1"""
        for old, new in self._db.rows(shared, (source, into)):
            for table in ("records", "injections"):
                self._db.run(f"UPDATE {table} SET session = ? WHERE session = ?", (new, old))
            self._db.run(note_work, (new,))
            relink = "UPDATE sessions SET continues = nullif(?, key) WHERE continues = ?"
            self._db.run(relink, (new, old))
            States(self._db).drop(old)
            States(self._db).drop(new)
            self._db.run("DELETE FROM sessions WHERE key = ?", (old,))
