"""Projects, and the checkouts, paths and remotes by which they are known."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from cavemem.base import clock, ids
from cavemem.base.project import Place, first_commit, locate
from cavemem.base.remotes import repository_at
from cavemem.store.database import Queries

if TYPE_CHECKING:  # most hooks find their checkout unchanged, and this would cost them 0.4 ms
    from cavemem.store.placing import Checkout, Claim, Placement

# A path or a remote that was named elsewhere, the UUID of a project that was joined with this one,
# or the path from which a checkout has moved.
AliasKind = Literal["path", "remote", "uuid", "former path"]


class Project(NamedTuple):
    id: int
    uuid: str
    name: str
    records: int = 0
    named_at: int = 0  # when the user chose its name
    split_from: str = ""  # the UUID of the project that it has left
    paths: Sequence[str] = ()
    remotes: Sequence[str] = ()
    merged: Sequence[str] = ()  # the UUIDs of the projects that were joined with it
    former_paths: Sequence[str] = ()

    def was_at(self, folder: str) -> bool:
        """Whether a checkout has moved from a folder with this path or name."""
        return any(folder in (path, os.path.basename(path)) for path in self.former_paths)


def as_checkout(place: Place) -> "Checkout":
    from cavemem.store.placing import Checkout

    address = place.address or place.remote
    return Checkout(place.root, place.born, address, first_commit(place.root), remote=place.remote)


def is_there(checkout: "Checkout") -> bool:
    if not checkout.born:
        return os.path.isdir(checkout.path)
    now = locate(checkout.path)
    return (now.root, now.born) == (checkout.path, checkout.born)


def remotes_of(checkouts: "Sequence[Checkout]") -> list[str]:
    names = (name for one in checkouts for name in (one.remote, repository_at(one.address)))
    return list(dict.fromkeys(filter(None, names)))


class Projects(Queries):
    def unchanged(self, place: Place) -> tuple[int, int] | None:
        """The project and the id of a checkout that is just as it was stored. Most are."""
        query = """SELECT project, id FROM checkouts
                   WHERE path = ? AND born = ? AND address = ? AND NOT is_displaced"""
        return next(iter(self._db.rows(query, (place.root, place.born, place.address))), None)

    def find(self, place: Place) -> int | None:
        known = self.unchanged(place)
        return known[0] if known else self.placement(place).project or None

    def placement(self, place: Place) -> "Placement":
        from cavemem.store import placing

        return placing.place(as_checkout(place), self.checkouts(), self._claims(), is_there)

    def checkouts(self, project: int | None = None) -> "list[Checkout]":
        from cavemem.store.placing import Checkout

        query = f"""SELECT {", ".join(Checkout._fields)} FROM checkouts
                    WHERE ?1 IS NULL OR project = ?1 ORDER BY id"""
        return [Checkout(*row) for row in self._db.rows(query, (project,))]

    def earlier_checkouts(self, path: str) -> "list[Checkout]":
        """Those that were at this path, and have moved or been displaced."""
        query = "SELECT project, born FROM aliases WHERE kind = 'former path' AND value = ?"
        moved = self._db.rows(query, (path,))
        return [
            one
            for one in self.checkouts()
            if (one.project, one.born) in moved or (one.path == path and one.is_displaced)
        ]

    def folders(self) -> list[str]:
        return self._db.column("SELECT path FROM checkouts UNION SELECT worktree FROM sessions")

    def with_remote(self, remote: str) -> int | None:
        return self.find(Place("", "", remote=remote))

    def enclosing(self, folder: str) -> tuple[int, str] | None:
        """The nearest project above this folder, and its path."""
        query = """SELECT project FROM checkouts WHERE path = ?1 AND NOT is_displaced
                   UNION ALL SELECT project FROM aliases WHERE kind = 'path' AND value = ?1"""
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            project = self._db.value(query, (folder,))
            if project:
                return project, folder
        return None

    def create(self, name: str, uuid: str = "", split_from: str = "") -> int:
        insert = "INSERT INTO projects (uuid, name, split_from) VALUES (?, ?, ?)"
        values = (uuid or ids.uuid7(clock.now()), name, split_from)
        return self._db.run(insert, values).lastrowid or 0

    def rename(self, project: int, name: str, ts: int) -> None:
        """The later choice counts, in whichever order two arrive."""
        update = "UPDATE projects SET name = ?2, named_at = ?3 WHERE id = ?1 AND named_at <= ?3"
        self._db.run(update, (project, name, ts))

    def add_alias(self, project: int, kind: AliasKind, value: str) -> None:
        """An alias that another project has already stays with that project."""
        self._db.run("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, 0)", (kind, value, project))

    def drop_aliases(self, project: int, kind: AliasKind) -> None:
        self._db.run("DELETE FROM aliases WHERE project = ? AND kind = ?", (project, kind))

    def delete(self, project: int) -> None:
        """Delete a project whose records and sessions are gone."""
        for table in ("aliases", "checkouts"):
            self._db.run(f"DELETE FROM {table} WHERE project = ?", (project,))
        self._db.run("UPDATE checkouts SET doubt = 0 WHERE doubt = ?", (project,))
        self._db.run("DELETE FROM projects WHERE id = ?", (project,))

    def named(self, name: str) -> list[Project]:
        """Find projects by name, UUID or remote. Failing that, case is ignored, and old names count."""
        known = self.every()
        exact = [
            found
            for found in known
            if name in (found.name, found.uuid, *found.remotes, *found.merged)
        ]
        alike = [found for found in known if name.casefold() == found.name.casefold()]
        return exact or alike or [found for found in known if found.was_at(name)]

    def every(self) -> list[Project]:
        query = "SELECT id FROM projects ORDER BY name, id"
        return list(filter(None, map(self.by_id, self._db.column(query))))

    def by_id(self, project: int) -> Project | None:
        query = "SELECT id, uuid, name, records, named_at, split_from FROM projects WHERE id = ?"
        for row in self._db.rows(query, (project,)):
            paths = [one.path for one in self.checkouts(project) if not one.is_displaced]
            return Project(*row)._replace(
                paths=sorted({*paths, *self._aliases(project, "path")}),
                remotes=self.remotes(project),
                merged=self._aliases(project, "uuid"),
                former_paths=self._aliases(project, "former path"),
            )
        return None

    def with_uuid(self, uuid: str) -> int | None:
        """The project that has this UUID, or with which the one that had it was joined."""
        query = """SELECT id FROM projects WHERE uuid = ?1
                   UNION ALL SELECT project FROM aliases WHERE kind = 'uuid' AND value = ?1"""
        found: int | None = self._db.value(query, (uuid,))
        return found

    def checkout(self, project: int) -> Place:
        """One of the project's folders on this machine. Its paths are empty if there is none."""
        found = self.by_id(project)
        folder = next(filter(os.path.isdir, found.paths if found else ()), "")
        return Place(folder, folder)

    def names(self) -> dict[int, str]:
        return dict(self._db.rows("SELECT id, name FROM projects"))

    def remotes(self, project: int) -> list[str]:
        return sorted({*remotes_of(self.checkouts(project)), *self._aliases(project, "remote")})

    def _aliases(self, project: int, kind: AliasKind) -> list[str]:
        query = "SELECT value FROM aliases WHERE kind = ? AND project = ?"
        return self._db.column(query, (kind, project))

    def _claims(self) -> "list[Claim]":
        from cavemem.store.placing import Claim

        query = "SELECT DISTINCT project FROM aliases WHERE kind IN ('path', 'remote') ORDER BY 1"
        claims = [
            Claim(project, self._aliases(project, "path"), self._aliases(project, "remote"))
            for project in self._db.column(query)
        ]
        only_named = """SELECT id, name FROM projects WHERE id NOT IN (SELECT project FROM checkouts)
                        AND id NOT IN (SELECT project FROM aliases WHERE kind != 'uuid')"""
        return claims + [Claim(id_, name=name) for id_, name in self._db.rows(only_named)]
