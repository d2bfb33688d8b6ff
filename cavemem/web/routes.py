"""The REST API. A route's signature and return type also make its part of the OpenAPI document."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from cavemem.context.tokens import estimate
from cavemem.doctor import examine
from cavemem.install.installer import Installer
from cavemem.memory import Memory, listings, replies, views
from cavemem.memory.workspace import record_named
from cavemem.plugin.host import installed
from cavemem.server.tool_sets import safe_tools
from cavemem.server.tools import Effect, Result, Tool
from cavemem.store import Store
from cavemem.web import replies as rest


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    tool: Tool

    @property
    def reply(self) -> type:
        found: type = self.tool.function.__annotations__["return"]
        return found


ROUTES: list[Route] = []
Handler = Callable[..., Result]


def route(method: str, path: str) -> Callable[[Handler], Handler]:
    def register(function: Handler) -> Handler:
        effect: Effect = "reads" if method == "GET" else "writes"
        ROUTES.append(Route(method, f"/api{path}", Tool(function, effect, in_project=True)))
        return function

    return register


@route("GET", "/projects")
def projects(memory: Memory) -> rest.Projects:
    """Every project. Pass its `ref` as `project` to the other routes."""
    workspace = memory.workspace
    listed: list[rest.Project] = []
    for home in workspace.main_home.every_store():
        with Store.open(home) as store:
            store.catch_up()
            found = listings.projects(store)
        for project in found:
            ref = project["id"]
            if home is not workspace.main_home:  # a store of its own is found by its project's path
                ref = os.path.dirname(os.path.dirname(home.database))
            is_here = home.database == workspace.home.database
            current = is_here and workspace.place.root in project["paths"]
            listed.append({**project, "ref": ref, "current": current})
    return {"projects": listed}


@route("GET", "/search")
def search(
    memory: Memory,
    query: str,
    limit: int = 20,
    offset: int = 0,
    type: str | None = None,
    status: str | None = None,
    since: str | None = None,
    before: str | None = None,
    all_projects: bool = False,
) -> rest.Hits:
    """Records that match any of the query's words, or its meaning."""
    hits = memory.search(
        query,
        offset + limit,
        type=type,
        status=status,
        since=since,
        before=before,
        all_projects=all_projects,
    )
    return {"hits": hits[offset:]}


@route("GET", "/recall")
def recall(memory: Memory, query: str, limit: int | None = None) -> replies.Recall:
    """Only what really matches, compressed."""
    return memory.recall(query, limit)


@route("POST", "/remember")
def remember(
    memory: Memory,
    text: str,
    type: str | None = None,
    topic: str | None = None,
    files: list[str] | None = None,
    scope: Literal["project", "global"] = "project",
) -> replies.Saved:
    """Save text. It supersedes the current record on the same topic."""
    return memory.remember(text, type, topic, files or (), everywhere=scope == "global")


@route("GET", "/records")
def records(
    memory: Memory, type: str = "", status: str | None = None, limit: int = 50, offset: int = 0
) -> rest.Records:
    """Records of these comma-separated types, the newest first. By default, those saved explicitly."""
    kinds = filter(None, type.split(","))
    return {"records": memory.records(*kinds, status=status, limit=limit, offset=offset)}


@route("GET", "/records/{id}")
def record(memory: Memory, id: str) -> rest.OneRecord:
    """One record, whole."""
    return {"record": views.whole(record_named(memory.workspace.store, id))}


@route("DELETE", "/records/{id}")
def forget(memory: Memory, id: str) -> replies.Forgotten:
    """Delete a record for good."""
    return memory.forget(id)


@route("POST", "/records/{id}/review")
def review(
    memory: Memory,
    id: str,
    action: Literal["confirm", "reject", "deprecate", "resolve"],
    resolution: str | None = None,
) -> replies.Reviewed:
    """Change a record's status; reject deletes it."""
    return memory.review(id, action, resolution)


@route("GET", "/sessions")
def sessions(memory: Memory, limit: int = 50, offset: int = 0) -> rest.Sessions:
    """The project's sessions, the latest first."""
    return {"sessions": listings.session_page(memory.workspace, limit, offset)}


@route("GET", "/sessions/{id}")
def session(memory: Memory, id: str, limit: int = 50, offset: int = 0) -> replies.SessionRecords:
    """A session's records, in order."""
    return listings.session_records(memory.workspace.store, id, limit, offset)


@route("GET", "/briefing")
def briefing(memory: Memory) -> rest.Briefing:
    """What the next session will be told, and the project's records by kind."""
    text = memory.briefing()
    return {"text": text, "tokens": estimate(text), "counts": listings.counts(memory.workspace)}


@route("GET", "/activity")
def activity(memory: Memory, days: int = 30) -> rest.Activity:
    """Captured records by day and IDE, up to the latest work."""
    return {"days": listings.activity(memory.workspace, days)}


@route("GET", "/injections")
def injections(memory: Memory, limit: int = 50, offset: int = 0) -> replies.Injections:
    """What sessions were told automatically, and its estimated cost."""
    return listings.injections(memory.workspace, limit, offset)


@route("GET", "/health")
def health(memory: Memory) -> rest.Health:
    """Doctor's checks, which take a second or so for each IDE, and the store at a glance."""
    installer = Installer(memory.workspace.main_home, installed(), safe_tools, repairing=True)
    checks: list[rest.Check] = [
        {
            "ide": ide,
            "name": found.name,
            "status": found.status,
            "detail": found.detail,
            "fix": found.fix,
        }
        for ide, found in examine.checks(installer, ())
    ]
    return {"checks": checks, "store": memory.overview()}
