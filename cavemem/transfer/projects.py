"""Finding the project here that a row from elsewhere describes."""

from collections.abc import Mapping
from typing import Any

from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.store import Store
from cavemem.store.projects import remotes_of
from cavemem.transfer.sink import Owner, Sink
from cavemem.transfer.values import text_in, texts_in, time_in


def take(sink: Sink, row: Mapping[str, Any]) -> Owner:
    """Create the project if it is new, and note its paths and remotes."""
    uuid = well_formed(text_in(row, "uuid", required=True))
    paths, remotes, merged = (
        [well_formed(text) for text in texts_in(row, key)] for key in ("paths", "remotes", "merged")
    )
    # A path at which another repository is now checked out says nothing about this project.
    places = [locate(path)._replace(root=path) for path in paths]
    places = [place for place in places if _may_be_same(remotes, place.remotes)]
    store = sink.use(_store_for(sink, places))
    split_from = well_formed(text_in(row, "split_from"))
    apart = {store.projects.with_uuid(one) for one in [split_from, *texts_in(row, "apart_from")]}
    project = _joined(store, [uuid, *merged])
    if project and remotes and not store.sharing.has_links(project):
        store.projects.drop_aliases(project, "remote")  # it may have another by now
    project = project or _matching(store, places, remotes, apart)
    name = well_formed(text_in(row, "name")) or uuid
    project = project or store.projects.create(name, uuid, split_from)
    project = _joined_by_new_remote(sink, store, project, remotes, apart)
    if named_at := time_in(row, "named_at"):
        store.projects.rename(project, name, named_at)
    here = store.projects.checkouts()
    for path in {place.root for place in places} - {one.path for one in here}:
        store.projects.add_alias(project, "path", path)
    for remote in set(remotes) - set(remotes_of(store.projects.checkouts(project))):
        store.projects.add_alias(project, "remote", remote)
    for other in merged:
        store.projects.add_alias(project, "uuid", other)
    return Owner(store, project)


def follow_split(owner: Owner, session: str) -> None:
    """A session that has gone with its checkout on another machine goes along here too."""
    store, project = owner.store, owner.store.projects.by_id(owner.project)
    former = project and project.split_from and store.projects.with_uuid(project.split_from)
    if former and former != owner.project:
        rows = [row for row in store.sessions.named(session) if row.project == former]
        left = [row for row in rows if row.worktree == owner.place.worktree]
        if left:
            store.regrouping.move_sessions(left, owner.project)


def _store_for(sink: Sink, places: list[Place]) -> Store:
    main = sink.main_store()
    for store in map(sink.store_of, places):
        if store is not main:
            return store
    return main


def _joined(store: Store, uuids: list[str]) -> int | None:
    """Projects that the user joined on another machine are joined here too."""
    known = sorted({id_ for id_ in map(store.projects.with_uuid, uuids) if id_})
    for other in known[1:]:
        store.regrouping.merge(other, known[0])
    return next(iter(known), None)


def _joined_by_new_remote(
    sink: Sink, store: Store, project: int, remotes: list[str], apart: set[int | None]
) -> int:
    """A repository may have got its remote, here or there, since its project was made."""
    known = [one for one in store.projects.every() if one.id == project or one.id not in apart]
    bare = [one for one in known if not one.remotes]
    joining = {one.id for one in bare if any(sink.remote_at(path) in remotes for path in one.paths)}
    holders = [one.id for one in known if not set(remotes).isdisjoint(one.remotes)]
    if holders and any(one.id == project for one in bare):
        joining.add(project)
        project = holders[0]
    for other in sorted(joining - {project}):
        store.regrouping.merge(other, project)
    return project


def _matching(
    store: Store, places: list[Place], remotes: list[str], apart: set[int | None]
) -> int | None:
    paths = {place.root for place in places}
    known = [one for one in store.projects.every() if one.id not in apart]
    candidates = list(map(store.projects.with_remote, remotes))
    candidates += [one.id for one in known if paths & {*one.paths, *one.former_paths}]
    candidates += [store.projects.find(place) for place in places]
    for project in candidates:
        if (
            project
            and project not in apart
            and _may_be_same(remotes, store.projects.remotes(project))
        ):
            return project
    return None


def _may_be_same(remotes: list[str], others: list[str]) -> bool:
    """Two repositories differ for certain only if both have remotes, and they share none."""
    if not any(remotes) or not any(others):
        return True
    return not set(remotes).isdisjoint(others)
