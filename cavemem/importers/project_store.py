"""Giving a project a store of its own."""

import os

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.home import project_store
from cavemem.importers import export
from cavemem.importers.jsonl import Reader
from cavemem.importers.sink import Sink
from cavemem.memory import Memory
from cavemem.memory.views import Json
from cavemem.store import sharing


def create(memory: Memory, adopt: bool) -> Json:
    """Register `.cavemem/` at the project's root, and move the project's records there."""
    place, main = memory.place, memory.main_home
    path = project_store(place.root)
    folder = os.path.dirname(path)
    if memory.home.database == path:
        if main.database == path:
            raise CavememError("This is cavemem's own home. Run `cavemem init` inside a project.")
        return {"database": path, "moved": 0}
    if os.path.islink(folder) or (files.names_in(folder) and not adopt):
        raise CavememError(
            f"{folder} exists already, and may have come with a clone. Remove it, or pass --adopt "
            "if it is a folder that you made."
        )
    if any(sharing.link_of(memory.db, memory.record(id_).uuid) for id_ in memory.matching()):
        raise CavememError(
            "This project shares memory with a team, which a store of its own cannot do."
        )
    files.write_private(os.path.join(folder, ".gitignore"), b"*\n")
    main.register_store(place)  # first, so that events from now on go to the new store
    ids = memory.matching()
    with Memory(place.worktree, home=main.folder, db=main.database) as own, Sink(own) as sink:
        reader = Reader(sink)
        for row in export.rows(memory.db, only=memory.project_id()) if ids else ():
            reader.row(row)
        reader.finish()
    memory.forget(*ids)
    return {"database": path, "moved": len(ids)}
