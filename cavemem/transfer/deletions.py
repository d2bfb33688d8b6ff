"""Forgetting here what was forgotten elsewhere."""

from cavemem.forgetting import erasing
from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.store.tombstones import Dated, content_key
from cavemem.work import upkeep


def apply(store: Store, keys: set[int], dated: set[Dated]) -> int:
    """Returns how many records were forgotten."""
    new_keys, new_dated = (
        store.tombstones.unknown_among(keys),
        dated - set(store.tombstones.dated()),
    )
    if not (new_keys or new_dated):  # as in most exchanges, and then the records need not be read
        return 0
    erasing.prepare(store)
    with store.transaction():
        doomed = _named_by(store, new_keys, keys)
        store.tombstones.add_dated(new_dated)
        if new_dated:
            doomed += erasing.with_versions(store, _covered(store, {key for key, _ in new_dated}))
        forgotten = erasing.delete(store, doomed).records if doomed else []
        if new_dated:
            for session in store.sessions.every(None):
                upkeep.drop_withheld_summaries(store, session.key)
            erasing.delete_names(store)
        store.tombstones.add(new_keys)
    if store.erasure.is_pending():
        erasing.finish(store)
    return len(forgotten)


def _named_by(store: Store, new_keys: set[int], keys: set[int]) -> list[int]:
    ids = [id_ for id_, own in store.tombstones.identities() if not new_keys.isdisjoint(own)]
    doomed = []
    for record in store.records.by_ids(ids):
        if _was_only_replaced(record, keys):
            store.erasure.replace(record)
        else:
            doomed.append(record.id)
    return doomed


def _covered(store: Store, new_keys: set[int]) -> list[int]:
    """The records of the sessions and projects that these tombstones name, up to their times."""
    ids = []
    for project in store.projects.names():
        times: dict[int | None, list[int]] = {}
        for id_, session, ts in store.records.times_in(project):
            if session not in times:
                keys = new_keys.intersection(store.intake.keys_naming(project, session))
                times[session] = store.tombstones.times(list(keys))
            if any(ts <= until for until in times[session]):
                ids.append(id_)
    return ids


def _was_only_replaced(record: Record, keys: set[int]) -> bool:
    """Summaries and remarks are often replaced, which is no reason to rewrite the whole file."""
    is_routine = record.kind == "remark" or (record.kind == "summary" and record.details.derived)
    return is_routine and content_key(record.session, record) not in keys
