"""How far each session's records have been taken into its tasks, and which session it continues."""

from collections.abc import Iterator
from typing import NamedTuple

from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.injections import HANDOFF
from cavemem.store.model import EVENTS, TASK_CHANGE, Record, Session, chronologically
from cavemem.store.profiles import Profiles
from cavemem.store.tasks import Tasks

_TAKEN_IN = (*EVENTS, TASK_CHANGE)
_BATCH = 500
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


class Progress(NamedTuple):
    version: int
    last_id: int  # of the records that have been taken in
    last_ts: int


class States(Queries):
    def get(self, session: int) -> Progress | None:
        query = "SELECT version, last_id, last_ts FROM states WHERE session = ?"
        return next(map(Progress._make, self._db.rows(query, (session,))), None)

    def lags(self, session: int) -> bool:
        return self._db.exists("SELECT 1 FROM sessions WHERE key = ? AND lagging", (session,))

    def put(self, session: int, progress: Progress) -> None:
        self._db.run("REPLACE INTO states VALUES (?, ?, ?, ?)", (session, *progress))
        self._db.run("UPDATE sessions SET lagging = 0 WHERE key = ?", (session,))

    def drop(self, session: int | None) -> None:
        """Have the session worked out anew, with those that took its tasks over."""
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
            Tasks(self._db).blank(key)
            self._db.run("DELETE FROM states WHERE session = ?", (key,))
            self._db.run("UPDATE sessions SET lagging = 1 WHERE key = ? AND NOT lagging", (key,))

    def records_after(self, session: int, last_id: int) -> Iterator[Record]:
        """The session's records with a higher id, in the order of their times."""
        query = f"""SELECT id FROM records WHERE session = ?1 AND +id > ?2 AND kind IN {_TAKEN_IN}
                    UNION ALL SELECT value FROM json_each(?3) WHERE value > ?2"""
        said = pack(self._db.column(_SAID_IN_THE_FIRST_ROOT, (session,)))
        in_order = f"SELECT id FROM records WHERE id IN ({query}) ORDER BY ts, id"
        ids = self._db.column(in_order, (session, last_id, said))
        for start in range(0, len(ids), _BATCH):  # the caller writes meanwhile
            batch = records.Records(self._db).by_ids(ids[start : start + _BATCH])
            yield from sorted(batch, key=chronologically)

    def lagging(self, project: int | None, limit: int) -> list[Session]:
        """The latest sessions whose tasks lack some of their records, oldest first."""
        query = f"""SELECT {_SESSION} FROM sessions s INDEXED BY sessions_lagging
                    WHERE lagging AND worked_at IS NOT NULL AND (?1 IS NULL OR project = ?1)
                    ORDER BY worked_at DESC LIMIT ?2"""
        found = [Session(*row) for row in self._db.rows(query, (project, limit))]
        return sorted(found, key=lambda session: session.started_at)

    def predecessor(self, session: int) -> int | None:
        """The key of the session that this one continues."""
        key: int | None = self._db.value("SELECT continues FROM sessions WHERE key = ?", (session,))
        return key

    def link(self, session: int, earlier: int | None, is_guessed: bool = False) -> None:
        update = "UPDATE sessions SET continues = ?, is_link_guessed = ? WHERE key = ?"
        self._db.run(update, (earlier, is_guessed, session))

    def with_guessed_links(self, project: int, since: int, until: int) -> list[int]:
        """The sessions that began then with a word like "continue", and were handed no task for it."""
        query = """SELECT key FROM sessions WHERE project = ?1 AND worked_at >= ?2
                   AND started_at BETWEEN ?2 AND ?3 AND is_link_guessed
                   AND NOT EXISTS (SELECT 1 FROM injections WHERE session = key AND kind = ?4)"""
        return self._db.column(query, (project, since, until, HANDOFF))
