"""Slow work that waits for the worker."""

from typing import Literal, NamedTuple

from cavemem.store.database import Database

JobKind = Literal["summarize", "distill", "extract", "prune", "sync"]


class Job(NamedTuple):
    kind: JobKind
    subject: int  # a session's key, or for `extract` a record's id
    attempts: int


def add(db: Database, kind: JobKind, subject: int = 0) -> None:
    db.execute("REPLACE INTO jobs (kind, subject) VALUES (?, ?)", (kind, subject))


def due(db: Database, now: int) -> Job | None:
    query = "SELECT kind, subject, attempts FROM jobs WHERE not_before <= ? ORDER BY not_before"
    row = db.execute(query + " LIMIT 1", (now,)).fetchone()
    return Job(*row) if row else None


def postpone(db: Database, job: Job, until: int) -> None:
    update = (
        "UPDATE jobs SET attempts = attempts + 1, not_before = ? WHERE kind = ? AND subject = ?"
    )
    db.execute(update, (until, job.kind, job.subject))


def rest_model(db: Database, until: int) -> None:
    db.execute("UPDATE jobs SET not_before = ? WHERE kind NOT IN ('prune', 'sync')", (until,))


def finish(db: Database, job: Job) -> None:
    """It must have been postponed. One that was added again meanwhile stays."""
    db.execute(
        "DELETE FROM jobs WHERE kind = ? AND subject = ? AND attempts", (job.kind, job.subject)
    )


def count(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM jobs").fetchone()[0])
