"""What other sessions of a project have done at the same time as one."""

from typing import NamedTuple

from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.model import Record

# When the session was last briefed or caught up, if anything has happened since.
_NEWS = """
SELECT heard FROM (
    SELECT id, project, ifnull((SELECT max(ts) FROM injections WHERE session = ?1
                                AND kind IN ('briefing', 'catch-up')), started_at) AS heard
    FROM sessions WHERE key = ?1) own
WHERE EXISTS (SELECT 1 FROM sessions WHERE project = own.project AND worked_at > heard AND id != own.id)
   OR EXISTS (SELECT 1 FROM records WHERE project IN (0, own.project) AND kind = 'rule'
              AND max(ts, ifnull(revised_at, 0)) > heard AND status = 'confirmed' AND session IS NOT ?1)
"""
_EDITS = """
WHERE r.session IN (SELECT key FROM sessions WHERE project = ?1 AND worked_at > ?2 AND worktree = ?3
                    AND id != ?4 AND ended_at IS NULL AND machine = '')
AND r.kind = 'tool_call' AND r.ts > ?2
AND json_extract(r.fields, '$.action') IN ('edit', 'write')
AND json_extract(r.fields, '$.outcome') NOT IN ('failed', 'declined')
AND EXISTS (SELECT 1 FROM json_each(r.fields, '$.files') WHERE value = ?5)
ORDER BY r.ts DESC, r.id DESC
"""


class Neighbour(NamedTuple):
    id: int
    session: str
    event_key: int | None
    is_copied: bool


class Neighbours(Queries):
    def news_since(self, session: int) -> int | None:
        """The time at which it last heard, or None if nothing has happened since."""
        heard: int | None = self._db.value(_NEWS, (session,))
        return heard

    def first_after(self, session: int, kind: str, ts: int) -> int:
        """The id of the session's first record of this kind since then, or 0."""
        query = "SELECT min(id) FROM records WHERE session = ? AND kind = ? AND ts > ?"
        return int(self._db.value(query, (session, kind, ts)) or 0)

    def edits(
        self, project: int, since: int, worktree: str, apart_from: str, path: str
    ) -> list[Record]:
        """Of this file, by sessions in this worktree that have not ended, the latest first."""
        return records.select(self._db, _EDITS, (project, since, worktree, apart_from, path))

    def of_other_sessions(
        self, project: int, kind: str, start: int, end: int, session: str
    ) -> list[Neighbour]:
        """A few of the records of this kind that other sessions made in that time."""
        query = """SELECT r.id, s.id, r.event_key, json_extract(r.fields, '$.copied') IS NOT NULL
                   FROM records r CROSS JOIN sessions s ON s.key = r.session
                   WHERE r.project = ? AND r.kind = ? AND r.ts BETWEEN ? AND ? AND s.id != ? LIMIT 50"""
        rows = self._db.rows(query, (project, kind, start, end, session))
        return list(map(Neighbour._make, rows))
