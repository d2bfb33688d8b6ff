"""Taking from a live session's transcript what its hooks do not report.

That is the agent's remarks, prompts typed during a turn, refusals, interruptions and usage limits.
It is read when a turn ends, and when another session needs the work of an IDE that was killed.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cavemem.base.errors import StoreError
from cavemem.base.light_typing import TYPE_CHECKING
from cavemem.base.project import locate
from cavemem.privacy import switches
from cavemem.store import Store
from cavemem.store.model import Session
from cavemem.work import tasks

if TYPE_CHECKING:
    from cavemem.plugin.events import Event

_MAX_BYTES = 8 << 20  # from the end of the transcript
_FOLLOWED = 3  # of a worktree's latest sessions
_UPDATED = 8  # states that a hook advances; commands advance them all
_CLOCK_SLACK_MS = 5000


def bring_up_to_date(store: Store, reader: tasks.Reader, limit: int = _UPDATED) -> None:
    """Before a hand-off: read the transcripts of the latest sessions, and advance their states."""
    with suppress(StoreError):  # a locked store is read as it is
        sessions = [entry.session for entry in tasks.entries(store, reader, _FOLLOWED)]
        for session in [*sessions, *store.sessions.named(reader.session)[:1]]:
            follow(store, session)
        tasks.update_all(store, reader.project, limit)
        for session in sessions:
            if session.project != reader.project:
                tasks.of_session(store, session)


def follow(store: Store, session: Session) -> None:
    if switches.disabled_by_environment():
        return
    try:
        status = os.stat(session.transcript)
    except (OSError, ValueError):
        return
    name, stamp = (
        f"live {session.key} {session.transcript}",
        f"{status.st_size} {status.st_mtime_ns}",
    )
    position = store.transcripts.position(name)
    if position.stamp == stamp:
        return
    from cavemem.plugin import codecs
    from cavemem.privacy.error_log import log_failure

    start = position.offset if position.offset <= status.st_size else 0
    start = max(start, status.st_size - _MAX_BYTES)
    try:
        read = getattr(codecs.codec(store.home, session.ide), "follow", None)
        found = list(_unreported(read(session.transcript, start))) if read else []
    except Exception as error:  # an adapter's fault must not cost the briefing
        log_failure(store.home, f"transcript of {session.ide}", error)
        found = []
    offset = max([start, *(mark for mark in found if isinstance(mark, int))])
    with store.transaction():
        _store(store, session, [event for event in found if not isinstance(event, int)])
        store.transcripts.note(name, position._replace(stamp=stamp, offset=offset))


def _unreported(entries: "Iterable[Event | int | None]") -> "Iterator[Event | int]":
    """Pass the offsets on, and the events for which there was no hook."""
    opens_turn = False  # an offset comes just before a turn's first prompt
    for entry in entries:
        if isinstance(entry, int) or (entry and not opens_turn and _has_no_hook(entry)):
            yield entry
        opens_turn = isinstance(entry, int)


def _has_no_hook(event: "Event") -> bool:
    if event.agent:
        return False
    if event.tool:
        return event.tool.outcome == "declined" or event.tool.action in ("question", "proposal")
    return event.kind in ("prompt", "remark", "stop", "rewind")


def _store(store: Store, session: Session, events: "list[Event]") -> None:
    if not events:
        return
    from cavemem.ingest import drafts, validation
    from cavemem.ingest.admission import Admission
    from cavemem.ingest.duplicates import Held

    place, admission = locate(session.worktree), Admission(store.home)
    held = None
    for given in events:
        try:
            event = validation.past_event(given._replace(session=session.id))
        except validation.InvalidEvent:
            continue
        visit = drafts.visit(event, session.ide, place._replace(worktree=session.worktree))
        draft = drafts.draft(event, visit, store.gate) if admission.admits(event, visit) else None
        # What came before the hooks saw the session is left to `import --history`.
        if draft is None or draft.ts < session.started_at - _CLOCK_SLACK_MS:
            continue
        held = held or Held(store, session.key, session.id, since=draft.ts, with_calls=False)
        if not held.take(draft) and not store.erasure.was_forgotten(session.id, draft):
            store.records.add(session.project, session.key, draft)
