"""Importing the IDEs' transcripts, without doubling what the hooks have captured."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.ingest import drafts, validation
from cavemem.plugin.events import Event
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import switches
from cavemem.store import Store
from cavemem.store.erasure import content_key
from cavemem.store.model import Cleared, Visit
from cavemem.transfer.sink import NOWHERE, Owner, Report, Sink

_SAME_MOMENT_MS = 10_000
_CACHED_FOLDERS = 256


def read(
    home: Home, found: Iterable[tuple[str, Transcript]], advance: Callable[[int], object]
) -> Report:
    """`found` pairs each transcript with its IDE's id."""
    with Sink(home) as sink:
        importer = _Importer(sink)
        for ide, transcript in found:
            importer.transcript(ide, transcript)
            advance(transcript.size)
    return sink.report


class _Session(NamedTuple):
    owner: Owner
    held: Counter[int]  # the content keys of the records that it held before


class _Importer:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._report = sink.report
        self._route = lru_cache(_CACHED_FOLDERS)(self._find_route)
        self._sessions: dict[tuple[str, str], _Session] = {}  # of the transcript in hand

    def transcript(self, ide: str, transcript: Transcript) -> None:
        self._sessions.clear()
        for given in self._entries(transcript):
            try:
                event = validation.past_event(given)
            except validation.InvalidEvent:
                self._report.skip(f"{transcript.name}: an entry is broken or unknown")
            else:
                self._event(ide, event)

    def _entries(self, transcript: Transcript) -> Iterator[Event | None]:
        try:
            yield from transcript.read()
        except Exception as error:  # an unreadable file, or a fault in the adapter
            cause = type(error).__name__
            self._report.skip(f"{transcript.name}: the rest cannot be read ({cause})")

    def _find_route(self, cwd: str, launch: str) -> tuple[Place, Store | None]:
        place = NOWHERE
        if cwd or launch:  # today's branch says nothing of a past session's
            place = drafts.place_of(Event("alive", "", cwd, launch))._replace(branch="")
        if not switches.serves(self._sink.home.settings, place):
            return place, None
        return place, self._sink.store_of(place)

    def _event(self, ide: str, event: Event) -> None:
        place, store = self._route(event.cwd, event.launch_folder)
        if store is None:
            return
        visit = drafts.visit(event, ide, place)
        draft = drafts.draft(event, visit, self._sink.gate)
        if draft is None:
            return
        self._sink.use(store)
        if store.erasure.was_forgotten(visit.session, draft) or _is_copy(
            store, event, visit, draft
        ):
            self._report.known += 1
            return
        owner, held = self._session(visit)
        # An id settles it. Where the hook and the transcript share none, equal content does.
        content = content_key(visit.session, draft)
        if held[content] > 0:
            held[content] -= 1
            self._report.known += 1
        else:
            self._sink.add(owner, draft)

    def _session(self, visit: Visit) -> _Session:
        name = (visit.session, visit.place.root)
        if name not in self._sessions:
            owner = self._sink.session(self._sink.project_of(visit.place), visit, None, None)
            stored = owner.store.records.of_session(owner.session or 0)
            held = Counter(content_key(visit.session, record) for record in stored)
            self._sessions[name] = _Session(owner, held)
        return self._sessions[name]


def _is_copy(store: Store, event: Event, visit: Visit, draft: Cleared) -> bool:
    """A forked session's transcript starts with a copy of its parent's events, ids and all."""
    project = store.projects.find(visit.place)
    if not event.id or project is None:
        return False
    start, end = draft.ts - _SAME_MOMENT_MS, draft.ts + _SAME_MOMENT_MS
    for other in store.sessions.active_between(project, draft.kind, start, end):
        key = drafts.event_key(event, other, draft)
        if other != visit.session and key is not None and store.records.by_event(key):
            return True
    return False
