"""Questions about all projects, which also reach those that have a store of their own."""

import os

from cavemem.base.home import Home
from cavemem.memory import replies
from cavemem.memory.arguments import checked_limit
from cavemem.memory.notes import reviews
from cavemem.memory.reading import listings, retrieval
from cavemem.memory.workspace import Workspace
from cavemem.store.scope import Scope
from cavemem.store.sessions import SessionFilter


def _ref(home: Home, project_uuid: str) -> str:
    """What names a project to any front end. A store of its own is found by its project's path."""
    if home.is_project_store():
        return os.path.dirname(os.path.dirname(home.database))
    return project_uuid


def search(
    workspace: Workspace, query: str, scope: Scope, limit: int | None, semantic: bool
) -> retrieval.Found:
    """Each store numbers its own records, so a hit from another has the `ref` that opens it."""
    if scope.project is not None:
        return retrieval.search(workspace, query, scope, limit, semantic)
    hits: list[replies.Hit] = []
    note = ""
    for each in workspace.in_every_store():
        found = retrieval.search(each, query, scope, limit, semantic)
        if each is not workspace:
            for hit in found.hits:
                hit["ref"] = _reference_of(each, hit["id"])
        hits += found.hits
        note = note or found.note
    if any("ref" in hit for hit in hits):
        hits.sort(key=lambda hit: (hit["score"], hit["ts"]), reverse=True)
    limit = checked_limit(limit, workspace.settings["search.defaultLimit"])
    return retrieval.Found(hits[:limit], note)


def sessions(
    workspace: Workspace, scope: Scope, limit: int, wanted: SessionFilter
) -> list[replies.Session]:
    if scope.project is not None:
        return listings.sessions(workspace.store, scope, limit, wanted)
    found = []
    for each in workspace.in_every_store():
        found += listings.sessions(each.store, scope, limit, wanted)
    return sorted(found, key=lambda session: session["active_at"], reverse=True)[:limit]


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
        for proposal in reviews.proposals(each, all_projects=True):
            if each is not workspace:
                proposal["ref"] = _reference_of(each, proposal["record"]["id"])
            found.append(proposal)
    shown = found if all_projects else reviews.proposals(workspace, all_projects=False)
    return {"proposals": shown, "elsewhere": len(found) - len(shown)}


def _reference_of(workspace: Workspace, record_id: int) -> str:
    """A global record is reached through the folder that holds cavemem's own files."""
    record = workspace.store.records.find(record_id)
    for project in workspace.store.projects.every():
        if record and project.id == record.project:
            return _ref(workspace.home, project.uuid)
    return _ref(workspace.home, workspace.main_home.folder)
