"""A memory's store and project."""

import os
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from cavemem.base.errors import CavememError, NotFound
from cavemem.base.home import Home
from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.privacy.gate import Gate
from cavemem.store import database, projects, records, spool
from cavemem.store.model import GLOBAL, Record

StrPath = str | os.PathLike[str]
_LOCK_WAIT_MS = 15_000
_DRAIN_WAIT_MS = 300


class UnknownProject(NotFound):
    """No project has the given name."""


class Located:
    def __init__(
        self,
        project: StrPath | None = None,
        *,
        cwd: StrPath | None = None,
        home: StrPath | None = None,
        db: StrPath | None = None,
    ) -> None:
        """`project` is a name or a path, by default that of `cwd` or the working directory.
        `home` and `db` stand for CAVEMEM_HOME and CAVEMEM_DB_PATH."""
        self.main_home = Home(os.fspath(home or ""), os.fspath(db or ""))
        self.settings = self.main_home.settings
        self.settings.require_readable()
        self.gate = Gate(self.settings)
        self.cwd = os.fspath(cwd or os.getcwd())
        self.asked = well_formed(os.fspath(project or "")).strip()
        self.home = self._own_store() if self.main_home.stores() else self.main_home

    def _own_store(self) -> Home:
        """A project that `cavemem init` gave a store is known by its path or its folder's name."""
        named = [root for root in self.main_home.stores() if os.path.basename(root) == self.asked]
        folder = named[0] if named else os.path.join(self.cwd, os.path.expanduser(self.asked))
        if not os.path.isdir(folder):
            return self.main_home
        home = self.main_home.serving(locate(folder))
        self.asked = folder if named and home is not self.main_home else self.asked
        return home

    def every_store(self) -> Iterator[Self]:
        """The main store, then each project's own."""
        main = self.main_home
        for root in (main.folder, *main.stores()):
            with type(self)(cwd=root, home=main.folder, db=main.database) as memory:
                if root == main.folder or memory.home.database != main.database:
                    yield memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if db := self.__dict__.pop("_connection", None):
            db.close()

    @cached_property
    def _connection(self) -> database.Database:
        try:
            return database.connect(self.home.database, _LOCK_WAIT_MS / 1000)
        except (sqlite3.Error, OSError) as error:
            raise CavememError(
                f"Cannot open {self.home.database}: {error}. `cavemem doctor` says what to do."
            ) from error

    @property
    def db(self) -> database.Database:
        """The store, with the spool drained into it unless another process holds the lock."""
        db = self._connection
        if not db.in_transaction and spool.waiting(self.home.spool):
            try:
                db.execute(f"PRAGMA busy_timeout = {_DRAIN_WAIT_MS}")
                spool.drain(db, self.home.spool)
            except sqlite3.OperationalError:
                pass  # locked or full: it can still be read, and the events keep
            finally:
                db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MS}")
        return db

    @property
    def _asked_by_path(self) -> bool:
        asked = self.asked
        if asked[:1] in ("", "~") or asked in (".", "..") or os.path.isabs(asked):
            return True
        return not projects.named(self.db, asked) and (
            os.sep in asked or os.path.isdir(os.path.join(self.cwd, asked))
        )

    @cached_property
    def place(self) -> Place:
        """The project's checkout; for one given by name, the working directory's if it is that."""
        if self._asked_by_path:
            return locate(os.path.join(self.cwd, os.path.expanduser(self.asked)))
        here = locate(self.cwd)
        matches = projects.named(self.db, self.asked)
        if projects.find(self.db, here) in [p.id for p in matches] or (
            not matches and here.name == self.asked
        ):
            return here
        root = next((path for project in matches for path in project.paths), "")
        return locate(root) if root else Place("", "")

    def project_id(self) -> int:
        """GLOBAL for a folder of which nothing is stored yet."""
        if self._asked_by_path or self.place == locate(self.cwd):
            return projects.find(self.db, self.place) or GLOBAL
        matches = projects.named(self.db, self.asked)
        if len(matches) > 1:
            paths = ", ".join(next(iter(project.paths), project.uuid) for project in matches)
            raise CavememError(f"Several projects are named {self.asked!r}. Give a path: {paths}")
        if not matches:
            known = ", ".join(project.name for project in projects.every(self.db)[:20]) or "none"
            raise UnknownProject(f"There is no project {self.asked!r}. Known projects: {known}.")
        return matches[0].id

    def record(self, reference: int | str) -> Record:
        if found := records.find(self.db, well_formed(str(reference))):
            return found
        raise NotFound(f"There is no record {str(reference)[:60]!r}. Search gives valid ids.")
