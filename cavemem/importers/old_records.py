"""Putting right what an older version stored, where no transcript is left to correct it by."""

from contextlib import suppress

from cavemem.base.errors import CavememError
from cavemem.ingest import mending
from cavemem.plugin import codecs
from cavemem.plugin.authors import with_author
from cavemem.plugin.events import Event
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import EVENTS, Draft, Record, Session, chronologically
from cavemem.store.tombstones import content_key
from cavemem.store.variables import UNCHECKED
from cavemem.transfer.sink import Sink

_SAME_MOMENT_MS = 2000
_EVERY = -1
_END_OF_CODEXS_COPY = "<EXTERNAL SESSION IMPORTED>"


def mend(sink: Sink, store: Store) -> None:
    last = int(store.variables[UNCHECKED] or 0)
    if not last:
        return
    # Of two sessions with the same start, the one that went on longer is taken for the fork.
    for session in sorted(store.sessions.every(None), key=lambda one: -one.seen_at):
        old = [id_ for id_ in sink.use(store).records.ids_of(session.key) if id_ <= last]
        records = [one for one in store.records.by_ids(old) if one.kind in EVENTS]
        records.sort(key=chronologically)
        copies = _inherited(store, session, records) or _copied_by_codex(store, session, records)
        for record, original in copies:
            mending.hide(store, record, original)
        hidden = {record.id for record, _ in copies}
        rest = [record for record in records if record.id not in hidden]
        sink.report.updated += len(copies) + _mend_prompts(store, session, rest)
    sink.use(store).variables[UNCHECKED] = ""


def _mend_prompts(store: Store, session: Session, records: list[Record]) -> int:
    """Returns how many records it has changed."""
    prompts = [(one, _read_anew(store, session, one)) for one in records if one.kind == "prompt"]
    if any(event.author == "program" for _, event in prompts):
        for record in records:
            mending.hide(store, record)
        return len(records)
    changed = 0
    for record, event in prompts:
        if event.author != "user":
            mending.reattribute(store, record, event.author or "ide", record.ts)
        elif event.text.strip() != record.text.strip():
            _keep_typed_part(store, session, record, event.text)
        else:
            continue
        changed += 1
    return changed


def _read_anew(store: Store, session: Session, prompt: Record) -> Event:
    event = Event("prompt", session.id, session.cwd, text=prompt.text)
    with suppress(
        CavememError, AttributeError
    ):  # its adapter may be gone, or have no such function
        event = codecs.codec(store.home.folder, session.ide).attributed(event)  # type: ignore[attr-defined]
    return with_author(event)


def _keep_typed_part(store: Store, session: Session, prompt: Record, typed: str) -> None:
    mending.hide(store, prompt)
    others = store.records.latest(session.key, "prompt", _EVERY)
    if typed.strip() and all(other.text != typed for other in others):
        draft = clear(Draft("prompt", "user", prompt.ts, typed), store.gate)
        store.intake.add(session.project, session.key, draft)


def _inherited(
    store: Store, session: Session, records: list[Record]
) -> list[tuple[Record, Record | None]]:
    """The records with which a fork repeats another session, each with its original."""
    pairs: list[tuple[Record, Record | None]] = []
    for record in records:
        moment = (record.ts - _SAME_MOMENT_MS, record.ts + _SAME_MOMENT_MS)
        near = store.neighbours.of_other_sessions(session.project, record.kind, *moment, session.id)
        alike = [
            other
            for other in store.records.by_ids(one.id for one in near)
            if other.ide == session.ide and content_key("", other) == content_key("", record)
        ]
        if alike:
            pairs.append((record, alike[0]))
        elif record.kind == "prompt":
            break
    # Two agents may be given one prompt at once, but they do not give one answer.
    kinds = {record.kind for record, _ in pairs}
    return pairs if kinds >= {"prompt", "answer"} else []


def _copied_by_codex(
    store: Store, session: Session, records: list[Record]
) -> list[tuple[Record, Record | None]]:
    """If the original is not stored, only the closing mark goes."""
    ends = [n for n, one in enumerate(records) if one.text.strip() == _END_OF_CODEXS_COPY]
    if not ends:
        return []
    copied = records[: ends[0] + 1]
    for other in store.sessions.every(session.project):
        prompts = {one.text: one for one in store.records.latest(other.key, "prompt", _EVERY)}
        if other.ide != session.ide and copied[0].text in prompts:
            return [(record, prompts.get(record.text)) for record in copied]
    return [(copied[-1], None)]
