"""Finding the sessions in an IDE's own history that should have been captured, and were not."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from cavemem.base import clock
from cavemem.importers.routes import Routes
from cavemem.ingest import drafts, validation
from cavemem.ingest.admission import Admission, earliest
from cavemem.plugin.events import Event
from cavemem.plugin.transcripts import Transcript
from cavemem.store import Store
from cavemem.transfer.sink import NOWHERE, Sink


class Coverage(NamedTuple):
    """Since when hooks should have reported an IDE's sessions, and where."""

    since: int
    worktree: str = ""  # of an install at project scope


class Unreported:
    def __init__(self, sink: Sink, ide: str, coverages: list[Coverage]) -> None:
        self._sink = sink
        self._ide = ide
        self._coverages = coverages
        self._since = min(coverage.since for coverage in coverages)
        self._routes = Routes(sink)
        self._admission = Admission(sink.home)
        self._admission.watch_for_forks()

    def among(
        self, transcripts: Iterable[Transcript], limit: int | None
    ) -> dict[str, list[Transcript]]:
        """By session, with those of its subagents. Only the latest `limit` transcripts are opened."""
        recent = [one for one in transcripts if (one.changed_at or clock.LAST) >= self._since]
        recent.sort(key=lambda one: one.changed_at or 0)
        of_session: dict[str, list[Transcript]] = {}
        missing = set()
        for transcript in recent[::-1][:limit]:
            events = (event for event in _events(transcript) if not event.copy_of)
            first = next(events, None)
            if first is None or any(store.sessions.named(first.session) for store in self._stores):
                continue
            of_session.setdefault(first.session, []).insert(0, transcript)
            began = first.ts or 0
            if began >= self._since and any(
                self._is_owed(one, began) for one in chain([first], events)
            ):
                missing.add(first.session)
        return {session: found for session, found in of_session.items() if session in missing}

    @cached_property
    def _stores(self) -> list[Store]:
        return self._sink.existing_stores()

    def _is_owed(self, event: Event, began: int) -> bool:
        """Whether it is a prompt that a hook would have stored, and that would still be there."""
        if event.author == "program":
            self._admission.admits_past(event, drafts.visit(event, self._ide, NOWHERE))
        if event.kind != "prompt" or event.author != "user" or event.copy_of:
            return False
        place, _, store = self._routes.of(event)
        if not (store and place.root):
            return False
        if not any(
            one.since <= began and one.worktree in ("", place.worktree) for one in self._coverages
        ):
            return False
        visit = drafts.visit(event, self._ide, place)
        if visit.ts <= store.retention.pruned_until() or not self._admission.admits_past(
            event, visit
        ):
            return False
        draft = drafts.draft(event, visit, self._sink.gate.at(place._replace(branch="")))
        intake = self._sink.use(store).intake
        return bool(draft and not intake.has_forgotten_event(visit, draft, since=earliest(event)))


def _events(transcript: Transcript) -> Iterator[Event]:
    with suppress(Exception):  # it is import that names what cannot be read
        for entry in transcript.read():
            with suppress(validation.InvalidEvent):
                yield validation.past_event(entry)
