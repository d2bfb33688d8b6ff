"""Recognising the events that a fork has inherited from another session."""

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.ingest import drafts
from cavemem.plugin.events import ANOTHER_SESSION, Event
from cavemem.privacy import marks
from cavemem.store import Store
from cavemem.store.model import Cleared, Record, Session
from cavemem.store.tombstones import content_key

_SAME_MOMENT_MS = 10_000  # a hook's time differs a little from the transcript's


def twin_of(store: Store, project: int, event: Event, draft: Cleared) -> Record | None:
    """The record of this event in another session.

    Two sessions can say the same at the same time. So content counts only if one is a known copy.
    """
    start, end = draft.ts - _SAME_MOMENT_MS, draft.ts + _SAME_MOMENT_MS
    near = store.neighbours.of_other_sessions(project, draft.kind, start, end, event.session)
    near = [other for other in near if other.session != event.thread]
    for other in near:
        if other.event_key and other.event_key == drafts.event_key(event, other.session, draft):
            return store.records.find(other.id)
    candidates = [other.id for other in near if event.copy_of or other.is_copied]
    records = store.records.by_ids(candidates) if candidates else []
    alike = [one for one in records if content_key("", one) == content_key("", draft)]
    return min(alike, key=lambda one: (one.details.copied, abs(one.ts - draft.ts)), default=None)


class Ancestry:
    """What one transcript's copies have shown of the session that they come from."""

    def __init__(self) -> None:
        self.original: Session | None = None
        self._until = 0

    def note(self, store: Store, event: Event, twin: Record | None) -> None:
        if twin and not twin.details.copied:
            self.original = store.sessions.by_key(twin.session_key)
            self._until = self.original.seen_at + _SAME_MOMENT_MS if self.original else 0
        elif event.copy_of not in ("", ANOTHER_SESSION) and self.original is None:
            self.original = next(iter(store.sessions.named(event.copy_of)), None)
            self._until = clock.LAST  # another IDE dates its copies at the time of copying

    def owns(self, event: Event) -> bool:
        """Whether the copy is from a stretch of which the original is stored."""
        return bool(event.copy_of and self.original and (event.ts or 0) <= self._until)


def may_have_been_withheld(home: Home, store: Store, event: Event) -> bool:
    """For a copy whose original is not stored. It does not say whether that was forgotten or off."""
    since = (event.ts or 0) if event.copy_of == ANOTHER_SESSION else 0
    return marks.exist(home) or any(one.ts >= since for one in store.tombstones.dated())
