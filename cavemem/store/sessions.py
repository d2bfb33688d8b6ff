"""Sessions. One that is resumed in another project has a row in each."""

from collections.abc import Sequence

from cavemem.store.database import Database
from cavemem.store.model import Session, Visit

_SELECT = f"SELECT {', '.join(Session._fields)} FROM sessions"

# Visits may arrive twice or out of order, from the spool or an import: time alone decides.
_TOUCH = """
INSERT INTO sessions (id, project, ide, cwd, worktree, branch, started_at, seen_at, ended_at)
VALUES (:id, :project, :ide, :cwd, :worktree, :branch, :ts, :ts, :end)
ON CONFLICT (id, project) DO UPDATE SET
    started_at = min(started_at, :ts),
    seen_at = max(seen_at, :ts),
    worktree = iif(:ts >= seen_at, :worktree, worktree),
    branch = iif(:ts >= seen_at AND :branch != '', :branch, branch),
    ended_at = iif(:ts > seen_at OR :end = seen_at, :end, ended_at)
RETURNING key
"""


def touch(db: Database, project: int, visit: Visit) -> int:
    """Note that the session was alive, which reopens one that had ended. Returns its key."""
    values = {
        "id": visit.session, "project": project, "ide": visit.ide, "cwd": visit.cwd,
        "worktree": visit.place.worktree, "branch": visit.place.branch, "ts": visit.ts,
        "end": visit.ts if visit.phase == "end" else None,
    }  # fmt: skip
    key: int = db.execute(_TOUCH, values).fetchall()[0][0]
    if visit.phase == "compact":
        forgot = "UPDATE sessions SET context_since = max(context_since, ?) WHERE key = ?"
        db.execute(forgot, (visit.ts, key))
    return key


def select(db: Database, clause: str, values: Sequence[object] = ()) -> list[Session]:
    return [Session(*row) for row in db.execute(f"{_SELECT} {clause}", values)]


def named(db: Database, session: str) -> list[Session]:
    """Its rows, the latest first."""
    return select(db, "WHERE id = ? ORDER BY seen_at DESC", (session,))


def recent(db: Database, project: int | None, limit: int, offset: int = 0) -> list[Session]:
    clause = "WHERE ?1 IS NULL OR project = ?1 ORDER BY seen_at DESC, key DESC LIMIT ?2 OFFSET ?3"
    return select(db, clause, (project, limit, offset))


def with_work(
    db: Database, project: int, but: str, limit: int, worktree: str | None = None, offset: int = 0
) -> list[Session]:
    """Sessions that hold records, by their latest."""
    clause = """WHERE project = ?1 AND worked_at IS NOT NULL AND id != ?2
                AND (?3 IS NULL OR worktree = ?3) ORDER BY worked_at DESC, key DESC LIMIT ?4 OFFSET ?5"""
    return select(db, clause, (project, but, worktree, limit, offset))


def resumed(db: Database, project: int, session: str, before: int) -> list[Session]:
    """This session, if it has a past. A prompt of just now is none: an IDE may send its first
    prompt ahead of its start event."""
    clause = """WHERE id = ?1 AND project = ?2 AND EXISTS (
                SELECT 1 FROM records WHERE session = sessions.key AND ts < ?3
                AND (kind != 'prompt' OR ts < ?3 - 3000 OR context_since))"""
    return select(db, clause, (session, project, before))


def last_seen(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT ide, max(seen_at) FROM sessions GROUP BY ide"))


def count(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM sessions").fetchone()[0])


def by_key(db: Database, key: int | None) -> Session | None:
    return next(iter(select(db, "WHERE key = ?", (key,))), None)


def active(db: Database, project: int, worktree: str, since: int) -> list[Session]:
    clause = """WHERE project = ? AND worktree = ? AND seen_at > ? AND ended_at IS NULL
                ORDER BY seen_at DESC"""
    return select(db, clause, (project, worktree, since))


def delete_if_empty(db: Database, key: int) -> None:
    empty = "DELETE FROM sessions WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM records WHERE session = ?1)"
    if db.execute(empty, (key,)).rowcount:
        db.execute("DELETE FROM injections WHERE session = ?", (key,))


def active_at(db: Database, project: int, kind: str, ts: int, slack: int) -> list[str]:
    """The ids of a few sessions that made such a record around that time."""
    query = """SELECT id FROM sessions WHERE key IN (SELECT session FROM records
               WHERE project = ? AND kind = ? AND ts BETWEEN ? AND ? LIMIT 50)"""
    return [row[0] for row in db.execute(query, (project, kind, ts - slack, ts + slack))]
