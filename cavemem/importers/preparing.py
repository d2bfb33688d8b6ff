"""The part of an import that needs no store: reading a transcript, and redacting its events."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.importers import routes
from cavemem.ingest import drafts, validation
from cavemem.plugin.events import Event
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import switches
from cavemem.privacy.gate import Gate
from cavemem.store import index
from cavemem.store.model import Cleared

_CACHED_FOLDERS = 64
_OPENING_ENTRIES = 200
_EVENT_BYTES = 500  # apart from its texts


class Job(NamedTuple):
    ide: str
    name: str  # of a transcript
    namesakes: int  # how many of that name were listed before it
    start: int
    only_opening: bool = False


class Opening(NamedTuple):
    """What a transcript's first events tell of it."""

    session: str = ""
    folder: str = ""
    ts: int = 0
    is_fork: bool = False


class Ready(NamedTuple):
    """An event, with what is stored of it if it belongs where it says, and no transcript has shown
    one of its secrets. The writer checks both."""

    event: Event
    place: Place
    draft: Cleared
    terms: str  # for the index


class Broken(NamedTuple):
    reason: str
    is_an_event: bool  # its reader did understand the line


class Unreadable(NamedTuple):
    reason: str


Entry = Ready | Event | int | Broken | Unreadable
Result = Entry | Opening


def size_of(result: Result) -> int:
    event = result.event if isinstance(result, Ready) else result
    if not isinstance(event, Event):
        return _EVENT_BYTES
    said = len(event.text) + (len(event.tool.output) if event.tool else 0)
    return _EVENT_BYTES + said + (3 * len(result.terms) if isinstance(result, Ready) else 0)


def do(job: Job, transcript: Transcript) -> Iterator[Result]:
    entries = _entries(transcript, job.start)
    return iter([_opening(entries)]) if job.only_opening else entries


def _entries(transcript: Transcript, start: int) -> Iterator[Entry]:
    try:
        for entry in transcript.read_from(start) if transcript.read_from else transcript.read():
            try:
                yield entry if isinstance(entry, int) else validation.past_event(entry)
            except validation.InvalidEvent as error:
                yield (
                    Broken("broken or unknown", False)
                    if entry is None
                    else Broken(error.problem, True)
                )
    except Exception as error:  # an unreadable file, or a fault in the adapter
        yield Unreadable(_why(error))


def _why(error: Exception) -> str:
    """Other errors' messages may quote the transcript."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, json.JSONDecodeError | CavememError) or hasattr(error, "sqlite_errorcode"):
        return str(error)
    return f"its form is not known: {type(error).__name__}"


def _opening(entries: Iterator[Entry]) -> Opening:
    found = Opening()
    for event in islice((one for one in entries if isinstance(one, Event)), _OPENING_ENTRIES):
        is_fork = found.is_fork or bool(event.copy_of)
        found = Opening(event.session, event.launch_folder or event.cwd, event.ts or 0, is_fork)
        if event.text or event.tool:
            break
    return found


class Preparer:
    """Does jobs in another process. A transcript cannot be sent there, so it lists them itself."""

    def __init__(self, home: Home, lister: Callable[[str], Iterable[Transcript]]) -> None:
        self._folder, self._lister = home.folder, lister
        self._listed: dict[tuple[str, bool], dict[str, list[Transcript]]] = {}

    def __call__(self, job: Job) -> Iterator[Result]:
        listing = (job.ide, job.only_opening)  # a stranger's transcript may be good for one reading
        if listing not in self._listed:
            by_name = self._listed.setdefault(listing, {})
            for transcript in self._lister(job.ide):
                by_name.setdefault(transcript.name, []).append(transcript)
        for result in do(job, self._listed[listing][job.name][job.namesakes]):
            yield self._prepared(job.ide, result) if isinstance(result, Event) else result

    def _prepared(self, ide: str, event: Event) -> Ready | Event:
        place, gate = self._gate_at(event.cwd, event.launch_folder)
        draft = gate and drafts.draft(event, drafts.visit(event, ide, place), gate)
        if not draft or (draft.details.call and draft.details.call.excluded):
            return event  # the writer has to see what it shows
        return Ready(event, place, draft, index.terms_of(draft))

    @cached_property
    def _gate_at(self) -> Callable[[str, str], tuple[Place, Gate | None]]:
        settings = Home(self._folder).settings
        gate = Gate(settings, learns=False)

        def find(cwd: str, launch: str) -> tuple[Place, Gate | None]:
            place = routes.named_place(cwd, launch)._replace(branch="")
            return place, gate.at(place) if place.root and switches.serves(
                settings, place
            ) else None

        return lru_cache(_CACHED_FOLDERS)(find)
