"""Projects, and the paths and remotes by which they are known."""

from typing import NamedTuple

from cavemem.base import clock, ids
from cavemem.base.project import Place
from cavemem.store.database import Database


class Project(NamedTuple):
    id: int
    uuid: str
    name: str
    records: int
    paths: list[str]
    remotes: list[str]


def find(db: Database, place: Place) -> int | None:
    by_path = _alias(db, "path", place.root)
    if by_path and not _replaced(db, place, *by_path):
        return by_path[0]
    if by_remote := _alias(db, "remote", place.remote):
        return by_remote[0]
    # One known only by name, as from an import, goes to the first folder of that name.
    homeless = "SELECT id FROM projects WHERE name = ? AND id NOT IN (SELECT project FROM aliases)"
    return next((row[0] for row in db.execute(homeless, (place.name,)).fetchall()), None)


def ensure(db: Database, place: Place) -> int:
    project = find(db, place) or create(db, place.name)
    if _alias(db, "path", place.root) != (project, place.born):
        db.execute(
            "REPLACE INTO aliases VALUES ('path', ?, ?, ?)", (place.root, project, place.born)
        )
    if place.remote:
        add_alias(db, project, "remote", place.remote)
    return project


def create(db: Database, name: str, uuid: str = "") -> int:
    insert = "INSERT INTO projects (uuid, name) VALUES (?, ?)"
    return db.execute(insert, (uuid or ids.uuid7(clock.now()), name)).lastrowid or 0


def add_alias(db: Database, project: int, kind: str, value: str) -> None:
    """An alias that another project has already stays with it."""
    db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, 0)", (kind, value, project))


def delete(db: Database, project: int) -> None:
    """Its records and sessions must have gone."""
    db.execute("DELETE FROM aliases WHERE project = ?", (project,))
    db.execute("DELETE FROM projects WHERE id = ?", (project,))


def named(db: Database, name: str) -> list[Project]:
    """By name, UUID or remote; exactly if any matches so, else whatever the case."""
    known = every(db)
    exact = [p for p in known if name in (p.name, p.uuid, *p.remotes)]
    return exact or [p for p in known if name.casefold() == p.name.casefold()]


def every(db: Database) -> list[Project]:
    found = {
        row[0]: Project(row[0], row[1], row[2], row[3], [], [])
        for row in db.execute("SELECT id, uuid, name, records FROM projects ORDER BY name, id")
    }
    for kind, value, owner in db.execute("SELECT kind, value, project FROM aliases").fetchall():
        if project := found.get(owner):
            (project.paths if kind == "path" else project.remotes).append(value)
    return list(found.values())


def _alias(db: Database, kind: str, value: str) -> tuple[int, int] | None:
    query = "SELECT project, born FROM aliases WHERE kind = ? AND value = ?"
    row: tuple[int, int] | None = db.execute(query, (kind, value)).fetchone()
    return row


def _replaced(db: Database, place: Place, project: int, born: int) -> bool:
    """Whether a clone of something else now stands where the project stood."""
    if not (place.remote and born and born != place.born):
        return False
    query = "SELECT value FROM aliases WHERE kind = 'remote' AND project = ?"
    remotes = [value for (value,) in db.execute(query, (project,))]
    return bool(remotes) and place.remote not in remotes
