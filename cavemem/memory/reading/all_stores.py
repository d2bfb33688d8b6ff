"""Questions about all projects, which also reach those that have a store of their own."""

import os

from cavemem.base.home import Home
from cavemem.memory import replies
from cavemem.memory.arguments import checked_limit
from cavemem.memory.notes import reviews
from cavemem.memory.paging import Listed
from cavemem.memory.reading import listings, retrieval
from cavemem.memory.workspace import Workspace
from cavemem.store.listings import SessionFilter
from cavemem.store.model import GLOBAL
from cavemem.store.paging import Page
from cavemem.store.scope import Scope


def _ref(home: Home, project_uuid: str) -> str:
    """What names a project to any front end. A store of its own is found by its project's path."""
    if home.is_project_store():
        return os.path.dirname(os.path.dirname(home.database))
    return project_uuid


def search(
    workspace: Workspace, query: str, scope: Scope, limit: int, semantic: bool
) -> retrieval.Found:
    """A hit from another project has the `ref` that opens it there."""
    if scope.project is not None:
        return retrieval.search(workspace, query, scope, limit, semantic)
    hits: list[replies.Hit] = []
    note = ""
    for each in workspace.in_every_store():
        found = retrieval.search(each, query, scope, limit, semantic)
        near = (GLOBAL, workspace.project_id()) if each is workspace else ()
        refs = _references(each, [hit["id"] for hit in found.hits], apart_from=near)
        for hit in found.hits:
            if hit["id"] in refs:
                hit["ref"] = refs[hit["id"]]
        hits += found.hits
        note = note or found.note
    hits.sort(key=lambda hit: -hit["score"])
    return retrieval.Found(hits[: checked_limit(limit, 1)], note)


def sessions(
    workspace: Workspace, scope: Scope, page: Page, wanted: SessionFilter
) -> Listed[replies.Session]:
    """Only one project's sessions have a next page."""
    if scope.project is not None:
        return listings.sessions(workspace.store, scope, page, wanted)
    found = []
    for each in workspace.in_every_store():
        found += listings.sessions(each.store, scope, page, wanted).items
    found.sort(key=lambda session: session["active_at"], reverse=True)
    return Listed(found[: page.limit], None)


def projects(workspace: Workspace) -> list[replies.Project]:
    listed: list[replies.Project] = []
    for each in workspace.in_every_store():
        for project in listings.projects(each.store):
            current = each is workspace and workspace.place.root in project["paths"]
            listed.append({**project, "ref": _ref(each.home, project["id"]), "current": current})
    return listed


def proposals(workspace: Workspace, all_projects: bool) -> replies.Proposals:
    found = []
    for each in workspace.in_every_store():
        pending = reviews.proposals(each, all_projects=True)
        ids = [proposal["record"]["id"] for proposal in pending if each is not workspace]
        refs = _references(each, ids)
        for proposal in pending:
            if proposal["record"]["id"] in refs:
                proposal["ref"] = refs[proposal["record"]["id"]]
            found.append(proposal)
    shown = found if all_projects else reviews.proposals(workspace, all_projects=False)
    return {"proposals": shown, "elsewhere": len(found) - len(shown)}


def _references(
    workspace: Workspace, ids: list[int], apart_from: tuple[int, ...] = ()
) -> dict[int, str]:
    """The `ref` of each record's project. A global one is reached through cavemem's own folder."""
    records = [one for one in workspace.store.records.by_ids(ids) if one.project not in apart_from]
    uuids = {one.id: one.uuid for one in workspace.store.projects.every()} if records else {}
    folder = workspace.main_home.folder
    return {one.id: _ref(workspace.home, uuids.get(one.project, folder)) for one in records}
