"""Recognising a transcript's events among the records that a session holds already."""

from typing import NamedTuple

from cavemem.store import Store
from cavemem.store.model import Cleared
from cavemem.store.steps import Decision, Proposal
from cavemem.store.tombstones import content_key

_HOOK_LAG_MS = 10_000  # by which a hook's time may come before the transcript's


class Known(NamedTuple):
    id: int
    ts: int
    content: int


class StoredEvents:
    """Match events to records by id, and then by content."""

    def __init__(
        self, store: Store, key: int, name: str, since: int = 0, with_calls: bool = True
    ) -> None:
        self._name = name
        self._by_event: dict[int, Known] = {}
        self._by_content: dict[int, list[Known]] = {}
        self.unclaimed: dict[int, Known] = {}  # by id
        for record in store.records.of_session(key, since - _HOOK_LAG_MS):
            by_the_user = record.outcome == "declined" or isinstance(
                record.step, Decision | Proposal
            )
            if record.kind == "tool_call" and not (with_calls or by_the_user):
                continue
            if record.kind == "rule" or record.details.by:
                continue
            known = Known(record.id, record.ts, content_key(name, record))
            self.unclaimed[record.id] = known
            self._by_content.setdefault(known.content, []).append(known)
            if record.event_key is not None:
                self._by_event[record.event_key] = known

    def take_prompt(self, notice: Cleared) -> Known | None:
        """Return the record of a hook that could not tell this notice from a prompt."""
        return self.take(notice._replace(kind="prompt", event_key=None))

    def take(self, draft: Cleared) -> Known | None:
        """Return the record that is this event. Each record stands for one event only."""
        if not self._by_content:
            return None
        known = self._by_event.get(draft.event_key or 0)
        if known is None:
            alike = self._by_content.get(content_key(self._name, draft), ())
            free = [other for other in alike if other.id in self.unclaimed]
            known = min(free, key=lambda other: abs(other.ts - draft.ts), default=None)
        if known:
            self.unclaimed.pop(known.id, None)
        return known
