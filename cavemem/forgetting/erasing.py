"""Forgetting records of one store, with all that was made of them."""

from collections.abc import Iterable
from typing import NamedTuple

from cavemem.base import files
from cavemem.base.errors import StoreError
from cavemem.forgetting import summaries
from cavemem.forgetting.places import Places, delete_if
from cavemem.forgetting.traces import Traces
from cavemem.ingest import live_transcripts
from cavemem.learning import card, lessons
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Record
from cavemem.store.tombstones import keys_naming
from cavemem.work import tasks

_EVERY = -1
_FORGOTTEN_MESSAGE = "[forgotten]"


class Erased(NamedTuple):
    records: list[Record]
    summaries: list[Record]  # that went with them
    deprecated: list[Record]  # the notes that they had replaced
    backups: list[str]  # that were deleted


def prepare(store: Store) -> None:
    """Store all that is on its way, and work out which sessions continue which."""
    store.drain()
    live_transcripts.catch_up_everywhere(store)
    tasks.update_all(store)


def with_versions(store: Store, ids: list[int]) -> list[int]:
    """The records, and every edit of those that are notes."""
    first_versions = [record.uuid for record in store.records.by_ids(ids)]
    return list(dict.fromkeys([*ids, *store.records.later_versions(first_versions)]))


def delete(
    store: Store, ids: Iterable[int], phrase: str = "", is_withdrawal: bool = False
) -> Erased:
    """Inside a transaction, which `finish` must follow. `phrase` is what the user asked to forget."""
    records = store.records.by_ids(ids)
    doomed = list({one.id: one for one in records + _made_from(store, records)}.values())
    replaced = [(old, new) for new in doomed for old in store.records.superseded_by(new.id)]
    if is_withdrawal:  # a shared note takes its status from the server, or the members would differ
        replaced = [(old, new) for old, new in replaced if not store.sharing.link_of(old.uuid)]
    for record in doomed:
        store.erasure.forget(record)
    deprecated = [old for old, new in replaced if keep_replaced(store, old.id, new.origin)]
    card.drop(store, doomed)
    doomed += lessons.after_forgetting(store, doomed)
    dropped = summaries.clean(store, [record for record in doomed if _is_a_source(record)])
    for key in {record.session_key for record in doomed if record.session_key}:
        store.sessions.delete_if_empty(key)
    backups = _clean_places(store, Traces(store, doomed + dropped, phrase))
    return Erased(records, dropped, deprecated, backups)


def delete_names(store: Store) -> None:
    """Inside a transaction: delete the forgotten sessions and projects that hold no record."""
    before = store.sessions.count(), len(store.projects.names())
    for session in store.sessions.without_records():
        keys = store.intake.keys_naming(session.project, session.key)
        if store.tombstones.cover(keys, session.started_at):
            store.sessions.delete_if_empty(session.key)
    for project in store.projects.every():
        is_empty = not (project.records or store.sessions.every(project.id))
        if is_empty and store.tombstones.times(keys_naming(project)):
            store.projects.delete(project.id)
    if (store.sessions.count(), len(store.projects.names())) != before:
        store.erasure.note_deleted_names()


def finish(store: Store) -> list[str]:
    """Get deleted text out of the store's files. Returns a warning if that has to wait."""
    store.request_sync()
    try:
        store.erasure.wipe()
    except StoreError as error:
        return [
            f"The text is deleted, but may still be in the database's files. {error} "
            "The next cavemem command tries again."
        ]
    return []


def forget(store: Store, ids: list[int]) -> None:
    """For records that were withdrawn from the team's server."""
    prepare(store)
    with store.transaction():
        delete(store, ids, is_withdrawal=True)
    finish(store)


def keep_replaced(store: Store, id_: int, successors_origin: str = "") -> bool:
    """A note whose successor is forgotten does not apply again. Returns whether it would have."""
    record = store.records.find(id_)
    if record is None or not record.is_current:
        return False
    deprecated = clear(record.revision()._replace(status="deprecated"), store.gate)
    # The colleague who withdrew the successor tells the team. This member may be only a reader.
    store.revisions.rewrite(record, deprecated, spread=successors_origin != "team")
    return True


def _is_a_source(record: Record) -> bool:
    """A proposal that was never confirmed was not told to anyone, so rejecting it marks nothing."""
    return not (record.details.derived and record.status == "pending")


def _made_from(store: Store, records: list[Record]) -> list[Record]:
    """The rules that were drawn from them, and the shared hand-offs that may quote them."""
    found = []
    for record in records:
        if record.session_key and record.kind in ("prompt", "tool_call"):
            rules = store.records.latest(record.session_key, "rule", _EVERY)
            found += [rule for rule in rules if rule.ts == record.ts and rule.text in record.text]
    sessions = {record.session for record in records if not record.details.derived}
    withdrawn = [record.details.attributes["task"] for record in records if record.is_shared_task]
    for task in store.sharing.own_tasks():  # what is on the team's server can only go whole
        given = task.details.attributes
        if given["task"] in withdrawn or not sessions.isdisjoint(given.get("sessions", ())):
            found.append(task)
    return found


def _clean_places(store: Store, traces: Traces) -> list[str]:
    places = Places.of(store.home)
    delete_if(traces.are_quoted_in, places.broken_events + places.indexes)
    places.rewrite_logs(lambda message: _FORGOTTEN_MESSAGE if traces.show_in(message) else message)
    backups = places.backups_to_delete(traces.uuids, traces.phrase)
    for path in backups:
        files.remove(path)
    return backups
