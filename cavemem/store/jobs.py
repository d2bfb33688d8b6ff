"""Slow work that waits for the worker."""

from typing import Literal, NamedTuple

from cavemem.base.extras import why_no_vectors
from cavemem.base.home import Home
from cavemem.store.database import Database

JobKind = Literal["summarize", "learn", "extract", "prune", "sync"]


class Job(NamedTuple):
    kind: JobKind
    subject: int  # a session's key, or for `extract` a record's id
    attempts: int


class Jobs:
    def __init__(self, db: Database, home: Home) -> None:
        self._db = db
        self._home = home

    def add(self, kind: JobKind, subject: int = 0) -> None:
        self._db.run("REPLACE INTO jobs (kind, subject) VALUES (?, ?)", (kind, subject))

    def add_later(self, kind: JobKind, not_before: int) -> None:
        """A job that waits after a failure goes on waiting."""
        insert = "INSERT OR IGNORE INTO jobs (kind, subject, not_before) VALUES (?, 0, ?)"
        self._db.run(insert, (kind, not_before))

    def due(self, now: int) -> Job | None:
        query = """SELECT kind, subject, attempts FROM jobs WHERE not_before <= ?
                   ORDER BY not_before LIMIT 1"""
        for row in self._db.rows(query, (now,)):
            return Job(*row)
        return None

    def has_work(self, now: int) -> bool:
        """Whether a job is due, or a record waits for a vector that can be made."""
        if self.due(now):
            return True
        unembedded = self._db.exists("SELECT 1 FROM unembedded WHERE NOT refused")
        return unembedded and not why_no_vectors(self._home.settings)

    def postpone(self, job: Job, until: int) -> None:
        update = """UPDATE jobs SET attempts = attempts + 1, not_before = ?
                    WHERE kind = ? AND subject = ?"""
        self._db.run(update, (until, job.kind, job.subject))

    def postpone_model_jobs(self, until: int) -> None:
        self._db.run(
            "UPDATE jobs SET not_before = ? WHERE kind IN ('summarize', 'extract')", (until,)
        )

    def finish(self, job: Job) -> None:
        """Remove a job that has been postponed. One that was added again meanwhile stays."""
        delete = "DELETE FROM jobs WHERE kind = ? AND subject = ? AND attempts"
        self._db.run(delete, (job.kind, job.subject))

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM jobs"))
