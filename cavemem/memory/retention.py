"""Deleting the records that are past their retention."""

from collections import Counter

from cavemem.base import clock, log
from cavemem.base.errors import StoreError
from cavemem.store import Store
from cavemem.store.model import CAPTURED

_LIMITS = {
    "retention.maxRecords": CAPTURED,
    "retention.maxDecisions": ("decision",),
    "retention.maxDiscoveries": ("discovery",),
}
_BATCH = 500
_PRUNED = "pruned"  # the store's variable that counts the deletions since the file last shrank
# The worker prunes after every session, and rewriting the file is slow, so it waits for this share.
WORTH_SHRINKING = 0.05


def prune(store: Store, dry_run: bool = False, shrink_from: float = 0) -> dict[str, int]:
    """Delete, then shrink the file if more than the share `shrink_from` of its records has gone."""
    expired = sorted(_expired(store))
    kinds = Counter[str]()
    for start in range(0, len(expired), _BATCH):
        ids = expired[start : start + _BATCH]
        kinds.update(record.kind for record in store.records.by_ids(ids))
        if not dry_run:
            _delete(store, ids)
    if not dry_run and _pruned(store) > shrink_from * store.records.count():
        _shrink(store)
    return dict(kinds)


def _expired(store: Store) -> set[int]:
    settings = store.home.settings
    expired: set[int] = set()
    if settings["retention.maxAgeDays"]:
        cutoff = clock.now() - settings["retention.maxAgeDays"] * clock.DAY
        expired.update(store.retention.older_than(CAPTURED, max(cutoff, 0)))
    for key, kinds in _LIMITS.items():
        if settings[key]:
            expired.update(store.retention.beyond(kinds, settings[key]))
    return expired


def _delete(store: Store, ids: list[int]) -> None:
    with store.transaction():
        batch = store.records.by_ids(ids)
        for record in batch:
            store.revisions.delete(record)
        for session in {record.session_key for record in batch if record.session_key}:
            store.sessions.delete_if_empty(session)
        store.variables[_PRUNED] = str(_pruned(store) + len(batch))
        store.retention.note_pruned([record.ts for record in batch if record.kind in CAPTURED])


def _pruned(store: Store) -> int:
    return int(store.variables[_PRUNED] or 0)


def _shrink(store: Store) -> None:
    try:
        store.erasure.compact()
        store.variables[_PRUNED] = ""
        store.erasure.empty_wal()
    except StoreError as error:  # the freed pages are used again, and the next prune tries again
        log.write(store.home, "warn", "prune", f"the file did not shrink: {error}")
