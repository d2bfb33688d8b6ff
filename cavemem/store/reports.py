"""Reading the store page by page, and in aggregate."""

import json
from typing import NamedTuple

from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Record


class Injection(NamedTuple):
    session: str
    ide: str
    ts: int
    kind: str
    tokens: int
    records: list[int]


def page(
    db: Database, project: int, kinds: tuple[str, ...], status: str | None, limit: int, offset: int
) -> list[Record]:
    """Of the project and global, the newest first."""
    clause = """WHERE r.id IN (SELECT id FROM records WHERE project IN (0, ?1)
                    AND kind IN (SELECT value FROM json_each(?2)) AND (?3 IS NULL OR status = ?3)
                    ORDER BY ts DESC, id DESC LIMIT ?4 OFFSET ?5) ORDER BY r.ts DESC, r.id DESC"""
    return records.select(db, clause, (project, records.pack(kinds), status, limit, offset))


def counts(db: Database, project: int) -> dict[str, int]:
    query = "SELECT kind, count(*) FROM records WHERE project IN (0, ?) GROUP BY kind"
    return dict(db.execute(query, (project,)))


def size_of(db: Database, session: int) -> int:
    return int(
        db.execute("SELECT count(*) FROM records WHERE session = ?", (session,)).fetchone()[0]
    )


def activity(db: Database, project: int, days: int) -> list[tuple[str, str, int]]:
    """Captured records by UTC day and IDE, in the days up to the project's latest work."""
    query = """SELECT date(r.ts / 1000, 'unixepoch'), s.ide, count(*)
               FROM sessions s JOIN records r ON r.session = s.key,
                    (SELECT (max(worked_at) / 86400000 - ?2 + 1) * 86400000 AS since
                     FROM sessions WHERE project = ?1)
               WHERE s.project = ?1 AND s.worked_at >= since AND r.ts >= since
                 AND r.kind IN (SELECT value FROM json_each(?3)) GROUP BY 1, 2"""
    return db.execute(query, (project, days, records.pack(CAPTURED))).fetchall()


_INJECTIONS = (
    "FROM injections i JOIN sessions s ON s.key = i.session WHERE s.project = ? AND i.tokens"
)


def injections(db: Database, project: int, limit: int, offset: int) -> list[Injection]:
    query = f"""SELECT s.id, s.ide, i.ts, i.kind, i.tokens, i.records {_INJECTIONS}
                ORDER BY i.id DESC LIMIT ? OFFSET ?"""
    return [
        Injection._make((*row[:-1], json.loads(row[-1])))
        for row in db.execute(query, (project, limit, offset))
    ]


def injected_tokens(db: Database, project: int) -> int:
    return int(db.execute(f"SELECT total(i.tokens) {_INJECTIONS}", (project,)).fetchone()[0])
