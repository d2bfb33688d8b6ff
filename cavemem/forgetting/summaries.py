"""What becomes of the summaries that may retell a forgotten record."""

import re

from cavemem.base import clock
from cavemem.context import summary
from cavemem.forgetting.traces import Traces
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Record, Session
from cavemem.store.tombstones import Dated, later_summaries_key, summaries_key

_EVERY = -1
_SENTENCE_BREAK = r"(?<=[.!?。])(?=\s)|(?<=\n)"
_WRITTEN_PARTS = ("summary", "work_in_progress", "next_steps")


def clean(store: Store, forgotten: list[Record]) -> list[Record]:
    """Inside the transaction that deleted the records. Returns the summaries that went with them.

    Their sessions, and those that continue them, are marked. The IDE's summaries of these go, now
    and later, since they may say the same in any words. cavemem's own are worked out again.
    """
    keys = [record.session_key for record in forgotten if record.session_key]
    sessions = store.sessions.with_heirs(keys)
    store.tombstones.add_dated(Dated(summaries_key(one.id), clock.now()) for one in sessions)
    asked_to_go = {record.session_key for record in forgotten if record.kind == "summary"}
    traces = Traces(store, forgotten)
    dropped = []
    for session in sessions:
        dropped += _drop_ides_summaries(store, session)
        _forget_derived(store, session, is_made_again=session.key not in asked_to_go)
        dropped += _clean_written(store, session, traces)
    return dropped + _clean_where_told(store, forgotten)


def _drop_ides_summaries(store: Store, session: Session) -> list[Record]:
    dropped = [one for one in _summaries(store, session.key) if one.draft().is_an_ides_summary]
    for record in dropped:
        store.erasure.forget(record)
    return dropped


def _forget_derived(store: Store, session: Session, is_made_again: bool) -> None:
    derived = store.records.derived_from(session.key)
    for record in derived:
        if record.kind == "summary" or record.status == "pending":
            store.erasure.forget(record)
    if is_made_again and any(record.kind == "summary" for record in derived):
        summary.save(store, session, summary.derive(store, session), by="rules")


def _clean_written(store: Store, session: Session, traces: Traces) -> list[Record]:
    """A summary that a person or an agent chose to save keeps its other sentences."""
    dropped = []
    for record in _summaries(store, session.key):
        if record.details.by != "author":
            continue
        parts = summary.derive(store, session)
        for part in _WRITTEN_PARTS:
            sentences = re.split(_SENTENCE_BREAK, record.parts.get(part, ""))
            parts[part] = "".join(one for one in sentences if not traces.show_in(one)).strip()
        parts = {part: text for part, text in parts.items() if text}
        if not parts:
            store.erasure.forget(record)
            dropped.append(record)
            continue
        details = record.details._replace(parts=parts)
        draft = record.revision()._replace(text=summary.render(parts), details=details)
        store.erasure.overwrite(record, clear(draft, store.gate))
    return dropped


def _clean_where_told(store: Store, forgotten: list[Record]) -> list[Record]:
    """A briefing or a hint has put a record into another session's conversation."""
    by_id = {record.id: record for record in forgotten}
    dropped = []
    for key, told in store.injections.sessions_told(list(by_id)).items():
        session = store.sessions.by_key(key)
        if session is None:
            continue
        store.tombstones.add_dated([Dated(later_summaries_key(session.id), clock.now())])
        traces = Traces(store, [by_id[id_] for id_ in told])
        retelling = [one for one in _summaries(store, key) if traces.show_in(one.text)]
        if any(record.details.by == "author" for record in retelling):
            dropped += _clean_written(store, session, traces)
        for record in retelling:
            if record.details.by != "author":
                store.erasure.forget(record)
                dropped.append(record)
    return dropped


def _summaries(store: Store, session: int) -> list[Record]:
    return store.records.latest(session, "summary", _EVERY)
