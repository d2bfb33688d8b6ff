"""`forget`: choosing the records, in every store that may hold them."""

from collections.abc import Iterable, Iterator, Sequence

from cavemem.base import clock, files
from cavemem.base.ids import digest
from cavemem.base.text import one_line, well_formed
from cavemem.forgetting import erasing
from cavemem.forgetting.erasing import Erased
from cavemem.memory import replies, views
from cavemem.memory.arguments import Selection
from cavemem.memory.workspace import Workspace, record_named
from cavemem.privacy import secret_files
from cavemem.store import Store
from cavemem.store.model import GLOBAL, Record
from cavemem.store.projects import Project
from cavemem.store.steps import Command, Edit, Plan, Read
from cavemem.store.tombstones import Dated, keys_left_by, session_key, summaries_key

_PREVIEWS = 5
_PREVIEW_WIDTH = 70
_PREVIEW_LEAD = 25  # characters before the text that was looked for


def forget(store: Store, references: Iterable[int | str]) -> replies.Forgotten:
    erasing.prepare(store)
    # Asking again, after a `forget` that was killed, is no mistake.
    resumed = {form: id_ for id_ in store.erasure.resumed for form in (str(id_), views.handle(id_))}
    asked = [str(reference) for reference in references]
    with store.transaction():
        withdrawn = [name for name in asked if name not in resumed and _withdraw(store, name)]
        gone = {*resumed, *withdrawn}
        erased = erasing.delete(store, [record_named(store, n).id for n in asked if n not in gone])
    earlier = [views.handle(resumed[name]) for name in asked if name in resumed]
    reply = _reply([erased], erasing.finish(store) + _other_versions(store, erased.records))
    reply["forgotten"] = [*earlier, *reply["forgotten"], *withdrawn]
    return reply


def previews(store: Store, names: Sequence[int | str], around: str = "") -> list[str]:
    """A line for each of the first few records, so that the user can notice a mistake."""
    lines = []
    for record in filter(None, map(store.records.find, names[:_PREVIEWS])):
        start = max(record.text.lower().find(around.lower()) - _PREVIEW_LEAD, 0)
        text = f"…{record.text[start:]}" if start else record.text
        lines.append(f"#{record.id} {one_line(text, _PREVIEW_WIDTH)}")
    return lines


def preview_selected(workspace: Workspace, selection: Selection) -> tuple[int, list[str]]:
    """How many records would go, and the first few of each store."""
    count, lines = 0, []
    for store, ids in _selected(workspace, selection):
        count += len(ids)
        lines += previews(store, ids, selection.phrase)
    return count, lines


def _selected(workspace: Workspace, selection: Selection) -> Iterator[tuple[Store, list[int]]]:
    """Each store that is concerned, with its records. It is closed when the next is asked for."""
    for each in workspace.in_every_store():
        store = each.store
        project = (
            workspace.project_id() if each is workspace else store.projects.find(workspace.place)
        )
        erasing.prepare(store)
        if selection.session_project:
            if each is workspace:
                rows = store.sessions.named(selection.session)
                (row,) = (row for row in rows if row.project == selection.session_project)
                yield (
                    store,
                    erasing.with_versions(store, store.records.ids_of(row.key, with_hidden=True)),
                )
        elif selection.session:
            ids = store.records.ids_in_session(well_formed(selection.session), with_hidden=True)
            yield store, erasing.with_versions(store, ids)
        elif not selection.phrase:
            ids = [id_ for id_, _, _ in store.records.times_in(project)] if project else []
            yield store, erasing.with_versions(store, ids)
        elif selection.all_projects:
            yield store, _matching(store, selection.phrase, None)
        elif each is workspace:
            yield store, _matching(store, selection.phrase, project)


def forget_selected(workspace: Workspace, selection: Selection) -> replies.Forgotten:
    keys = _tombstones_of(workspace, selection)
    erased, warnings = [], []
    for store, ids in _selected(workspace, selection):
        with store.transaction():
            store.tombstones.add_dated(Dated(key, clock.now()) for key in keys)
            erased.append(erasing.delete(store, ids, selection.phrase))
            if keys:
                erasing.delete_names(store)
        warnings += erasing.finish(store) + _other_versions(store, erased[-1].records)
    return _reply(erased, warnings)


def _tombstones_of(workspace: Workspace, selection: Selection) -> list[int]:
    store, name = workspace.store, well_formed(selection.session)
    if selection.phrase:
        return []
    part = store.projects.by_id(selection.session_project)
    if part and len(store.sessions.named(name)) > 1:
        # Its folders still name the part after the project has been split.
        folders = [row.worktree for row in store.sessions.named(name) if row.project == part.id]
        places = [part.uuid, *filter(None, folders)]
        return [*(session_key(name, where) for where in places), summaries_key(name)]
    if name:
        return [session_key(name), summaries_key(name)]
    project = _project(workspace)
    for path in project.paths:
        files.remove(secret_files.index_path(workspace.home.folder, path))
    return keys_left_by(project) + _keys_of_sessions(store, project.id)


def _project(workspace: Workspace) -> Project:
    """With every folder in which it is known. Its past may be only in transcripts, and not stored."""
    store, place = workspace.store, workspace.place
    project = store.projects.by_id(workspace.project_id())
    project = project or Project(GLOBAL, "", place.name)
    sessions = store.sessions.every(project.id)
    paths = [*project.paths, place.root, place.worktree, *(one.worktree for one in sessions)]
    # What another project has too, as after a split, must not cover that one's records.
    others = [one for one in store.projects.every() if one.id != project.id]
    taken = {"", *(name for one in others for name in (*one.paths, *one.remotes))}
    return project._replace(
        paths=sorted(set(paths) - taken),
        remotes=sorted({*project.remotes, *place.remotes} - taken),
        former_paths=sorted(set(project.former_paths) - taken),
    )


def _keys_of_sessions(store: Store, project: int) -> list[int]:
    """A transcript may name a folder that no longer shows its project. Its session's id still does."""
    names = [session.id for session in store.sessions.every(project)]
    only_here = [name for name in names if len(store.sessions.named(name)) == 1]
    return [*map(session_key, only_here), *map(summaries_key, names)]


def _matching(store: Store, phrase: str, project: int | None) -> list[int]:
    """The records of the project, and the global ones, that hold the text anywhere."""
    wanted = phrase.casefold()
    ids = []
    for record in store.records.stream():
        if project is not None and record.project not in (GLOBAL, project):
            continue
        if any(wanted in held.casefold() for held in _texts_of(record)):
            ids.append(record.id)
    return ids


def _texts_of(record: Record) -> Iterator[str]:
    details = record.details
    yield from (record.text, record.topic or "", *details.files, *details.hashes)
    yield from _strings_in([details.attributes, details.history])
    match record.step:
        case Edit(paths) | Read(paths):
            yield from paths
        case Command(folder=folder):
            yield folder
        case Plan(items):
            yield from (item.text for item in items)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings_in(item)


def _withdraw(store: Store, name: str) -> bool:
    """A shared record that retention has pruned here is still on the team's server."""
    name = well_formed(name)
    link = None if store.records.find(name) else store.sharing.pruned(name)
    if link:
        store.tombstones.add([digest(link.uuid)])
        store.sharing.note_change_of(link.uuid)
    return link is not None


def _reply(erased: list[Erased], warnings: list[str]) -> replies.Forgotten:
    reply: replies.Forgotten = {"forgotten": _handles(one.records for one in erased)}
    if any(one.summaries for one in erased):
        reply["summaries"] = _handles(one.summaries for one in erased)
    if any(one.backups for one in erased):
        reply["deleted_backups"] = [path for one in erased for path in one.backups]
    for old in (record for one in erased for record in one.deprecated):
        warnings.append(
            f"#{old.id}, which it had replaced, stays deprecated. "
            f"`cavemem edit {old.id} --restore` makes it apply again."
        )
    if warnings:
        reply["warnings"] = warnings
    return reply


def _handles(lists: Iterable[list[Record]]) -> list[str]:
    return [views.handle(record.id) for records in lists for record in records]


def _other_versions(store: Store, forgotten: list[Record]) -> list[str]:
    """An edit keeps the text that it replaced, which the user may want gone too."""
    left: dict[int, None] = {}
    for record in forgotten:
        if record.details.version_of:
            left |= dict.fromkeys(
                old.id for old in store.knowledge.versions(record.project, record)
            )
    if not left:
        return []
    return [f"Other versions are kept. `cavemem forget {' '.join(map(str, left))}` deletes them."]
