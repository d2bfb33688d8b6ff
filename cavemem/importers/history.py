"""Importing the IDEs' transcripts: only what is new, and without doubling what is stored."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import sha256

from cavemem.base import clock, files, ids
from cavemem.base.home import Home
from cavemem.base.project import Place, is_absolute, normalise_remote
from cavemem.importers.corrections import SessionImport
from cavemem.importers.removed_folders import RemovedFolders
from cavemem.ingest import drafts, validation
from cavemem.ingest.admission import Admission, earliest
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import switches
from cavemem.privacy.gate import Gate
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.model import Cleared, Visit
from cavemem.store.transcripts import Position
from cavemem.transfer.sink import NOWHERE, Report, Sink
from cavemem.work import upkeep

_SAME_MOMENT_MS = 10_000
_CACHED_FOLDERS = 256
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


class _Importer:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._report = sink.report
        self._route = lru_cache(_CACHED_FOLDERS)(self._find_route)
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
        complete = True
        for entry in self._entries(transcript, start):
            if isinstance(entry, int):
                start = entry
            elif isinstance(entry, Exception):
                self._report.skip(
                    f"{transcript.name}: the rest cannot be read ({type(entry).__name__})"
                )
                complete = False
            else:
                complete &= self._take(ide, transcript, entry)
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

    def _take(self, ide: str, transcript: Transcript, entry: Event | None) -> bool:
        """Return False if the transcript should be read again, because its folder is not yet known."""
        try:
            event = validation.past_event(entry)
        except validation.InvalidEvent:
            self._report.skip(f"{transcript.name}: an entry is broken or unknown")
            return True
        place, store = self._route(event.cwd, event.launch_folder, event.remote, event.branch)
        visit = drafts.visit(event, ide, place._replace(branch=event.branch))
        if store and self._admission.admits_past(event, visit):
            self._store(store, event, visit)
        elif event.text or event.tool:
            self._report.left_out += 1
        return bool(place.root) or not event.cwd.startswith(HASHED_FOLDER)

    def _find_route(
        self, cwd: str, launch: str, remote: str, branch: str
    ) -> tuple[Place, Store | None]:
        if cwd.startswith(HASHED_FOLDER):
            cwd = self._folder_with_hash(cwd.removeprefix(HASHED_FOLDER))
        # A relative folder would be taken to start at the importer's own.
        cwd, launch = (folder if is_absolute(folder) else "" for folder in (cwd, launch))
        place = NOWHERE
        if cwd or launch:
            place = drafts.place_of(Event("alive", "", cwd, launch))
        if place.root and not os.path.isdir(place.root):
            place = place._replace(remote=normalise_remote(remote))
            if self._removed_folders.was_excluded(place, branch):
                return place, None
        if not switches.serves(self._sink.home.settings, place):
            return place, None
        store = self._sink.store_of(place)
        if place.remote and not os.path.isdir(place.root):
            self._sink.use(store).retention.join_by_remote(place)
        return place, store

    @cached_property
    def _removed_folders(self) -> RemovedFolders:
        known = [os.getcwd()]
        for store in self._sink.every_store():
            known += store.sessions.folders()
        return RemovedFolders(self._sink.home.settings["capture.excludeProjects"], known)

    def _folder_with_hash(self, wanted: str) -> str:
        """Try every folder that the stores know, the working directory, and their neighbours."""
        known = {os.getcwd()}
        for store in self._sink.every_store():
            known.update(store.sessions.folders())
        for parent in {os.path.dirname(folder) for folder in known} | {os.path.expanduser("~")}:
            known.add(parent)
            known.update(os.path.join(parent, name) for name in files.names_in(parent))
        for folder in known:
            if sha256(os.fsencode(folder)).hexdigest() == wanted:
                return folder
        return ""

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
