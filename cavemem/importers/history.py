"""Importing the IDEs' transcripts, without doubling what the hooks have caught."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import lru_cache

from cavemem.base.project import Place
from cavemem.capture import drafts, switches
from cavemem.importers.sink import Report, Sink
from cavemem.memory import Memory
from cavemem.plugin.events import Event
from cavemem.plugin.transcripts import Transcript
from cavemem.store import erasure, projects, records, sessions
from cavemem.store.model import Cleared, Visit

_SAME_MOMENT_MS = 10_000


def read(
    memory: Memory, found: Iterable[tuple[str, Transcript]], advance: Callable[[int], object]
) -> Report:
    """`found` pairs each transcript with its IDE's id."""
    with ExitStack() as stack:
        importer = _Importer(memory, stack)
        for ide, transcript in found:
            importer.transcript(ide, transcript)
            advance(transcript.size)
    return importer.report


class _Importer:
    def __init__(self, memory: Memory, stack: ExitStack) -> None:
        self.report = Report()
        self._memory = memory
        self._stack = stack
        self._sinks: dict[str, Sink] = {}  # by database
        self._route = lru_cache(256)(self._route_uncached)
        # For each session of the transcript in hand: its project, its key, and what it held.
        self._open: dict[tuple[str, str], tuple[int, int, Counter[int]]] = {}

    def transcript(self, ide: str, transcript: Transcript) -> None:
        self._open.clear()
        events = iter(transcript.read())
        while True:
            try:
                event = next(events)
            except StopIteration:
                return
            except Exception as error:  # an unreadable file, or a fault in the adapter
                self.report.skip(
                    f"{transcript.name}: the rest cannot be read ({type(error).__name__})"
                )
                return
            if event is None or event.ts is None or not event.session:
                self.report.skip(f"{transcript.name}: an entry is broken or unknown")
            else:
                self._event(ide, event)

    def _route_uncached(self, cwd: str, launch: str) -> tuple[Place, Sink | None]:
        event = Event("alive", "", cwd, launch)
        # Today's branch says nothing of a past session's.
        place = drafts.place_of(event)._replace(branch="") if cwd or launch else Place("", "")
        if not switches.serves(self._memory.settings, place):
            return place, None
        home = self._memory.main_home.serving(place)
        if home.database not in self._sinks:
            store = self._stack.enter_context(
                Memory(cwd=home.folder, home=home.folder, db=home.database)
            )
            self._sinks[home.database] = self._stack.enter_context(Sink(store, self.report))
        return place, self._sinks[home.database]

    def _event(self, ide: str, event: Event) -> None:
        place, sink = self._route(event.cwd, event.launch_folder)
        visit = drafts.visit(event, ide, place)
        if sink is None or (draft := drafts.draft(event, visit, sink.gate)) is None:
            return
        sink.breathe()
        content = erasure.content_key(visit.session, draft)
        if erasure.was_forgotten(sink.db, visit.session, draft) or _is_in_a_fork(
            sink, event, visit, draft
        ):
            self.report.known += 1
            return
        project, session, held = self._session(sink, visit)
        # An id settles it; where the hook and the transcript share none, equal content does.
        if held[content] > 0:
            held[content] -= 1
            self.report.known += 1
        else:
            sink.add(project, session, draft)

    def _session(self, sink: Sink, visit: Visit) -> tuple[int, int, Counter[int]]:
        name = (visit.session, visit.place.root)
        if name not in self._open:
            project = (
                projects.ensure(sink.db, visit.place)
                if visit.place.root
                else sink.project_at("")[0]
            )
            key = sink.session(project, visit, None, None)
            stored = records.stream(sink.db, "WHERE r.session = ?", (key,))
            self._open[name] = (
                project,
                key,
                Counter(erasure.content_key(visit.session, r) for r in stored),
            )
        return self._open[name]


def _is_in_a_fork(sink: Sink, event: Event, visit: Visit, draft: Cleared) -> bool:
    """A forked session's transcript starts with a copy of its parent's events, ids and all."""
    if not event.id or (project := projects.find(sink.db, visit.place)) is None:
        return False
    for other in sessions.active_at(sink.db, project, draft.kind, draft.ts, _SAME_MOMENT_MS):
        key = drafts.event_key(event, other, draft.kind, draft.text)
        if other != visit.session and key is not None and records.has_event(sink.db, key):
            return True
    return False
