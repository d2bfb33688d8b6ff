"""The REST API. A route's signature and return type also make its part of the OpenAPI document."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from cavemem.base import clock
from cavemem.base.errors import CavememError, Outdated
from cavemem.context.tokens import estimate
from cavemem.doctor import examine
from cavemem.install.installer import Installer
from cavemem.memory import (
    paging,
    replies,
)
from cavemem.memory.arguments import Filter, Group
from cavemem.memory.facade import Memory
from cavemem.plugin.installed import installed
from cavemem.server.tool_sets import safe_tools
from cavemem.server.tools import Effect, Result, Tool
from cavemem.store.listings import SessionFilter
from cavemem.web import markup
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
    return {"projects": memory.every_project()}


@route("GET", "/search")
def search(
    memory: Memory,
    query: str = "",
    limit: int = 20,
    offset: int = 0,
    type: str | None = None,
    status: str | None = None,
    since: str | None = None,
    before: str | None = None,
    all_projects: bool = False,
    file: str | None = None,
    ide: str | None = None,
    session_id: str | None = None,
) -> rest.Hits:
    """Records that match any of the query's words, or its meaning. With a file or a time, the query
    may be empty."""
    if not (query or file or since or before):
        raise CavememError("Give a query, or else file, since or before.")
    wanted = Filter(type, status, since, before, file, all_projects, ide, session_id)
    return {"hits": memory.find(query, wanted, limit, offset=offset).hits}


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
    memory: Memory,
    type: str = "",
    status: str | None = None,
    limit: int = 50,
    offset: int = 0,
    cursor: str = "",
) -> rest.Records:
    """Records of these comma-separated types, the newest first. By default, those saved explicitly."""
    kinds = filter(None, type.split(","))
    found = memory.page_of_records(kinds, status, paging.page(limit, offset, cursor))
    return {"records": found.items, "next": found.next}


@route("GET", "/notes")
def notes(
    memory: Memory, type: str = "", limit: int = 50, offset: int = 0, cursor: str = ""
) -> rest.Records:
    """The saved notes and rules that apply, and the answered questions, the newest first."""
    kinds = filter(None, type.split(","))
    found = memory.notes(kinds, paging.page(limit, offset, cursor))
    return {"records": found.items, "next": found.next}


@route("GET", "/proposals")
def proposals(memory: Memory, all_projects: bool = False) -> replies.Proposals:
    """What awaits review. `elsewhere` counts what is pending in other projects."""
    return memory.proposals(all_projects)


@route("GET", "/records/{id}")
def record(memory: Memory, id: str) -> rest.OneRecord:
    """One record, whole, and all its versions."""
    entry = memory.entry(id)
    return {
        "record": memory.quoted_record(id),
        "entry": markup.of_entry(entry),
        "versions": memory.versions(id),
        "task": memory.task_of_record(id),
    }


@route("POST", "/records/{id}/edit")
def edit(memory: Memory, id: str, text: str, resolution: str | None = None) -> replies.Saved:
    """Replace a saved record with a new version. The old one is kept as history. `resolution`
    corrects a question's answer, and an empty one reopens it."""
    return memory.edit(id, text, resolution)


@route("POST", "/records/{id}/restore")
def restore(memory: Memory, id: str, only_if_pending: bool = False) -> replies.Saved:
    """Make a deprecated or replaced record apply again, in place of any newer version."""
    if only_if_pending:
        _check_pending(memory, id)
    return memory.restore(id)


def _check_pending(memory: Memory, id: str) -> None:
    if [one.get("status") for one in memory.get([id])] != ["pending"]:
        raise Outdated(f"#{id[:20]} was already decided, so nothing was changed.")


@route("DELETE", "/records/{id}")
def forget(memory: Memory, id: str, with_versions: bool = False) -> replies.Forgotten:
    """Delete a record for good."""
    versions = [str(version["id"]) for version in memory.versions(id)] if with_versions else []
    return memory.forget(*versions or [id])


@route("POST", "/records/{id}/review")
def review(
    memory: Memory,
    id: str,
    action: Literal["confirm", "reject", "deprecate", "resolve"],
    resolution: str | None = None,
    only_if_pending: bool = False,
) -> replies.Reviewed:
    """Change a record's status; reject deletes it."""
    if only_if_pending:
        _check_pending(memory, id)
    return memory.review(id, action, resolution)


@route("GET", "/sessions")
def sessions(
    memory: Memory,
    limit: int = 50,
    offset: int = 0,
    since: str | None = None,
    before: str | None = None,
    ide: str = "",
    branch: str = "",
    cursor: str = "",
) -> rest.Sessions:
    """The project's sessions, the latest first."""
    which = SessionFilter(ide, branch, only_with_work=True)
    page = paging.page(limit, offset, cursor)
    found = memory.find_sessions(Filter(since=since, before=before), which, page)
    return {"sessions": found.items, "next": found.next}


@route("GET", "/sessions/{id}")
def session(memory: Memory, id: str, limit: int = 50, offset: int = 0) -> replies.SessionRecords:
    """A session's records, in order."""
    found = memory.conversation(id, limit, offset)
    return {"session": found["session"], "records": list(found["entries"])}


@route("DELETE", "/sessions/{id}")
def forget_session(memory: Memory, id: str) -> replies.Forgotten:
    """Delete a session's records in this project for good. It needs the whole id."""
    return memory.forget_session_here(id)


@route("GET", "/conversations/{id}")
def conversation(
    memory: Memory, id: str, limit: int = 100, offset: int | None = None, around: str | None = None
) -> rest.Reading:
    """A part of a session, for reading: from `offset` on, around one record, or else its end."""
    found = memory.conversation(id, limit, offset, around)
    return {
        "session": found["session"],
        "entries": [markup.of_entry(entry) for entry in found["entries"]],
        "offset": found["offset"],
        "total": found["total"],
        "also_in": found["also_in"],
        "tasks": found["tasks"],
    }


@route("GET", "/blame")
def blame(
    memory: Memory, path: str, limit: int = 20, offset: int = 0, cursor: str = ""
) -> rest.FileHistory:
    """The sessions that changed a file, the latest first."""
    found = memory.blame(path, paging.page(limit, offset, cursor))
    return {"sessions": found.items, "next": found.next}


@route("GET", "/tasks")
def tasks(memory: Memory) -> rest.Tasks:
    """The project's open tasks. The one that the next session would continue is first."""
    return {"tasks": [markup.of_task(task) for task in memory.open_tasks()]}


@route("GET", "/board")
def board(memory: Memory, group: Group, limit: int = 20, cursor: str = "") -> rest.Board:
    """One group of tasks, the latest first. The `old` are open, but no longer offered."""
    found, total = memory.task_cards(group, paging.page(limit, cursor=cursor))
    return {"tasks": found.items, "next": found.next, "total": total}


@route("GET", "/tasks/{id}")
def task(memory: Memory, id: str) -> rest.OneTask:
    """A task's history, and where it stands."""
    card, standing = memory.task_in_full(id)
    return {"card": card, "standing": markup.of_task(standing)}


@route("POST", "/tasks/{id}")
def change_task(
    memory: Memory,
    id: str,
    title: str | None = None,
    status: Literal["unfinished", "waiting", "finished", "closed"] | None = None,
) -> rest.ChangedTasks:
    """Rename a task, close it, or reopen it as `unfinished`."""
    return {"tasks": memory.change_tasks(id, title=title, status=status)}


@route("GET", "/handoff")
def handoff(
    memory: Memory, session_id: str | None = None, tokens: int | None = None
) -> replies.Handoff:
    """The hand-off of the task that the next session would continue, or of a session's."""
    return memory.handoff(session_id, tokens)


@route("GET", "/briefing")
def briefing(memory: Memory) -> rest.Briefing:
    """What the next session will be told, the records that it cites, and the project's by kind."""
    context = memory.next_briefing()
    return {
        "text": context.text,
        "tokens": estimate(context.text),
        "records": list(context.records),
        "counts": memory.counts(),
    }


@route("GET", "/activity")
def activity(memory: Memory, days: int = 30, utc_offset: int = 0) -> rest.Activity:
    """Captured records by day and IDE, up to the latest work. `utc_offset` is in minutes."""
    if abs(utc_offset * clock.MINUTE) > clock.DAY:
        raise CavememError("utc_offset is more than a day. Give it in minutes, such as -480.")
    return {"days": memory.activity(days, utc_offset * clock.MINUTE)}


@route("GET", "/stats")
def stats(memory: Memory, since: str | None = None) -> replies.Stats:
    """All projects' work by day, project and IDE, the tokens injected, and the size on disk."""
    return memory.stats(since)


@route("GET", "/injections")
def injections(
    memory: Memory, limit: int = 50, offset: int = 0, cursor: str = ""
) -> replies.Injections:
    """What sessions were told automatically, and its estimated cost."""
    return memory.injections(paging.page(limit, offset, cursor))


@route("GET", "/health")
def health(memory: Memory) -> rest.Health:
    """Doctor's checks, which take a second or so for each IDE, and the store at a glance."""
    installer = Installer(memory.main_home, installed(), safe_tools, repairing=True)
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
