"""Each session's work state, which is derived from its records, and which session it continues."""

from typing import NamedTuple

from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.model import Record, Session
from cavemem.store.profiles import Profiles

_SESSION = ", ".join(f"s.{field}" for field in Session._fields)
# A session's prompts and answers are filed under the first root of its workspace. Its row in
# another root has only tool calls, and borrows what was said in the turns that made them.
_SAID_IN_THE_FIRST_ROOT = """
WITH others AS (SELECT key FROM sessions WHERE id = (SELECT id FROM sessions WHERE key = ?1)
                AND key != ?1
                AND NOT EXISTS (SELECT 1 FROM records WHERE session = ?1 AND kind = 'prompt')),
     prompts AS (SELECT ts FROM records WHERE session IN others AND kind = 'prompt'),
     calls AS (SELECT min(ts) AS first, max(ts) AS last FROM records WHERE session = ?1)
SELECT id FROM records WHERE session IN others AND kind IN ('prompt', 'remark', 'answer', 'stop')
AND ts >= (SELECT max(ts) FROM prompts, calls WHERE ts <= first)
AND ts < (SELECT ifnull(min(ts), 9e18) FROM prompts, calls WHERE ts > last)
"""


class Stored(NamedTuple):
    version: int
    last_id: int  # of the records that it has taken in
    last_ts: int
    state: str


class Entry(NamedTuple):
    """A session, with what can be known of its state without reading that."""

    session: Session
    worked_at: int
    status: str
    is_substantial: bool
    has_edits: bool


class States(Queries):
    def get(self, session: int) -> Stored | None:
        query = "SELECT version, last_id, last_ts, state FROM states WHERE session = ?"
        for row in self._db.rows(query, (session,)):
            return Stored(*row)
        return None

    def current(self, session: int, version: int) -> str | None:
        """The state, if no record has come since it was stored."""
        query = """SELECT state FROM states JOIN sessions ON key = session
                   WHERE session = ? AND version = ? AND NOT lagging"""
        found: str | None = self._db.value(query, (session, version))
        return found

    def put(
        self, session: int, stored: Stored, status: str, substantial: bool, has_edits: bool
    ) -> None:
        values = (session, status, substantial, has_edits, *stored)
        self._db.run("REPLACE INTO states VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        self._db.run("UPDATE sessions SET lagging = 0 WHERE key = ?", (session,))

    def drop(self, session: int | None) -> None:
        """Drop the state, and those of the sessions that took it over. They may quote a record."""
        keys = self._db.column(
            """WITH RECURSIVE heirs (key) AS (
                   SELECT ?1
                   UNION SELECT key FROM sessions WHERE id = (SELECT id FROM sessions WHERE key = ?1)
                   UNION SELECT s.key FROM sessions s JOIN heirs ON s.continues = heirs.key)
               SELECT key FROM heirs""",
            (session,),
        )
        for key in keys:
            Profiles(self._db).drop(key)
            self._db.run("DELETE FROM states WHERE session = ?", (key,))
            self._db.run("UPDATE sessions SET lagging = 1 WHERE key = ? AND NOT lagging", (key,))

    def records_after(self, session: int, last_id: int) -> list[Record]:
        """The session's records with a higher id, in the order of their times."""
        clause = """WHERE r.id IN (SELECT id FROM records WHERE session = ?1 AND +id > ?2
                                   UNION ALL SELECT value FROM json_each(?3) WHERE value > ?2)
                    AND r.kind IN ('prompt', 'tool_call', 'remark', 'answer', 'stop', 'summary')
                    ORDER BY r.ts, r.id"""
        said = pack(self._db.column(_SAID_IN_THE_FIRST_ROOT, (session,)))
        return records.select(self._db, clause, (session, last_id, said))

    def said_with(self, session: int, calls: list[int]) -> list[Record]:
        """What was said in the session, with its edits, its plans and these tool calls, in order."""
        clause = """WHERE r.id IN (SELECT id FROM records WHERE session = ?1
                                   AND (kind IN ('prompt', 'remark', 'answer', 'stop')
                                        OR json_extract(fields, '$.action')
                                           IN ('edit', 'write', 'proposal'))
                                   UNION SELECT value FROM json_each(?2))
                    AND +r.session = ?1 AND +r.kind != 'hidden' ORDER BY r.ts, r.id"""
        return records.select(self._db, clause, (session, pack(calls)))

    def lagging(self, project: int | None, limit: int) -> list[Session]:
        """The latest sessions whose state lacks some of their records, oldest first."""
        query = f"""SELECT {_SESSION} FROM sessions s INDEXED BY sessions_lagging
                    WHERE lagging AND worked_at IS NOT NULL AND (?1 IS NULL OR project = ?1)
                    ORDER BY worked_at DESC LIMIT ?2"""
        found = [Session(*row) for row in self._db.rows(query, (project, limit))]
        return sorted(found, key=lambda session: session.started_at)

    def latest(
        self, project: int, worktree: str, machine: str, apart_from: str, before: int, limit: int
    ) -> list[Entry]:
        """The sessions of the worktree and of other machines that began before a time, unless
        another has taken them over."""
        query = f"""SELECT {_SESSION}, s.worked_at, ifnull(w.status, 'finished'), w.substantial, w.edited
                    FROM sessions s LEFT JOIN states w ON w.session = s.key
                    WHERE s.project = ?1 AND (s.worktree = ?2 OR s.machine != ?6)
                    AND s.id != ?3 AND s.started_at <= ?4
                    AND s.worked_at IS NOT NULL AND NOT EXISTS (
                        SELECT 1 FROM sessions heir WHERE heir.continues = s.key AND heir.id != ?3
                        AND heir.worked_at >= s.worked_at AND heir.started_at <= ?4)
                    ORDER BY s.worked_at DESC, s.key DESC LIMIT ?5"""
        width = len(Session._fields)
        rows = self._db.rows(query, (project, worktree, apart_from, before, limit, machine))
        return [Entry(Session(*row[:width]), *row[width:]) for row in rows]

    def predecessor(self, session: int) -> int | None:
        """The key of the session that this one continues."""
        key: int | None = self._db.value("SELECT continues FROM sessions WHERE key = ?", (session,))
        return key

    def has_heir(self, session: int) -> bool:
        return self._db.exists("SELECT 1 FROM sessions WHERE continues = ?", (session,))

    def last_heir(self, session: Session) -> Session:
        """The session that carried this one's task furthest, or this one."""
        query = f"""SELECT {_SESSION} FROM sessions s WHERE continues = ?1
                    AND worked_at > (SELECT worked_at FROM sessions WHERE key = ?1)
                    ORDER BY worked_at DESC LIMIT 1"""
        while heirs := self._db.rows(query, (session.key,)):
            session = Session(*heirs[0])
        return session

    def link(self, session: int, earlier: int) -> None:
        self._db.run("UPDATE sessions SET continues = ? WHERE key = ?", (earlier, session))
