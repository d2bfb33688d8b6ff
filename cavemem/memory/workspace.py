"""Which store and project a caller means."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from cavemem.base import clock
from cavemem.base.errors import CavememError, NotFound, UnknownProject
from cavemem.base.home import Home
from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.memory.arguments import Agent
from cavemem.privacy.gate import Gate
from cavemem.store import Store
from cavemem.store.model import ACTIVE_MS, GLOBAL, Record, Session

_LISTED_PROJECTS = 20
SHORT_ID = 8  # characters, as `cavemem sessions` prints it


class Workspace:
    """A caller's project and its store, which is opened on first use."""

    def __init__(
        self,
        main_home: Home,
        cwd: str,
        project: str = "",
        agent: Agent | None = None,
        home: Home | None = None,
    ) -> None:
        """`home` names the store, in place of the one that serves the project."""
        main_home.settings.require_readable()
        self.main_home = main_home
        self.settings = main_home.settings
        self.cwd = cwd
        self.asked = well_formed(project).strip()  # a name or a path; empty means `cwd`
        self.author = "agent" if agent else "user"
        self._agent = agent
        self.home = home or self._serving_home()
        self._store: Store | None = None

    @property
    def store(self) -> Store:
        """The store, with any events from the spool in it."""
        if self._store is None:
            self._store = Store.open(self.home)
        self._store.catch_up()
        return self._store

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    @cached_property
    def place(self) -> Place:
        """The project's checkout. For a project given by name, the working directory's if it fits."""
        if self._is_asked_by_path():
            return locate(self._asked_path())
        if self._names_this_folder():
            return locate(self.cwd)
        projects = self.store.projects
        for project in projects.named(self.asked):
            # Some of its paths may be another machine's.
            for place in map(locate, sorted(project.paths, key=os.path.isdir, reverse=True)):
                if projects.find(place) == project.id:  # else another repository is there now
                    return place
        return Place("", "")

    @property
    def gate(self) -> Gate:
        """For what the caller writes. It knows the checkout's excluded files as they are now."""
        return Gate(self.settings).at(self.place, self.cwd)

    def project_id(self) -> int:
        """GLOBAL for a folder of which nothing is stored yet."""
        projects = self.store.projects
        if self._is_asked_by_path() or self._names_this_folder():
            self.store.checkouts.refresh(self.place)
            return projects.find(self.place) or GLOBAL
        matches = projects.named(self.asked)
        if len(matches) > 1:
            paths = ", ".join(next(iter(project.paths), project.uuid) for project in matches)
            raise CavememError(f"Several projects are named {self.asked!r}. Give a path: {paths}")
        if not matches:
            known = ", ".join(project.name for project in projects.every()[:_LISTED_PROJECTS])
            raise UnknownProject(
                f"There is no project {self.asked!r}. Known projects: {known or 'none'}."
            )
        return matches[0].id

    def project_or_all(self, all_projects: bool) -> int | None:
        if all_projects:
            return None
        return self.project_id()

    def ensure_project(self) -> int:
        """Inside a transaction: find the project, or create it. An unknown name creates one too."""
        try:
            known = self.project_id()
        except UnknownProject:
            return self.store.projects.create(self.asked)
        if known and not self._is_asked_by_path():
            return known
        return self.store.checkouts.ensure(self.place).project

    def calling_session(self, project: int) -> Session | None:
        """The session that is calling. With several agents in one worktree, there is no guessing."""
        sessions = self.store.sessions
        if self._agent and self._agent.session:
            found = [row for row in sessions.named(self._agent.session) if row.project == project]
        else:
            found = sessions.active(project, self.place.worktree, clock.now() - ACTIVE_MS)
        if len(found) != 1:
            return None
        return found[0]

    def session(self, name: str) -> Session:
        """Find a session by its id, or by a start that only one has.

        Of a session that worked in several projects, this gives the part in this one.
        """
        whole = session_named(self.store, whole_session_id(self.store, name))
        here = self.project_id()
        rows = self.store.sessions.named(whole.id)
        return next((row for row in rows if row.project == here), whole)

    def in_every_store(self) -> Iterator["Workspace"]:
        """This workspace, then one for each other store. Each is closed when the next is asked for."""
        yield self
        for home in self.main_home.every_store():
            if home.database != self.home.database and os.path.exists(home.database):
                with closing(Workspace(self.main_home, self.cwd, home=home)) as other:
                    yield other

    def _serving_home(self) -> Home:
        """A project that `cavemem init` gave a store is known by its path or its folder's name."""
        roots = self.main_home.stores()
        named = [root for root in roots if os.path.basename(root) == self.asked]
        folder = next(iter(named), self._asked_path())
        if not roots or not os.path.isdir(folder):
            return self.main_home
        home = self.main_home.serving(locate(folder))
        if named and home is not self.main_home:
            self.asked = folder
        return home

    def _asked_path(self) -> str:
        return os.path.join(self.cwd, os.path.expanduser(self.asked))

    def _is_asked_by_path(self) -> bool:
        asked = self.asked
        if asked in ("", ".", "..") or asked.startswith("~") or os.path.isabs(asked):
            return True
        if self.store.projects.named(asked):
            return False
        return "/" in asked or os.sep in asked or os.path.isdir(self._asked_path())

    def _names_this_folder(self) -> bool:
        here = locate(self.cwd)
        matches = [project.id for project in self.store.projects.named(self.asked)]
        if not matches:
            return here.name == self.asked
        return self.store.projects.find(here) in matches


def record_named(store: Store, reference: int | str) -> Record:
    """Find a record by any form of its id, or raise NotFound."""
    found = store.records.find(well_formed(str(reference)))
    if found is None:
        raise NotFound(f"There is no record {str(reference)[:60]!r}. Search gives valid ids.")
    return found


def session_named(store: Store, name: str) -> Session:
    """Find a session by its id, or raise NotFound."""
    found = store.sessions.named(well_formed(name))
    if not found:
        raise NotFound(f"There is no session {name[:80]!r}. `cavemem sessions` lists them.")
    return found[0]


def whole_session_id(store: Store, start: str) -> str:
    """The id of the one session that starts with this text, or else the text."""
    start = well_formed(start)
    matches = store.sessions.starting_with(start)
    if start in matches or not matches or not start:
        return start
    if len(matches) > 1:
        raise CavememError(
            f"Several sessions start with {start!r}: {', '.join(matches)}. Give more of the id."
        )
    return matches[0]


def short_session_id(store: Store, whole: str) -> str:
    """The shortest start of the id that names only this session, and cannot be a record's number."""
    if len(whole) <= 2 * SHORT_ID:
        return whole
    for length in range(SHORT_ID, len(whole)):
        start = whole[:length]
        is_clear = start[-1].isalnum() and not start.isdigit()
        if is_clear and len(store.sessions.starting_with(start, 2)) == 1:
            return start
    return whole
