"""Moving records, sessions and checkouts to another project or session. Use it in a transaction."""

import os
from collections.abc import Sequence

from cavemem.base.project import Place, is_inside, locate
from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.fields import pack
from cavemem.store.index import Index
from cavemem.store.knowledge import Knowledge
from cavemem.store.model import EVENTS, GLOBAL, Record, Session
from cavemem.store.placing import Checkout
from cavemem.store.projects import Projects
from cavemem.store.sessions import Sessions
from cavemem.store.states import States
from cavemem.store.tasks import Tasks

_LISTED = "(SELECT value FROM json_each(?))"


class Regrouping:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._projects = Projects(db)
        self._sessions = Sessions(db)

    def merge(self, source: int, into: int) -> int:
        """Move all of a project to another. Returns how many records moved."""
        db = self._db
        ids = db.column("SELECT id FROM records WHERE project = ?", (source,))
        self._move(self._sessions.every(source), ids, into)
        for table in ("checkouts", "aliases"):
            db.run(f"UPDATE {table} SET project = ? WHERE project = ?", (into, source))
        db.run("UPDATE checkouts SET doubt = ? WHERE doubt = ?", (into, source))
        db.run("UPDATE checkouts SET doubt = 0 WHERE doubt = project")
        uuid = db.value("SELECT uuid FROM projects WHERE id = ?", (source,))
        self._projects.add_alias(into, "uuid", uuid)
        self._projects.delete(source)
        return len(ids)

    def pin(self, project: int) -> None:
        """The user has said that its checkouts are one project, whatever their remotes become."""
        self._db.run("UPDATE checkouts SET is_pinned = 1, doubt = 0 WHERE project = ?", (project,))

    def move_checkout(self, checkout: Checkout, into: int) -> int:
        """With its sessions and notes, to a project, or to a new one if `into` is 0. Returns that."""
        db, source = self._db, checkout.project
        every = self._projects.checkouts(source)
        going = [one for one in every if one.path == checkout.path]
        if into and going == every:
            self.merge(source, into)
            return into
        uuid = db.value("SELECT uuid FROM projects WHERE id = ?", (source,))
        into = into or self._projects.create(Place(checkout.path, "").name, split_from=uuid)
        sessions = [session for one in going for session in self._sessions_of(one)]
        noted = f"""SELECT id FROM records WHERE project = ? AND session IS NULL
                    AND checkout IN {_LISTED}"""
        ids = db.column(noted, (source, pack([one.id for one in going])))
        self.move_sessions(list(dict.fromkeys(sessions)), into, ids)
        for one in going:
            db.run("UPDATE checkouts SET project = ? WHERE id = ?", (into, one.id))
            former = """UPDATE aliases SET project = ?
                        WHERE kind = 'former path' AND project = ? AND born = ?"""
            db.run(former, (into, source, one.born))
        return into

    def dissolve(self, checkout: Checkout, project: int, into: int | None) -> None:
        """It has proved to be only a worktree of the checkout `into`, which is in that project."""
        if checkout.project != project:
            self.move_checkout(checkout, project)
        self._db.run("UPDATE sessions SET checkout = ? WHERE checkout = ?", (into, checkout.id))
        self._db.run("DELETE FROM checkouts WHERE id = ?", (checkout.id,))

    def move_sessions(self, sessions: list[Session], into: int, notes: Sequence[int] = ()) -> None:
        """With their records and these other notes, and every edit of those."""
        keys = pack([session.key for session in sessions])
        own = f"SELECT id FROM records WHERE session IN {_LISTED} AND project != {GLOBAL}"
        ids = [*self._db.column(own, (keys,)), *notes]
        edits = f"""SELECT id FROM records WHERE json_extract(fields, '$.version_of') IN (
                        SELECT uuid FROM records WHERE id IN {_LISTED})"""
        self._move(sessions, sorted({*ids, *self._db.column(edits, (pack(ids),))}), into)
        # What one of two projects has said no longer overrules or continues the other's.
        apart = """UPDATE records AS r SET superseded_by = NULL WHERE superseded_by IS NOT NULL
                   AND (SELECT project FROM records WHERE id = r.superseded_by) NOT IN (0, project)
                   AND project RETURNING id"""
        for id_ in self._db.column(apart):
            Knowledge(self._db).settle(id_)

    def follow_move(self, checkout: Checkout, path: str) -> None:
        update = "UPDATE sessions SET cwd = ?, worktree = ?, checkout = ? WHERE key = ?"
        for session in self._sessions_of(checkout):
            folders = [
                path + folder[len(checkout.path) :] if is_inside(folder, checkout.path) else folder
                for folder in (session.cwd, session.worktree)
            ]
            self._db.run(update, (*folders, checkout.id, session.key))

    def give(self, record: Record, session: Session) -> None:
        """A record was filed under another session than the one that made it."""
        self._move([], [record.id] if record.project != GLOBAL else [], session.project)
        self._db.run("UPDATE records SET session = ? WHERE id = ?", (session.key, record.id))
        for key in (record.session_key, session.key):
            self.recount(key)

    def recount(self, session: int | None) -> None:
        """After a session has lost or gained records of its past."""
        times = f"FROM records WHERE session = key AND kind IN {EVENTS}"
        update = f"""UPDATE sessions SET worked_at = (SELECT max(ts) {times}),
                     started_at = ifnull((SELECT min(ts) {times}), started_at) WHERE key = ?"""
        self._db.run(update, (session,))
        States(self._db).drop(session)
        if session and self._db.exists(
            "SELECT 1 FROM sessions WHERE key = ? AND worked_at IS NULL", (session,)
        ):
            Tasks(self._db).remove(session)

    def _sessions_of(self, checkout: Checkout) -> list[Session]:
        """One that came from an export or an older format names no checkout, so its folder tells."""
        paths = [one.path for one in self._projects.checkouts(checkout.project)]
        query = "SELECT key, checkout FROM sessions WHERE project = ?"
        named: dict[int, int | None] = dict(self._db.rows(query, (checkout.project,)))

        def root_of(session: Session) -> str:
            holding = [path for path in paths if is_inside(session.worktree, path)]
            if not holding and os.path.isdir(session.worktree):
                return locate(session.worktree).root
            return max(holding, key=len, default="")

        paths.append(checkout.path)  # if it is moving, its row has the new one already
        return [
            session
            for session in self._sessions.every(checkout.project)
            if named[session.key] == checkout.id
            or not (named[session.key] or session.machine or root_of(session) != checkout.path)
        ]

    def _move(self, sessions: list[Session], ids: list[int], into: int) -> None:
        db, index = self._db, Index(self._db)
        clause, values = f"WHERE r.id IN {_LISTED} AND r.project != ?", (pack(ids), into)
        with_topic = []
        for record in records.stream(db, f"{clause} ORDER BY r.id", values):
            index.remove(record)
            with_topic += [record.id] if record.topic else []
        # A second pass, because the index is fast only while its rows come in ascending order.
        for record in records.stream(db, f"{clause} ORDER BY r.id", values):
            index.add(into, record.id, record)
            records.Records(db).queue_for_embedding(record.id)  # a vector's block names its project
        counts = db.rows(f"SELECT project, count(*) FROM records r {clause} GROUP BY 1", values)
        for project, count in counts:
            for change in ((-count, project), (count, into)):
                db.run("UPDATE projects SET records = records + ? WHERE id = ?", change)
        db.run(f"UPDATE records AS r SET project = ? {clause}", (into, *values))
        for session in sessions:
            self._move_session(session, into)
        for id_ in with_topic:
            Knowledge(db).settle(id_)

    def _move_session(self, session: Session, into: int) -> None:
        db = self._db
        States(db).drop(session.key)  # its profile names its project
        there = [row.key for row in self._sessions.named(session.id) if row.project == into]
        if not there:
            db.run("UPDATE sessions SET project = ? WHERE key = ?", (into, session.key))
            return
        for table in ("records", "injections"):
            db.run(f"UPDATE {table} SET session = ? WHERE session = ?", (there[0], session.key))
        relink = "UPDATE sessions SET continues = nullif(?, key) WHERE continues = ?"
        db.run(relink, (there[0], session.key))
        db.run("DELETE FROM sessions WHERE key = ?", (session.key,))
        Tasks(db).remove(session.key)
        self.recount(there[0])
