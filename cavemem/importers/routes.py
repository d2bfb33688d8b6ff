"""To which project and store the events of a transcript go, if capture is on for them."""

import os
from hashlib import sha256
from typing import NamedTuple

from cavemem.base import files
from cavemem.base.project import Place, is_absolute, is_inside
from cavemem.importers.removed_folders import RemovedFolders
from cavemem.ingest import drafts
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.privacy import switches
from cavemem.store import Store
from cavemem.store.placing import Checkout
from cavemem.transfer.sink import NOWHERE, Sink

_CACHED_FOLDERS = 256
_NANOSECONDS = 1_000_000  # in a millisecond


class Route(NamedTuple):
    then: Place  # the folder that the transcript names
    now: Place  # the same, as a part of the checkout to which it belongs today
    store: Store | None  # None if capture is off there


def named_place(cwd: str, launch: str) -> Place:
    # A relative folder would be taken to start at the importer's own.
    cwd, launch = (folder if is_absolute(folder) else "" for folder in (cwd, launch))
    return drafts.place_of(Event("alive", "", cwd, launch)) if cwd or launch else NOWHERE


class Routes:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        excluded = sink.home.settings["capture.excludeProjects"]
        self._removed_folders = RemovedFolders(excluded, self._known_folders)
        self._routes: dict[tuple[str, ...], Route] = {}

    def of(self, event: Event) -> Route:
        key = (event.session, event.cwd, event.launch_folder, event.remote, event.branch)
        if key not in self._routes:
            if len(self._routes) > _CACHED_FOLDERS:
                self._routes.clear()
            self._routes[key] = self._find(event)
        return self._routes[key]

    def _find(self, event: Event) -> Route:
        cwd = event.cwd
        if cwd.startswith(HASHED_FOLDER):
            cwd = self._folder_with_hash(cwd.removeprefix(HASHED_FOLDER))
        then = now = named_place(cwd, event.launch_folder)
        is_gone = bool(then.root) and not os.path.isdir(then.root)
        if is_gone:
            then = now = then.with_remote(event.remote)
        if then.root:
            now = self._whereabouts(event, then, is_gone) or then
        then, now = then._replace(branch=event.branch), now._replace(branch=event.branch)
        was_excluded = is_gone and self._removed_folders.was_excluded(then)
        if was_excluded or not all(
            switches.serves(self._sink.home.settings, at) for at in (then, now)
        ):
            return Route(then, now, None)
        return Route(then, now, self._sink.store_of(now))

    def _whereabouts(self, event: Event, then: Place, is_gone: bool) -> Place | None:
        """What the stores know of the session counts before what the folder looks like today."""
        for store in self._sink.existing_stores():
            found = _by_session(store, event, then, is_gone) or _by_time(
                store, event, then, is_gone
            )
            if found:
                has_moved = found in store.projects.earlier_checkouts(then.worktree)
                return _as_place(found, found.path if has_moved else then.worktree)
        if is_gone and not then.remote:
            owner = self._removed_folders.owner_of(then._replace(branch=event.branch))
            return owner and owner._replace(worktree=then.worktree)
        return None

    def _known_folders(self) -> list[str]:
        stores = self._sink.existing_stores()
        return [os.getcwd(), *(folder for store in stores for folder in store.projects.folders())]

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


def _by_session(store: Store, event: Event, then: Place, is_gone: bool) -> Checkout | None:
    """The checkout in which hooks saw this session, or else another session of a removed worktree."""
    earlier = store.projects.earlier_checkouts(then.root)
    if not (is_gone or earlier):
        return None
    rows = [row for row in store.sessions.named(event.session) if not row.machine]
    moved = [one for one in earlier if any(row.project == one.project for row in rows)]
    if moved or not is_gone:
        return next(iter(moved), None)
    folder = event.launch_folder or event.cwd
    rows = [row for row in rows if folder == row.cwd or is_inside(folder, row.worktree)]
    seen = [(row.project, store.sessions.checkout_of(row.key)) for row in rows]
    for project, own in seen + store.sessions.checkouts_at(then.root):
        # One of an older format names no checkout.
        found = [one for one in store.projects.checkouts(project) if own in (None, one.id)]
        if found and all(one.path != then.root for one in found):
            return found[0]
    return None


def _by_time(store: Store, event: Event, then: Place, is_gone: bool) -> Checkout | None:
    """The checkout that was at the path when the session ran, if it is there no longer."""
    ran = (event.ts or 0) * _NANOSECONDS
    earlier = sorted(store.projects.earlier_checkouts(then.root), key=lambda one: -one.born)
    current = store.projects.placement(then).checkout if is_gone and earlier else None
    if (ran >= then.born and not is_gone) or (current and ran >= current.born):
        return None
    fitting = [one for one in earlier if one.born <= ran]
    return next(iter(fitting or (earlier if is_gone and not current else ())), None)


def _as_place(checkout: Checkout, worktree: str) -> Place:
    return Place(checkout.path, worktree, "", checkout.remote, checkout.born, checkout.address)
