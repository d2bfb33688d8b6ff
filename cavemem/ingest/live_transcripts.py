"""Taking from a live session's transcript what its hooks do not report.

That is the agent's remarks, prompts typed during a turn, refusals, interruptions and usage limits,
and the kinds of event that the adapter lists as UNREPORTED.
It is read when a turn ends, and when another session needs the work of an IDE that was killed.
"""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from cavemem.base import clock, files
from cavemem.base.errors import StoreError
from cavemem.base.project import locate
from cavemem.ingest import drafts, mending, validation
from cavemem.ingest.admission import Admission, earliest
from cavemem.ingest.stored_events import StoredEvents
from cavemem.plugin import codecs
from cavemem.plugin.events import Event
from cavemem.privacy import switches
from cavemem.privacy.error_log import log_failure
from cavemem.store import Store
from cavemem.store.model import Cleared, Session, Visit
from cavemem.work import tasks
from cavemem.work.choosing import Reader

_MAX_BYTES = 8 << 20  # from the end of the transcript
_HURRIED_BYTES = 1 << 18
_FOLLOWED = 3  # of a worktree's latest sessions
_UPDATED = 8  # sessions whose tasks a hook updates; commands update them all
_UPDATED_AFTER_A_TURN = 4  # its own, and those of the sessions that it may continue
_CLOCK_SLACK_MS = 5000
_COARSEST_CLOCK_MS = 2000


def bring_up_to_date(store: Store, reader: Reader, limit: int = _UPDATED) -> None:
    """Before a hand-off: read the transcripts of the latest sessions, and update their tasks."""
    with suppress(StoreError):  # a locked store is read as it is
        outer = store.projects.enclosing(reader.worktree)
        sessions = store.sessions.with_work(reader.project, _FOLLOWED, worktree=reader.worktree)
        # If the IDE was killed early, all of a session's work may be only in its transcript.
        sessions += store.sessions.without_work(reader.project, _FOLLOWED)
        for session in dict.fromkeys([*sessions, *store.sessions.named(reader.session)[:1]]):
            follow(store, session, is_hurried=limit > 0)
        for project in [outer[0], reader.project] if outer else [reader.project]:
            tasks.update_all(store, project, limit)


def catch_up_everywhere(store: Store, quiet_for: int = 0) -> None:
    """Before work leaves for another machine, which cannot read the transcripts here."""
    with suppress(StoreError):
        for session in store.sessions.with_open_transcript(clock.now() - quiet_for, _FOLLOWED):
            follow(store, session)
        tasks.update_all(store, None, _UPDATED)


def end_turn(store: Store, session: Session) -> None:
    follow(store, session)
    tasks.update_all(store, session.project, _UPDATED_AFTER_A_TURN)


def follow(store: Store, session: Session, is_hurried: bool = False) -> None:
    """In a hurry only the end of a long turn is read, unless more than remarks may be missing."""
    if switches.disabled_by_environment():
        return
    name, stamp = f"live {session.key} {session.transcript}", files.stamp(session.transcript)
    if not stamp:
        return
    position = store.transcripts.position(name)
    if position.stamp == stamp:
        return
    offset, began = position.offset, session.started_at
    events: list[Event] = []
    unreported: Collection[str] = ()
    try:
        codec = codecs.codec(store.home.folder, session.ide)
        unreported = getattr(codec, "UNREPORTED", ())
        is_hurried = (
            is_hurried and not unreported and bool(store.records.earliest(session.key, "prompt"))
        )
        most = _HURRIED_BYTES if is_hurried else _MAX_BYTES
        offset, events, began = _read(codec, session, position.offset, unreported, most)
        offset = position.offset if is_hurried else offset
    except Exception as error:  # an adapter's fault must not cost the briefing
        log_failure(store.home, f"transcript of {session.ide}", error)
    with store.transaction():
        if began < session.started_at:  # this marks a session that began in a forgotten project
            place = locate(session.worktree)
            store.intake.has_forgotten_event(
                Visit(session.id, session.ide, session.cwd, place, began)
            )
        _store(store, session, events, with_calls="tool" in unreported)
        store.transcripts.note(name, position._replace(stamp=stamp, offset=offset))


def _read(
    codec: object, session: Session, offset: int, unreported: Collection[str], most: int
) -> tuple[int, list[Event], int]:
    """Return where to start next time, the events that may have had no hook, and the earliest time."""
    entries: Iterable[Event | int | None] = ()
    if hasattr(codec, "follow_rows"):
        entries = codec.follow_rows(session.transcript, session.id, offset)
    elif hasattr(codec, "follow"):
        size = os.path.getsize(session.transcript)
        offset = max(offset if offset <= size else 0, size - most)
        entries = codec.follow(session.transcript, offset)
    events, times = [], []
    opens_turn = False  # an offset comes just before a turn's first prompt
    for entry in entries:
        if isinstance(entry, int):
            offset = max(offset, entry)
        elif entry and (entry.kind in unreported or (not opens_turn and _has_no_hook(entry))):
            events.append(entry)
        if isinstance(entry, Event) and type(entry.ts) is int:
            times.append(entry.ts)
        opens_turn = isinstance(entry, int)
    return offset, events, min(times, default=session.started_at)


def _has_no_hook(event: Event) -> bool:
    if event.agent:
        return False
    if event.tool:
        return event.tool.outcome == "declined" or event.tool.action in ("question", "proposal")
    return event.kind in ("prompt", "remark", "stop", "rewind")


def _store(store: Store, session: Session, events: list[Event], with_calls: bool) -> None:
    is_untimed = any(event.kind == "prompt" and event.since == 0 for event in events)
    if is_untimed:
        events = _unreported_in_last_turn(store, session, events)
    if not events:
        return
    place, admission = locate(session.worktree), Admission(store.home)
    gate = store.gate.at(place, is_live=True)
    held = None
    previous = 0  # the time of the last event's record. A transcript's clock may be coarser.
    for given in (event for event in events if not event.copy_of):
        try:
            event = validation.past_event(given._replace(session=session.id))
        except validation.InvalidEvent:
            continue
        visit = drafts.visit(event, session.ide, place._replace(worktree=session.worktree))
        draft = drafts.draft(event, visit, gate) if admission.admits_past(event, visit) else None
        # What came before the hooks saw the session is left to `import --history`.
        if draft is None or draft.ts < session.started_at - _CLOCK_SLACK_MS:
            continue
        since = 0 if is_untimed else draft.ts
        held = held or StoredEvents(store, session.key, session.id, since, with_calls)
        known = held.take(draft)
        mistaken = held.take_prompt(draft) if draft.kind == "notice" and not known else None
        forms = [draft, *drafts.earlier_forms(event, visit, draft, gate)]
        if mistaken:
            for prompt in store.records.by_ids([mistaken.id]):
                mending.reattribute(store, prompt, draft.origin, draft.ts)
        elif known and with_calls:
            previous = known.ts
            _complete(store, known.id, draft)
        elif not known and not store.intake.has_forgotten_event(
            visit, *forms, since=earliest(event)
        ):
            if 0 < previous - draft.ts < _COARSEST_CLOCK_MS:
                draft = draft._replace(ts=previous)
            store.intake.add(session.project, session.key, draft)


def _unreported_in_last_turn(store: Store, session: Session, events: list[Event]) -> list[Event]:
    """For a transcript without times, which gives every prompt and the rest of the last turn.

    Hooks may word the same text otherwise, so only a gap in the stored turns is filled.
    """
    prompts = [event for event in events if event.kind == "prompt"]
    rest = [event for event in events if event.kind != "prompt"]
    marks = store.records.turn_marks(session.key)
    ahead = len(prompts) - sum(kind == "prompt" for kind, _ in marks)
    last_kind, last_ts = marks[-1] if marks else ("", session.started_at - 2)
    if ahead < 0:  # the transcript has not been written yet
        return []
    if last_kind != "prompt" and not ahead:
        return [event for event in rest if event.kind == "remark"]
    opening = [] if last_kind == "prompt" else [prompts[-1]._replace(ts=last_ts + 1)]
    return opening + [event._replace(ts=max(event.ts or 0, session.seen_at)) for event in rest]


def _complete(store: Store, id_: int, draft: Cleared) -> None:
    """Give a call that a hook reported the output and the exit code that the hook lacked."""
    call = draft.details.call
    if call is None or (call.output_at is None and call.exit_code is None):
        return
    stored = store.records.find(id_)
    if stored is None or stored.revised_at or stored.details.call is None:
        return
    if stored.details.call.output_at is None and stored.details.call.exit_code is None:
        details = draft.details._replace(hashes=stored.details.hashes)
        revised_at = stored.revision().revised_at  # so that it outranks a copy on another machine
        completed = draft._replace(details=details, status=stored.status, revised_at=revised_at)
        store.revisions.rewrite(stored, completed)
