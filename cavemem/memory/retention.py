"""Deleting the records that are past their retention, and joining projects."""

from collections import Counter
from contextlib import closing

from cavemem.base import clock, log
from cavemem.base.errors import CavememError, StoreError
from cavemem.memory import replies
from cavemem.memory.workspace import Workspace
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


def merge(workspace: Workspace, source: str) -> replies.Merged:
    with closing(Workspace(workspace.home, workspace.cwd, source)) as other:
        old = other.project_id()
        if not old or other.home.database != workspace.home.database:
            raise CavememError(f"This store holds nothing of {source}. See `cavemem project list`.")
    store = workspace.store
    with store.transaction():
        new = workspace.project_id() or store.projects.ensure(workspace.place)
        if old == new:
            raise CavememError(
                "Those are one project already. `cavemem project list` lists the others."
            )
        return {"moved": store.retention.merge_projects(old, new)}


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
