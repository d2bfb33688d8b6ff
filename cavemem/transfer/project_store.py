"""Giving a project a store of its own."""

import os
from typing import NamedTuple

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home, project_store
from cavemem.base.project import Place
from cavemem.forgetting import erasing
from cavemem.store import Store
from cavemem.transfer import export
from cavemem.transfer.merge import Merger
from cavemem.transfer.sink import Sink


class Created(NamedTuple):
    database: str
    moved: int
    warnings: list[str]


def create(main_home: Home, place: Place, adopt: bool) -> Created:
    """Register `.cavemem/` at the project's root, and move the project's records there.

    Running it again finishes a move that was interrupted.
    """
    path = project_store(place.root)
    if main_home.database == path:
        raise CavememError("This is cavemem's own home. Run `cavemem init` inside a project.")
    with Store.open(main_home) as main:
        if main_home.serving(place) is main_home:
            _check(main, place, adopt)
            main_home.register_store(place)  # first, so that new events go to the new store
        main.drain()
        moved = _move(main, main.projects.find(place), main_home.using(path), place)
        return Created(path, moved, erasing.finish(main))


def _check(main: Store, place: Place, adopt: bool) -> None:
    folder = os.path.dirname(project_store(place.root))
    if os.path.islink(folder) or (files.names_in(folder) and not adopt):
        raise CavememError(
            f"{folder} exists already, and may have come with a clone. Remove it, or pass --adopt "
            "if it is a folder that you made."
        )
    project = main.projects.find(place)
    if project and main.sharing.has_links(project):
        raise CavememError(
            "This project shares memory with a team, which a store of its own cannot do. "
            "Run `cavemem team leave` first."
        )


def _move(main: Store, project: int | None, own: Home, place: Place) -> int:
    own.prepare_store_folder()
    ids = []
    with main.snapshot(), Sink(own, route=False) as sink:
        merger = Merger(sink)
        # With no project, the tombstones still go: an import must not bring their records back.
        for row in export.rows([main], [project] if project else []):
            merger.take(row)
            if row["type"] == "observation":
                ids.append(row["id"])
        merger.finish()
        owner = sink.project_of(place)
        for earlier in set(owner.store.projects.names()) - {owner.project}:  # of an adopted store
            owner.store.regrouping.merge(earlier, owner.project)
    with main.transaction():
        for id_ in ids:
            for record in main.records.by_ids([id_]):
                main.erasure.delete(record)  # it has only moved, so it gets no tombstone
        if project:
            main.retention.delete_project_if_empty(project)
    return len(ids)
