"""Importing the IDEs' transcripts: only what is new, and without doubling what is stored."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.text import counted
from cavemem.importers.corrections import SessionImport
from cavemem.importers.routes import Routes
from cavemem.ingest import belonging, drafts, validation
from cavemem.ingest.admission import Admission, earliest
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy.gate import Gate
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.model import Cleared, Visit
from cavemem.store.transcripts import Position
from cavemem.transfer.sink import Report, Sink
from cavemem.work import upkeep

_SAME_MOMENT_MS = 10_000
_CACHED_SESSIONS = 16
_MAX_PASSED_OVER = 100_000
_CAPTURE_SETTINGS = ("capture.enabled", "capture.excludeProjects", "capture.includeProjects")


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


def _why(error: Exception) -> str:
    """Other errors' messages may quote the transcript."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, json.JSONDecodeError | CavememError) or hasattr(error, "sqlite_errorcode"):
        return str(error)
    return f"its form is not known: {type(error).__name__}"


class _Importer:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._report = sink.report
        self._routes = Routes(sink)
        self._side_roots = lru_cache(_CACHED_SESSIONS)(self._find_side_roots)
        self._broken: Counter[str] = Counter()  # the transcript's unusable entries, by reason
        self._sessions: dict[tuple[str, str], SessionImport] = {}  # of the transcript in hand
        self._with_forgotten: set[tuple[Store, str]] = set()  # its sessions that had such an event
        self._is_resumed = False
        self._passed_over: set[int] = set()  # the times of entries that give no record
        self._destination = self._describe_destination()
        self._admission = Admission(sink.home)
        self._admission.watch_for_forks()
        self._unmasked = Gate(sink.home.settings, masks=False)

    def transcript(self, ide: str, transcript: Transcript) -> None:
        name = f"{self._destination} {transcript.name}"
        main = self._sink.main_store()
        position = main.transcripts.position(name)
        if transcript.stamp and position.stamp == transcript.stamp:
            return
        start = (
            position.offset if transcript.read_from and position.offset <= transcript.size else 0
        )
        self._sessions.clear()
        self._passed_over.clear()
        self._is_resumed = start > 0
        self._broken.clear()
        complete, is_understood = True, start > 0
        for entry in self._entries(transcript, start):
            if isinstance(entry, int):
                start = entry
            elif isinstance(entry, Exception):
                what = "the rest" if is_understood else "it"
                self._report.pass_over(f"{transcript.name}: {what} cannot be read ({_why(entry)})")
                complete = False
            else:
                is_understood |= entry is not None
                complete &= self._take(ide, entry)
        for reason, count in self._broken.items():
            self._report.pass_over(f"{transcript.name}: {counted(count, 'item')}, {reason}", count)
        # A later cavemem may know its format, and until then each import names it again.
        complete &= is_understood or not self._broken
        for session in self._sessions.values():
            session.finish(complete, self._passed_over)
        while self._with_forgotten:
            store, session_id = self._with_forgotten.pop()
            for row in store.sessions.named(session_id):
                upkeep.drop_withheld_summaries(self._sink.use(store), row.key)
        if complete and transcript.stamp:
            self._sink.use(main).transcripts.note(name, Position(transcript.stamp, start))

    def _describe_destination(self) -> str:
        """Transcripts are read anew when other projects are captured, or a project's store is new."""
        settings = [self._sink.home.settings[key] for key in _CAPTURE_SETTINGS]
        identities = []
        for store in self._sink.every_store():
            identity = store.variables["identity"] or ids.uuid7(clock.now())
            self._sink.use(store).variables["identity"] = identity
            identities.append(identity)
        return ids.slug(json.dumps(settings), *identities)

    def _entries(
        self, transcript: Transcript, start: int
    ) -> Iterator[Event | int | Exception | None]:
        try:
            yield from transcript.read_from(start) if transcript.read_from else transcript.read()
        except Exception as error:  # an unreadable file, or a fault in the adapter
            yield error

    def _take(self, ide: str, entry: Event | None) -> bool:
        """Return False if the transcript should be read again, because its folder is not yet known."""
        try:
            event = validation.past_event(entry)
        except validation.InvalidEvent as error:
            self._broken["broken or unknown" if entry is None else error.problem] += 1
            return True
        place, store = self._routes.of(event)
        if store and event.tool and event.since == 0 and not event.roots:
            # Such a transcript names one root. Hooks have filed the calls in others under those.
            event = event._replace(roots=(event.cwd, *self._side_roots(store, event.session)))
            event = belonging.in_its_root(event)
            place, store = self._routes.of(event)
        visit = drafts.visit(event, ide, place)
        if store and self._admission.admits_past(event, visit):
            self._store(store, event, visit)
        elif event.text or event.tool:
            self._report.left_out += 1
        return bool(place.root) or not event.cwd.startswith(HASHED_FOLDER)

    def _find_side_roots(self, store: Store, session: str) -> list[str]:
        return store.sessions.side_roots(session)

    def _store(self, store: Store, event: Event, visit: Visit) -> None:
        name = (visit.session, visit.place.root)
        draft = drafts.draft(event, visit, self._sink.gate.at(visit.place._replace(branch="")))
        self._sink.use(store)
        forms = [draft] if draft else []
        if (
            draft and MASK in draft.text
        ):  # it may have been stored before the rules found its secret
            forms.append(drafts.draft(event, visit, self._unmasked) or draft)
        is_forgotten = store.intake.has_forgotten_event(visit, *forms, since=earliest(event))
        if is_forgotten:
            self._with_forgotten.add((store, visit.session))
        if draft and not is_forgotten and not self._is_copy(store, event, visit, draft):
            if name not in self._sessions:
                since = visit.ts if self._is_resumed else 0
                self._sessions[name] = SessionImport(self._sink, visit, event.thread, since)
            self._sessions[name].add(visit, draft, forms[-1])
        elif draft:
            self._report.known += 1
        elif len(self._passed_over) < _MAX_PASSED_OVER:
            self._passed_over.add(visit.ts)

    def _is_copy(self, store: Store, event: Event, visit: Visit, draft: Cleared) -> bool:
        """A forked session's transcript starts with a copy of its parent's events, ids and all."""
        known = self._sessions.get((visit.session, visit.place.root))
        project = known.project if known else store.projects.find(visit.place)
        if not event.id or project is None:
            return False
        start, end = draft.ts - _SAME_MOMENT_MS, draft.ts + _SAME_MOMENT_MS
        active = store.sessions.active_between(project, draft.kind, start, end)
        others = set(active) - {visit.session, event.thread}
        return store.records.has_any_event(
            [drafts.event_key(event, other, draft) for other in others]
        )
