"""Projects, and the paths and remotes by which they are known."""

import os
from typing import NamedTuple

from cavemem.base import clock, ids
from cavemem.base.project import Place
from cavemem.store.database import Queries


class Project(NamedTuple):
    id: int
    uuid: str
    name: str
    records: int
    paths: list[str]
    remotes: list[str]
    merged: list[str]  # the UUIDs of the projects that were joined with it


class Projects(Queries):
    def find(self, place: Place) -> int | None:
        """The project of a checkout: by its path, else by its remote, else by its name."""
        by_path = self._alias("path", place.root)
        if by_path and not self._is_replaced(place, *by_path):
            return by_path[0]
        by_remote = self._alias("remote", place.remote)
        if by_remote:
            return by_remote[0]
        # A project that an import knew only by name goes to the first folder of that name.
        query = """SELECT id FROM projects WHERE name = ?
                   AND id NOT IN (SELECT project FROM aliases WHERE kind != 'uuid')"""
        by_name: int | None = self._db.value(query, (place.name,))
        return by_name

    def ensure(self, place: Place) -> int:
        """Find or create the project of a checkout, and note its path and remote."""
        project = self.find(place) or self.create(place.name)
        if self._alias("path", place.root) != (project, place.born):
            replace = "REPLACE INTO aliases VALUES ('path', ?, ?, ?)"
            self._db.run(replace, (place.root, project, place.born))
        if place.remote:
            self.add_alias(project, "remote", place.remote)
        return project

    def enclosing(self, folder: str) -> tuple[int, str] | None:
        """The nearest project above this folder that is a plain folder, and its path."""
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            known = self._alias("path", folder)
            if known and not os.path.exists(os.path.join(folder, ".git")):
                return known[0], folder
        return None

    def create(self, name: str, uuid: str = "") -> int:
        insert = "INSERT INTO projects (uuid, name) VALUES (?, ?)"
        return self._db.run(insert, (uuid or ids.uuid7(clock.now()), name)).lastrowid or 0

    def add_alias(self, project: int, kind: str, value: str) -> None:
        """An alias that another project has already stays with that project."""
        self._db.run("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, 0)", (kind, value, project))

    def delete(self, project: int) -> None:
        """Delete a project whose records and sessions are gone."""
        self._db.run("DELETE FROM aliases WHERE project = ?", (project,))
        self._db.run("DELETE FROM projects WHERE id = ?", (project,))

    def named(self, name: str) -> list[Project]:
        """Find projects by name, UUID or remote. Case is ignored if nothing matches exactly."""
        known = self.every()
        exact = [
            found
            for found in known
            if name in (found.name, found.uuid, *found.remotes, *found.merged)
        ]
        return exact or [found for found in known if name.casefold() == found.name.casefold()]

    def every(self) -> list[Project]:
        return self._select(None)

    def by_id(self, project: int) -> Project | None:
        return next(iter(self._select(project)), None)

    def _select(self, only: int | None) -> list[Project]:
        found = {}
        projects = """SELECT id, uuid, name, records FROM projects WHERE ?1 IS NULL OR id = ?1
                      ORDER BY name, id"""
        for id_, uuid, name, records in self._db.rows(projects, (only,)):
            found[id_] = Project(id_, uuid, name, records, paths=[], remotes=[], merged=[])
        aliases = "SELECT kind, value, project FROM aliases WHERE ?1 IS NULL OR project = ?1"
        for kind, value, owner in self._db.rows(aliases, (only,)):
            if owner not in found:
                continue
            if kind == "path":
                found[owner].paths.append(value)
            elif kind == "uuid":
                found[owner].merged.append(value)
            else:
                found[owner].remotes.append(value)
        return list(found.values())

    def with_uuid(self, uuid: str) -> int | None:
        """The project that has this UUID, or with which the one that had it was joined."""
        query = """SELECT id FROM projects WHERE uuid = ?1
                   UNION ALL SELECT project FROM aliases WHERE kind = 'uuid' AND value = ?1"""
        found: int | None = self._db.value(query, (uuid,))
        return found

    def checkout(self, project: int) -> Place:
        """One of the project's folders on this machine. Its paths are empty if there is none."""
        query = "SELECT value FROM aliases WHERE kind = 'path' AND project = ?"
        folder = next(filter(os.path.isdir, self._db.column(query, (project,))), "")
        return Place(folder, folder)

    def names(self) -> dict[int, str]:
        return dict(self._db.rows("SELECT id, name FROM projects"))

    def remotes(self, project: int) -> list[str]:
        query = "SELECT value FROM aliases WHERE kind = 'remote' AND project = ?"
        return self._db.column(query, (project,))

    def _alias(self, kind: str, value: str) -> tuple[int, int] | None:
        """The project that has this alias, and the birth stamp of its repository."""
        query = "SELECT project, born FROM aliases WHERE kind = ? AND value = ?"
        for project, born in self._db.rows(query, (kind, value)):
            return project, born
        return None

    def _is_replaced(self, place: Place, project: int, born: int) -> bool:
        """Whether a clone of another repository is now where the project was."""
        if not place.remote or born == place.born:
            return False
        remotes = self.remotes(project)
        return bool(remotes) and place.remote not in remotes
