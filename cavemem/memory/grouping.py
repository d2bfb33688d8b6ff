"""The user's say in which checkouts are one project: joining, splitting and naming."""

import os
from contextlib import closing

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.project import Place, locate
from cavemem.base.text import one_line, well_formed
from cavemem.context import doubts
from cavemem.memory import replies
from cavemem.memory.workspace import Workspace
from cavemem.store import Store

_MAX_NAME = 100


def merge(workspace: Workspace, source: str) -> replies.Merged:
    own = workspace.store.projects.by_id(workspace.project_id())
    path = os.path.normpath(os.path.join(workspace.cwd, os.path.expanduser(source)))
    is_own_name = own and workspace.store.projects.named(source) == [own] and own.was_at(source)
    if own and (is_own_name or (own.was_at(path) and not os.path.exists(path))):
        return {"moved": 0}  # its memory has followed the move by itself
    with closing(Workspace(workspace.home, workspace.cwd, source)) as other:
        old = other.project_id()
        if not old or other.home.database != workspace.home.database:
            raise CavememError(f"This store holds nothing of {source}. See `cavemem project list`.")
    store = workspace.store
    with store.transaction():
        new = workspace.project_id()
        if workspace.place.root:
            new = store.checkouts.ensure(workspace.place).project
        if old == new:
            raise CavememError(
                "Those are one project already. `cavemem project list` lists the others."
            )
        moved = store.regrouping.merge(old, new)
        store.regrouping.pin(new)
    return {"moved": moved}


def split(workspace: Workspace, folder: str) -> replies.Split:
    store = workspace.store
    place = locate(os.path.join(workspace.cwd, os.path.expanduser(folder)))
    with store.transaction():
        if not (
            store.projects.find(place) and (os.path.isdir(place.root) or _is_stored(store, place))
        ):
            raise CavememError(
                f"{place.root} is no checkout of a known project. `cavemem project list` lists them."
            )
        checkout = store.checkouts.ensure(place)
        project = checkout.project
        before = store.projects.by_id(project)
        if before and list(before.paths) != [checkout.path]:
            project = store.regrouping.move_checkout(checkout, 0)
        elif not checkout.doubt:
            raise CavememError(f"{place.root} is a project of its own already.")
        store.regrouping.pin(project)
        after = store.projects.by_id(project)
    assert after
    return {"project": after.name, "moved": after.records if project != checkout.project else 0}


def _is_stored(store: Store, place: Place) -> bool:
    return store.projects.placement(place).checkout is not None


def rename(workspace: Workspace, name: str) -> replies.Renamed:
    name = well_formed(name).strip()
    # `--project` would take such a name for a path.
    if (
        name != one_line(name, _MAX_NAME)
        or name[:1] in ("", "~")
        or name in (".", "..")
        or os.path.isabs(name)
    ):
        raise CavememError(
            f"A project's name is one line of 1 to {_MAX_NAME} characters, and is no path."
        )
    store = workspace.store
    with store.transaction():
        project = workspace.ensure_project()
        if any(other.id != project for other in store.projects.named(name)):
            raise CavememError(
                f"Another project is named {name!r}. `cavemem project merge` joins two."
            )
        store.projects.rename(project, store.gate.text(name), clock.now())
    return {"project": name}


def advice(workspace: Workspace, name: str) -> list[str]:
    """How to join this project with those that may be the same."""
    doubt = doubts.about(workspace.store, workspace.place)
    return [doubt] if doubt else _unmatched(workspace.store, name)


def _unmatched(store: Store, name: str = "") -> list[str]:
    """For the projects from other machines that have no remote, or for those of this name."""
    found = []
    for project in store.projects.every():
        if project.remotes or (name and project.name.casefold() != name.casefold()):
            continue
        latest = store.sessions.only_elsewhere(project.id)
        if latest and latest.elsewhere and not project.merged:
            # Several projects can have one name, so the folder says which is meant.
            folder = f"in {latest.worktree} " if latest.worktree else ""
            found.append(
                f"The project {project.name}, {folder}on {latest.elsewhere.name}, has no git remote, so it "
                "cannot be matched with a folder here. To join the two, run this in the project's "
                f"folder on this machine: `cavemem project merge {project.uuid}`"
            )
    return found
