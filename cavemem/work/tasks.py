"""Bringing the stored tasks up to date before they are read."""

import time
from contextlib import nullcontext, suppress

from cavemem.base.errors import StoreError
from cavemem.store import Store
from cavemem.store.model import Session

_BATCH = 20
_NEEDED_FIRST = 8
_IDLE_PER_BUSY = 4


def update(store: Store, sessions: list[Session]) -> None:
    """A store that is locked or full is read as it is."""
    lagging = [session for session in sessions if store.states.lags(session.key)]
    if not lagging:
        return
    from cavemem.work import upkeep  # most hooks find nothing to do

    for start in range(0, len(lagging), _BATCH):
        is_inside = store.in_transaction
        transaction = nullcontext() if is_inside else store.unflushed_transaction()
        with nullcontext() if is_inside else suppress(StoreError), transaction:
            for session in lagging[start : start + _BATCH]:
                upkeep.update(store, session)


def update_all(store: Store, project: int | None = None, limit: int = -1) -> None:
    """For the latest `limit` sessions that lag behind their records, oldest first."""
    update(store, store.states.lagging(project, limit))


def update_slowly(store: Store) -> None:
    """In the background, leaving the write lock free most of the time."""
    latest = store.states.lagging(None, _NEEDED_FIRST)  # by the next briefing
    for session in [*latest, *store.states.lagging(None, -1)]:
        began = time.monotonic()
        update(store, [session])
        store.catch_up()  # hooks spool while a long session holds the lock
        time.sleep(_IDLE_PER_BUSY * (time.monotonic() - began))
