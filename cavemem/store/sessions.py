"""Sessions. One that works in several projects has a row in each."""

from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.model import HIDDEN, Session, Visit

_SELECT = f"SELECT {', '.join(Session._fields)} FROM sessions"
SHOWN = f"""(worked_at IS NOT NULL
             OR NOT EXISTS (SELECT 1 FROM records WHERE session = key AND kind = '{HIDDEN}'))"""

# Visits may arrive twice or out of order, from the spool or an import, so time alone decides.
_TOUCH = """
INSERT INTO sessions (id, project, ide, cwd, worktree, branch, started_at, seen_at, ended_at, transcript,
                      machine, checkout)
VALUES (:id, :project, :ide, :cwd, :worktree, :branch, :ts, :ts, :end, :transcript, :machine, :checkout)
ON CONFLICT (id, project) DO UPDATE SET
    started_at = min(started_at, :ts),
    seen_at = max(seen_at, :ts),
    worktree = iif(:ts >= seen_at, :worktree, worktree),
    checkout = ifnull(checkout, :checkout),
    branch = iif((:ts >= seen_at OR branch = '') AND :branch != '', :branch, branch),
    transcript = iif(:transcript != '', :transcript, transcript),
    machine = iif(:ts > seen_at, :machine, machine),
    ended_at = iif(:ts > seen_at OR :end = seen_at, :end, ended_at)
RETURNING key
"""


class Sessions(Queries):
    def touch(self, project: int, visit: Visit, checkout: int | None = None) -> int:
        """Note that the session was alive, which reopens one that had ended. Returns its key."""
        values = {
            "id": visit.session,
            "project": project,
            "ide": visit.ide,
            "cwd": visit.cwd,
            "worktree": visit.place.worktree,
            "branch": visit.place.branch,
            "transcript": visit.transcript,
            "machine": visit.machine,
            "checkout": checkout,
            "ts": visit.ts,
            "end": visit.ts if visit.phase == "end" else None,
        }
        key: int = self._db.column(_TOUCH, values)[0]
        if visit.phase == "compact":
            reset = "UPDATE sessions SET context_since = max(context_since, ?) WHERE key = ?"
            self._db.run(reset, (visit.ts, key))
        if visit.phase == "end":  # in the other roots of its workspace too
            end = "UPDATE sessions SET ended_at = ?1 WHERE id = ?2 AND seen_at <= ?1 AND ended_at IS NULL"
            self._db.run(end, (visit.ts, visit.session))
        if visit.missed_briefing:
            self._db.run("UPDATE sessions SET missed_briefing = 1 WHERE key = ?", (key,))
        return key

    def delete_if_empty(self, key: int) -> None:
        delete = """DELETE FROM sessions WHERE key = ?1
                    AND NOT EXISTS (SELECT 1 FROM records WHERE session = ?1) RETURNING continues"""
        for earlier in self._db.column(delete, (key,)):
            # Its heirs quote the sessions before it, and `forget` finds them by this chain.
            relink = "UPDATE sessions SET continues = nullif(?1, key) WHERE continues = ?2 AND ?1"
            self._db.run(relink, (earlier, key))
            self._db.run("DELETE FROM injections WHERE session = ?", (key,))
            self._db.run("DELETE FROM states WHERE session = ?", (key,))
            from cavemem.store.tasks import Tasks  # a capture hook has no use for it

            Tasks(self._db).remove(key)

    def checkouts_at(self, worktree: str) -> list[tuple[int, int | None]]:
        """Each project and checkout under which this machine's sessions there are filed."""
        query = """SELECT project, checkout FROM sessions WHERE worktree = ? AND machine = ''
                   GROUP BY project, checkout ORDER BY max(seen_at) DESC"""
        return self._db.rows(query, (worktree,))

    def checkout_of(self, key: int) -> int | None:
        checkout: int | None = self._db.value("SELECT checkout FROM sessions WHERE key = ?", (key,))
        return checkout

    def by_key(self, key: int | None) -> Session | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def named(self, name: str) -> list[Session]:
        """The rows of a session, the latest first."""
        return self._select("WHERE id = ? ORDER BY seen_at DESC", name)

    def lineage(self, key: int) -> list[str]:
        """The ids of this session and of all those whose task it continues."""
        query = """WITH RECURSIVE line (key) AS (
                       SELECT ? UNION SELECT continues FROM sessions JOIN line USING (key))
                   SELECT id FROM sessions JOIN line USING (key)"""
        return self._db.column(query, (key,))

    def with_heirs(self, keys: list[int]) -> list[Session]:
        """These sessions, their rows in other projects, and all those that continue any of them."""
        clause = """WHERE key IN (
            WITH RECURSIVE heirs (key) AS (
                SELECT key FROM sessions WHERE id IN (
                    SELECT id FROM sessions WHERE key IN (SELECT value FROM json_each(?)))
                UNION SELECT s.key FROM sessions s JOIN heirs ON s.continues = heirs.key)
            SELECT key FROM heirs)"""
        return self._select(clause, pack(keys))

    def every(self, project: int | None) -> list[Session]:
        """The sessions of a project, or of all, in the order in which they were stored."""
        return self._select("WHERE ?1 IS NULL OR project = ?1 ORDER BY key", project)

    def with_work(
        self,
        project: int,
        limit: int,
        *,
        apart_from: str = "",
        worktree: str | None = None,
    ) -> list[Session]:
        """The sessions that hold records, by the time of their latest."""
        clause = """WHERE project = ?1 AND worked_at IS NOT NULL AND id != ?2
                    AND (?3 IS NULL OR worktree = ?3)
                    ORDER BY worked_at DESC, key DESC LIMIT ?4"""
        return self._select(clause, project, apart_from, worktree, limit)

    def share_since(self, project: int, ts: int) -> float:
        """Which part of the project's sessions, roughly, was worked since then."""
        query = """SELECT total(min(1, (worked_at - ?2 + 1.0) / (worked_at - started_at + 1)))
                          / (SELECT count(*) FROM sessions WHERE project = ?1 AND worked_at >= 0)
                   FROM sessions WHERE project = ?1 AND worked_at >= ?2"""
        return float(self._db.value(query, (project, ts)) or 0)

    def without_work(self, project: int, limit: int) -> list[Session]:
        """The latest sessions that have a transcript, but no record."""
        clause = """WHERE project = ? AND worked_at IS NULL AND transcript != ''
                    ORDER BY key DESC LIMIT ?"""
        return self._select(clause, project, limit)

    def without_records(self) -> list[Session]:
        return self._select("WHERE NOT EXISTS (SELECT 1 FROM records WHERE session = key)")

    def worked_since(self, project: int, apart_from: int, ts: int) -> bool:
        """Whether another session of the project has made a record since that time."""
        query = "SELECT 1 FROM sessions WHERE project = ? AND worked_at > ? AND key != ?"
        return self._db.exists(query, (project, ts, apart_from))

    def ides(self) -> list[str]:
        return self._db.column("SELECT DISTINCT ide FROM sessions ORDER BY ide")

    def starting_with(self, start: str, limit: int = 5) -> list[str]:
        """A few of the ids that start with this text."""
        query = """SELECT DISTINCT id FROM sessions WHERE id BETWEEN ?1 AND ?1 || char(0x10FFFF)
                   ORDER BY id LIMIT ?2"""
        return self._db.column(query, (start, limit))

    def only_elsewhere(self, project: int) -> Session | None:
        """The project's latest session, if none of them worked on this machine."""
        clause = """WHERE project = ?1 AND worked_at IS NOT NULL AND NOT EXISTS (
                        SELECT 1 FROM sessions WHERE project = ?1 AND machine = '')
                    ORDER BY worked_at DESC LIMIT 1"""
        return next(iter(self._select(clause, project)), None)

    def with_open_transcript(self, quiet_since: int, limit: int) -> list[Session]:
        """Of each project's latest sessions, those that have a transcript and have gone quiet."""
        clause = """WHERE key IN (SELECT latest.key FROM projects p, sessions latest WHERE latest.key IN (
                        SELECT key FROM sessions WHERE project = p.id ORDER BY worked_at DESC LIMIT ?))
                    AND transcript != '' AND seen_at <= ?"""
        return self._select(clause, limit, quiet_since)

    def folders(self) -> list[str]:
        """Every folder in which a session has been."""
        return self._db.column("SELECT cwd FROM sessions UNION SELECT worktree FROM sessions")

    def active(self, project: int, worktree: str, since: int) -> list[Session]:
        """The sessions in a worktree that have not ended and were heard from since that time."""
        clause = """WHERE project = ? AND worktree = ? AND seen_at > ? AND ended_at IS NULL
                    AND machine = '' ORDER BY seen_at DESC"""
        return self._select(clause, project, worktree, since)

    def likeliest_parent(self, ide: str, worktree: str, since: int) -> Session | None:
        """Of the IDE's open sessions there, the latest that is in a turn, or else the latest."""
        clause = """WHERE ide = ? AND worktree = ? AND seen_at > ? AND ended_at IS NULL AND machine = ''
                    ORDER BY 'prompt' IS (
                        SELECT kind FROM records WHERE session = key
                        AND kind IN ('prompt', 'answer', 'stop') ORDER BY ts DESC, id DESC LIMIT 1
                    ) DESC, seen_at DESC LIMIT 1"""
        return next(iter(self._select(clause, ide, worktree, since)), None)

    def side_roots(self, name: str) -> list[str]:
        """The worktrees in which a session has worked, though its prompts are filed elsewhere."""
        query = """SELECT worktree FROM sessions WHERE id = ? AND worked_at IS NOT NULL
                   AND NOT EXISTS (SELECT 1 FROM records WHERE session = key AND kind = 'prompt')"""
        return self._db.column(query, (name,))

    def in_worktree(self, folder: str) -> list[Session]:
        return self._select("WHERE worktree = ? AND machine = '' ORDER BY seen_at DESC", folder)

    def last_seen(self) -> dict[str, int]:
        """The time of each IDE's last event."""
        return dict(self._db.rows("SELECT ide, max(seen_at) FROM sessions GROUP BY ide"))

    def count(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM sessions WHERE {SHOWN}"))

    def _select(self, clause: str, *values: object) -> list[Session]:
        return [Session(*row) for row in self._db.rows(f"{_SELECT} {clause}", values)]
