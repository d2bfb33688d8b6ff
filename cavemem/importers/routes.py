"""To which project and store the events of a transcript go, if capture is on for them."""

import os
from functools import cached_property, lru_cache
from hashlib import sha256

from cavemem.base import files
from cavemem.base.project import Place, is_absolute, normalise_remote
from cavemem.importers.removed_folders import RemovedFolders
from cavemem.ingest import drafts
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.privacy import switches
from cavemem.store import Store
from cavemem.transfer.sink import NOWHERE, Sink

_CACHED_FOLDERS = 256


class Routes:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._route = lru_cache(_CACHED_FOLDERS)(self._find_route)

    def of(self, event: Event) -> tuple[Place, Store | None]:
        place, store = self._route(event.cwd, event.launch_folder, event.remote, event.branch)
        return place._replace(branch=event.branch), store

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
