"""Tasks, and the stretches of sessions that belong to them.

Both are derived from the records. Their rows outlive a rebuild, so that a task keeps its id.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.model import HIDDEN, Session

Status = Literal["unfinished", "waiting", "finished", "closed"]
OPEN = ("unfinished", "waiting")
_MAX_ID_DIGITS = 18


class Task(NamedTuple):
    id: int
    key: int  # the same on every machine
    opening: int  # the record that began it
    title: str
    status: Status
    has_work: bool  # it is more than a question
    started_at: int
    worked_at: int
    touched_at: int  # the same, or when it was reopened
    session: Session  # the latest that worked on it

    @property
    def name(self) -> str:
        return f"t{self.id}"

    @property
    def is_open(self) -> bool:
        return self.status in OPEN


class Stretch(NamedTuple):
    """A run of one session's records that all belong to one task."""

    session: int
    task: int
    key: int  # from the session's id and the key of the event that opened the stretch
    since: int
    until: int
    facts: str = ""  # empty while the session waits to be worked out again
    terms: str = ""


_OWN = Task._fields[:-1]
_SELECT = f"""SELECT {", ".join([*(f"t.{one}" for one in _OWN), *(f"s.{one}" for one in Session._fields)])}
              FROM tasks t CROSS JOIN sessions s ON s.key = t.session"""
_STRETCHES = f"SELECT {', '.join(Stretch._fields)} FROM stretches"


class Tasks(Queries):
    def get(self, id_: int) -> Task | None:
        return next(iter(self._select("WHERE t.id = ?", id_)), None)

    def named(self, name: str) -> Task | None:
        """By an id such as `t12`."""
        number = name[1:]
        is_id = name[:1] in ("t", "T") and number.isascii() and number.isdigit()
        return self.get(int(number)) if is_id and len(number) <= _MAX_ID_DIGITS else None

    def latest(
        self, project: int | None, limit: int, only_open: bool = False, before: int | None = None
    ) -> list[Task]:
        """`before` leaves out those that began later."""
        where = "t.project = ?1" if project is not None else "?1 IS NULL"
        where += f" AND t.status IN {OPEN}" if only_open else ""
        clause = f"""WHERE {where} AND (?2 IS NULL OR t.started_at <= ?2)
                     ORDER BY t.touched_at DESC, t.id DESC LIMIT ?3"""
        return self._select(clause, project, before, limit)

    def first_records(self, project: int, since: int, until: int) -> list[int]:
        """Of the tasks that began in that time. One that only says "continue" is no task's `opening`."""
        query = """SELECT r.id FROM tasks t CROSS JOIN stretches s ON s.task = t.id AND s.since = t.started_at
                   CROSS JOIN records r ON r.session = s.session AND r.ts = s.since
                   WHERE t.project = ?1 AND t.touched_at >= ?2 AND t.started_at BETWEEN ?2 AND ?3
                   AND r.kind IN ('prompt', 'tool_call')"""
        return self._db.column(query, (project, since, until))

    def at(self, session: int | None, ts: int) -> Task | None:
        """The task that the session was working on at that time, or else its first."""
        query = """SELECT ifnull(
            (SELECT task FROM stretches WHERE session = ?1 AND since <= ?2 ORDER BY since DESC, id DESC),
            (SELECT task FROM stretches WHERE session = ?1 ORDER BY since, id))"""
        return self.get(self._db.value(query, (session, ts)) or 0)

    def stretches(self, task: int) -> list[Stretch]:
        """In the order in which they began."""
        rows = self._db.rows(f"{_STRETCHES} WHERE task = ? ORDER BY since, id", (task,))
        return list(map(Stretch._make, rows))

    def in_session(self, session: int, limit: int = -1, before: int | None = None) -> list[Stretch]:
        """Its last stretches, oldest first."""
        query = f"""{_STRETCHES} WHERE session = ?1 AND (?3 IS NULL OR since < ?3)
                    ORDER BY since DESC, id DESC LIMIT ?2"""
        return list(map(Stretch._make, self._db.rows(query, (session, limit, before))))[::-1]

    def replace_last(self, session: int, count: int, stretches: Iterable[Stretch]) -> None:
        """Put these in the place of the session's last `count` stretches."""
        delete = """DELETE FROM stretches WHERE id IN (
                        SELECT id FROM stretches WHERE session = ? ORDER BY since DESC, id DESC LIMIT ?)"""
        self._db.run(delete, (session, count))
        self._db.run_many("INSERT INTO stretches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", stretches)

    def create(self, key: int) -> int:
        return self._db.run("INSERT INTO tasks (key) VALUES (?)", (key,)).lastrowid or 0

    def put(self, task: Task) -> None:
        values = task._asdict() | {"session": task.session.key, "project": task.session.project}
        assignments = ", ".join(f"{name} = :{name}" for name in values if name not in ("id", "key"))
        self._db.run(f"UPDATE tasks SET {assignments} WHERE id = :id", values)

    def records_of(self, task: int) -> list[int]:
        """Oldest first."""
        query = """SELECT r.id FROM stretches s CROSS JOIN records r ON r.session = s.session
                   WHERE s.task = ? AND r.ts BETWEEN s.since AND s.until AND r.kind != ?
                   ORDER BY r.ts, r.id"""
        return self._db.column(query, (task, HIDDEN))

    def first_record(self, stretch: Stretch) -> int:
        query = "SELECT id FROM records WHERE session = ? AND ts >= ? AND kind != ? ORDER BY ts, id"
        return self._db.value(query, (stretch.session, stretch.since, HIDDEN)) or 0

    def delete(self, id_: int) -> None:
        self._db.run("DELETE FROM tasks WHERE id = ?", (id_,))

    def blank(self, session: int) -> None:
        """Remove all that was made of the session's text."""
        titles = (
            "UPDATE tasks SET title = '' WHERE id IN (SELECT task FROM stretches WHERE session = ?)"
        )
        self._db.run(titles, (session,))
        self._db.run("UPDATE stretches SET facts = '', terms = '' WHERE session = ?", (session,))

    def remove(self, session: int) -> None:
        """For a session that is gone, or has no work left. Other sessions keep the tasks they share."""
        ids = pack(
            self._db.column("DELETE FROM stretches WHERE session = ? RETURNING task", (session,))
        )
        listed = "IN (SELECT value FROM json_each(?))"
        others = f"""UPDATE sessions SET lagging = 1
                     WHERE key IN (SELECT session FROM stretches WHERE task {listed})"""
        self._db.run(others, (ids,))
        orphans = f"DELETE FROM tasks WHERE id {listed} AND id NOT IN (SELECT task FROM stretches)"
        self._db.run(orphans, (ids,))

    def _select(self, clause: str, *values: object) -> list[Task]:
        rows = self._db.rows(f"{_SELECT} {clause}", values)
        return [Task._make([*row[: len(_OWN)], Session(*row[len(_OWN) :])]) for row in rows]
