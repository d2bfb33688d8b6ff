"""Filing a captured event under its project and session."""

from typing import NamedTuple

from cavemem.store import projects, records, sessions
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Cleared, Visit

REDELIVERY_MS = 10_000


class Filed(NamedTuple):
    project: int
    session: int
    record: int | None  # None if the event has no record, or was stored before


def file(db: Database, visit: Visit, draft: Cleared | None) -> Filed:
    """Call inside a transaction. Filing an event twice changes nothing."""
    project = projects.ensure(db, visit.place)
    session = sessions.touch(db, project, visit)
    if draft is None or (draft.event_key is None and _repeats_last(db, session, draft)):
        return Filed(project, session, None)
    return Filed(project, session, records.add(db, project, session, draft))


def _repeats_last(db: Database, session: int, draft: Cleared) -> bool:
    """Without an id, only an immediate repeat is taken for a second delivery."""
    lasts = [record for kind in CAPTURED for record in records.latest(db, session, kind, 1)]
    last = max(lasts, key=lambda record: (record.ts, record.id), default=None)
    return (
        last is not None
        and (last.kind, last.text) == (draft.kind, draft.text)
        and abs(draft.ts - last.ts) < REDELIVERY_MS
    )
