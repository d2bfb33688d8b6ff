"""Putting stored records right. Nothing is deleted, since their transcripts may be gone.

Use these inside a transaction.
"""

from cavemem.ingest.stored_events import StoredEvents
from cavemem.store import Store
from cavemem.store.model import EVENTS, HIDDEN, Cleared, Record, Session

_EVERY = -1


def hide(store: Store, record: Record, original: Record | None = None) -> None:
    """For a misreading, or for a duplicate of `original`, which then takes over its rules."""
    for rule in _rules_drawn_from(store, record):
        session = original and store.sessions.by_key(original.session_key)
        if session:
            store.regrouping.give(rule, session)
        else:
            _withdraw(store, rule)
    _hide(store, record)
    _drop_derived_summaries(store, record)
    store.regrouping.recount(record.session_key)


def move(store: Store, record: Record, session: Session) -> None:
    """To the session that made it, with its rules."""
    for one in [*_rules_drawn_from(store, record), record]:
        store.regrouping.give(one, session)


def reattribute(store: Store, prompt: Record, author: str, ts: int) -> None:
    """The user did not write it."""
    withdraw_rules(store, prompt)
    notice = prompt.revision()._replace(kind="notice", origin=author, ts=ts)
    store.revisions.rewrite(prompt, Cleared(*notice))
    _drop_derived_summaries(store, prompt)


def withdraw_rules(store: Store, source: Record) -> None:
    for rule in _rules_drawn_from(store, source):
        _withdraw(store, rule)


def absorb(store: Store, double: Session, into: Session) -> None:
    """One session was stored twice. Hide what both have, and move the rest."""
    held = StoredEvents(store, into.key, into.id)
    for record in list(store.records.of_session(double.key)):
        known = held.take(Cleared(*record.draft())) if record.kind in EVENTS else None
        if known:
            hide(store, record, store.records.find(known.id))
    for record in store.records.by_ids(store.records.ids_of(double.key, with_hidden=True)):
        store.regrouping.give(record, into)
    store.sessions.delete_if_empty(double.key)


def _rules_drawn_from(store: Store, source: Record) -> list[Record]:
    if source.session_key is None or not (source.kind == "prompt" or source.outcome == "declined"):
        return []
    rules = store.records.latest(source.session_key, "rule", _EVERY)
    return [rule for rule in rules if rule.ts == source.ts and rule.details.raw]


def _withdraw(store: Store, rule: Record) -> None:
    """Unless a person has since reviewed, edited or shared it."""
    if (
        rule.revised_at
        or store.records.later_versions([rule.uuid])
        or store.sharing.link_of(rule.uuid)
    ):
        return
    for overruled in store.records.superseded_by(rule.id):
        store.records.supersede(overruled.id, rule.superseded_by)
    _hide(store, rule._replace(origin="ide"))


def _drop_derived_summaries(store: Store, source: Record) -> None:
    """They quote the session's requests."""
    if source.kind == "prompt" and source.session_key:
        for summary in store.records.latest(source.session_key, "summary", _EVERY):
            if summary.details.derived:
                _hide(store, summary)


def _hide(store: Store, record: Record) -> None:
    details = record.details._replace(was=record.kind)
    store.revisions.rewrite(
        record, Cleared(*record.revision()._replace(kind=HIDDEN, details=details))
    )
