"""Keeping a copy of what agents have noted in their own memory files. The files are only read."""

import os
from collections.abc import Iterable

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.base.ids import digest
from cavemem.base.project import Place, is_absolute, locate
from cavemem.base.text import head_and_tail, well_formed
from cavemem.plugin.own_notes import OwnNote
from cavemem.privacy import switches
from cavemem.privacy.pauses import Pauses
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import AGENT_NOTE, GLOBAL, Cleared, Details, Draft, Record
from cavemem.store.tombstones import keys_at
from cavemem.transfer.sink import NOWHERE, Owner, Sink

_MAX_TEXT = 8000
_NANOSECONDS = 1_000_000  # in a millisecond


def known_folders(home: Home) -> list[str]:
    with Sink(home) as sink:
        return [folder for store in sink.existing_stores() for folder in store.projects.folders()]


def known_agents(home: Home) -> set[str]:
    """Those of which a session or a note is stored."""
    with Sink(home) as sink:
        stores = sink.existing_stores()
        noting = {note.source for store in stores for note in store.learning.of_kind(AGENT_NOTE)}
        return noting.union(*(store.sessions.ides() for store in stores))


def follow(home: Home, agent: str, notes: Iterable[OwnNote]) -> None:
    """`notes` are all that the agent has now. Any other of its notes is deleted."""
    pauses = Pauses(home)
    with Sink(home) as sink:
        old = {
            (store, note.event_key): note
            for store in sink.existing_stores()
            for note in store.learning.of_kind(AGENT_NOTE)
            if note.source == agent
        }
        kept: set[tuple[Store, int | None]] = set()
        for note in notes:
            place = locate(note.folder) if is_absolute(note.folder) else NOWHERE
            draft = _draft(agent, note)
            store = sink.store_of(place) if place.root else sink.main_store()
            if draft is None or (store, draft.event_key) in kept:
                continue
            kept.add((store, draft.event_key))
            known = old.get((store, draft.event_key))
            if known and known.details.attributes == draft.details.attributes:
                continue
            is_off = not _is_served(home, place) or pauses.covering(place, draft.ts)
            if is_off or (place.root and store.tombstones.cover(keys_at(place), draft.ts)):
                continue
            is_known = place.root and (store.projects.find(place) or os.path.isdir(place.root))
            owner = sink.project_of(place) if is_known else Owner(store, GLOBAL)
            gate = sink.gate.at(place)
            if not gate.exclusions.covers(str(note.file)):
                _store(sink.use(store), owner.project, clear(draft, gate), known)
        for (store, key), gone in old.items():
            if (store, key) not in kept:
                sink.use(store).revisions.delete(gone)


def _is_served(home: Home, place: Place) -> bool:
    """A note of an unknown project may be about one that is excluded."""
    settings = home.settings
    if place.root:
        return switches.serves(settings, place)
    return settings["capture.enabled"] and not settings["capture.excludeProjects"]


def _draft(agent: str, note: OwnNote) -> Draft | None:
    path, text = well_formed(str(note.file)), well_formed(note.text).strip()
    try:
        written_at = note.file.stat().st_mtime_ns // _NANOSECONDS
    except OSError:  # it has just been deleted
        return None
    key = digest(AGENT_NOTE, agent, note.folder, path if note.is_whole_file else text)
    about = {"noted_by": agent, "file": path, "stamp": files.stamp(path)}
    return Draft(AGENT_NOTE, "agent", written_at, text, Details(attributes=about), key)


def _store(store: Store, project: int, draft: Cleared, known: Record | None) -> None:
    """What would reach every project waits for review, and does so again once it has changed."""
    status = "pending" if project == GLOBAL else "confirmed"
    draft = draft._replace(text=head_and_tail(draft.text.strip(), _MAX_TEXT), status=status)
    if known and known.project == project and known.text == draft.text:
        store.revisions.rewrite(known, draft._replace(status=known.status), spread=False)
        return
    if known:
        store.revisions.delete(known)
    if draft.text:
        store.intake.add(project, None, draft)
