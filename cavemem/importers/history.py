"""Importing the IDEs' transcripts: only what is new, and without doubling what is stored."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.text import counted
from cavemem.importers import copies, old_records
from cavemem.importers.corrections import SessionImport
from cavemem.importers.routes import Routes
from cavemem.ingest import belonging, drafts, validation
from cavemem.ingest.admission import Admission, earliest
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import marks
from cavemem.privacy.gate import Gate
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.database import FORMAT
from cavemem.store.model import Cleared, Visit
from cavemem.store.transcripts import Position
from cavemem.transfer.sink import Report, Sink
from cavemem.work import upkeep

_CACHED_SESSIONS = 16
_MAX_PASSED_OVER = 100_000
_CAPTURE_SETTINGS = ("capture.enabled", "capture.excludeProjects", "capture.includeProjects")


class _Stage(IntEnum):
    """A transcript waits for those that can tell where its events belong."""

    PLAIN = 0
    FOLDER_IS_GONE = 1
    FORK = 2


def read(
    home: Home, found: Iterable[tuple[str, Transcript]], advance: Callable[[int], object]
) -> Report:
    """`found` pairs each transcript with its IDE's id."""
    with Sink(home) as sink:
        importer = _Importer(sink)
        waiting = list(found)
        for stage in _Stage:
            waiting, due = [], waiting
            for ide, transcript in due:
                if importer.transcript(ide, transcript, stage):
                    advance(transcript.size)
                else:
                    waiting.append((ide, transcript))
        for store in sink.existing_stores():
            old_records.mend(sink, store)
    return sink.report


def _why(error: Exception) -> str:
    """Other errors' messages may quote the transcript."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, json.JSONDecodeError | CavememError) or hasattr(error, "sqlite_errorcode"):
        return str(error)
    return f"its form is not known: {type(error).__name__}"


def _stage_of(entry: object) -> _Stage:
    if not isinstance(entry, Event):
        return _Stage.PLAIN
    if entry.copy_of:
        return _Stage.FORK
    folder = str(entry.launch_folder or entry.cwd)
    return _Stage.PLAIN if os.path.isdir(folder) else _Stage.FOLDER_IS_GONE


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
        self._ancestry = copies.Ancestry()
        self._passed_over: set[int] = set()  # the times of entries that give no record
        self._destination = self._describe_destination()
        self._admission = Admission(sink.home)
        self._admission.watch_for_forks()
        self._unmasked = Gate(sink.home.settings, masks=False)

    def transcript(self, ide: str, transcript: Transcript, stage: _Stage) -> bool:
        """Return False if it has to wait for a later stage."""
        name = f"{self._destination} {transcript.name}"
        main = self._sink.main_store()
        position = main.transcripts.position(name)
        if transcript.stamp and position.stamp == transcript.stamp:
            return True
        start = (
            position.offset if transcript.read_from and position.offset <= transcript.size else 0
        )
        self._sessions.clear()
        self._passed_over.clear()
        self._is_resumed = start > 0
        self._broken.clear()
        self._ancestry = copies.Ancestry()
        complete, is_understood = True, start > 0
        for entry in self._entries(transcript, start):
            if isinstance(entry, int):
                start = entry
            elif isinstance(entry, Exception):
                what = "the rest" if is_understood else "it"
                self._report.pass_over(f"{transcript.name}: {what} cannot be read ({_why(entry)})")
                complete = False
            elif not self._sessions and _stage_of(entry) > stage:
                return False
            else:
                is_understood |= entry is not None
                complete &= self._take(ide, entry)
        for reason, count in self._broken.items():
            self._report.pass_over(f"{transcript.name}: {counted(count, 'item')}, {reason}", count)
        # A later cavemem may know its format, and until then each import names it again.
        complete &= is_understood or not self._broken
        for session in self._sessions.values():
            session.finish(complete, self._passed_over, self._ancestry.original)
        while self._with_forgotten:
            store, session_id = self._with_forgotten.pop()
            for row in store.sessions.named(session_id):
                upkeep.drop_withheld_summaries(self._sink.use(store), row.key)
        if complete and transcript.stamp:
            self._sink.use(main).transcripts.note(name, Position(transcript.stamp, start))
        return True

    def _describe_destination(self) -> str:
        """Transcripts are read anew when other projects are captured, or a store is new or upgraded."""
        settings = [self._sink.home.settings[key] for key in _CAPTURE_SETTINGS]
        identities = []
        for store in self._sink.every_store():
            identity = store.variables["identity"] or ids.uuid7(clock.now())
            self._sink.use(store).variables["identity"] = identity
            identities.append(identity)
        return ids.slug(json.dumps([FORMAT, *settings]), *identities)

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
        route = self._routes.of(event)
        if route.store and event.tool and event.since == 0 and not event.roots:
            # Such a transcript names one root. Hooks have filed the calls in others under those.
            event = event._replace(roots=(event.cwd, *self._side_roots(route.store, event.session)))
            event = belonging.in_its_root(event)
            route = self._routes.of(event)
        visits = [
            drafts.visit(event, ide, place) for place in dict.fromkeys([route.then, route.now])
        ]
        if route.store and all(self._admission.admits_past(event, visit) for visit in visits):
            self._store(self._sink.use(route.store), event, visits)
        elif event.text or event.tool:
            self._report.left_out += 1
        return bool(route.then.root) or not event.cwd.startswith(HASHED_FOLDER)

    def _find_side_roots(self, store: Store, session: str) -> list[str]:
        return store.sessions.side_roots(session)

    def _store(self, store: Store, event: Event, visits: list[Visit]) -> None:
        """The first visit is at the folder that the transcript names, and the last where that is now."""
        then, visit = visits[0], visits[-1]
        gate = self._sink.gate.at(then.place._replace(branch=""))
        draft = drafts.draft(event, then, gate)
        unmasked = draft
        if (
            draft and MASK in draft.text
        ):  # it may have been stored before the rules found its secret
            unmasked = drafts.draft(event, then, self._unmasked) or draft
        forms = (
            [draft, unmasked, *drafts.earlier_forms(event, then, draft, gate)]
            if draft and unmasked
            else []
        )
        if event.former_id:
            visits = [*visits, then._replace(session=event.former_id)]
        if any(
            store.intake.has_forgotten_event(one, *forms, since=earliest(event)) for one in visits
        ):
            self._with_forgotten.add((store, visit.session))
            self._report.known += bool(draft)
        elif draft and unmasked:
            self._file(store, event, visit, draft, unmasked)
        else:
            self._ancestry.note(store, event, None)
            if event.copy_of:
                self._stored_session(store, event, visit)
            if len(self._passed_over) < _MAX_PASSED_OVER:
                self._passed_over.add(visit.ts)

    def _file(
        self, store: Store, event: Event, visit: Visit, draft: Cleared, unmasked: Cleared
    ) -> None:
        known = self._sessions.get((visit.session, visit.place.root))
        project = known.project if known else store.projects.find(visit.place)
        twin = copies.twin_of(store, project, event, draft) if project else None
        self._ancestry.note(store, event, twin if event.copy_of else None)
        if twin and twin.details.copied and not event.copy_of:
            self._session(event, visit).reclaim(twin)
        elif twin or self._ancestry.owns(event):
            stored = self._stored_session(store, event, visit) if event.copy_of else None
            if stored:
                stored.disown(draft, twin, self._ancestry.original)
        elif event.copy_of and copies.may_have_been_withheld(self._sink.home, store, event):
            marks.note_gap(self._sink.home, visit.session, marks.PRIVATE, visit.ts)
        else:
            self._session(event, visit).add(visit, draft, unmasked)
            return
        self._report.known += 1

    def _session(self, event: Event, visit: Visit) -> SessionImport:
        name = (visit.session, visit.place.root)
        if name not in self._sessions:
            since = visit.ts if self._is_resumed else 0
            self._sessions[name] = SessionImport(self._sink, event, visit, since)
        return self._sessions[name]

    def _stored_session(self, store: Store, event: Event, visit: Visit) -> SessionImport | None:
        """For a copy, which neither begins a session nor says when that began."""
        rows = store.sessions.named(visit.session)
        return self._session(event, visit._replace(ts=rows[0].started_at)) if rows else None
