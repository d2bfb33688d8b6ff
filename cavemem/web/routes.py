"""The REST API. A route's signature and reply shape also make its part of the OpenAPI document."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

from cavemem.context.tokens import estimate
from cavemem.doctor import examine
from cavemem.install.installer import Installer
from cavemem.memory import Memory
from cavemem.plugin.host import installed
from cavemem.server.tool_sets import safe_tools
from cavemem.server.tools import Result, Tool


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    tool: Tool
    reply: dict[str, str]  # each field's type: a JSON type or a named shape, with [] for a list


ROUTES: list[Route] = []
Handler = Callable[..., Result]


def route(method: str, path: str, /, **reply: str) -> Callable[[Handler], Handler]:
    def register(function: Handler) -> Handler:
        effect: Literal["reads", "writes"] = "reads" if method == "GET" else "writes"
        ROUTES.append(Route(method, f"/api{path}", Tool(function, effect, in_project=True), reply))
        return function

    return register


@route("GET", "/projects", projects="Project[]")
def projects(memory: Memory) -> Result:
    """Every project. Pass its `ref` as `project` to the other routes."""
    here = memory.home.database, memory.place.root
    listed = [
        found | {
            "ref": found["id"] if store.home.database == memory.main_home.database else store.place.root,
            "current": here[0] == store.home.database and here[1] in found["paths"],
        }
        for store in memory.every_store()
        for found in store.projects()
    ]  # fmt: skip
    return {"projects": listed}


@route("GET", "/search", hits="Hit[]")
def search(
    memory: Memory, query: str, limit: int = 20, offset: int = 0, type: str | None = None,
    status: str | None = None, since: str | None = None, before: str | None = None,
    all_projects: bool = False,
) -> Result:  # fmt: skip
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


@route("GET", "/recall", hits="Recalled[]", basis="string")
def recall(memory: Memory, query: str, limit: int | None = None) -> Result:
    """Only what really matches, compressed."""
    return memory.recall(query, limit)


@route("POST", "/remember", id="string")
def remember(
    memory: Memory, text: str, type: str | None = None, topic: str | None = None,
    files: list[str] | None = None, scope: Literal["project", "global"] = "project",
) -> Result:  # fmt: skip
    """Store text. It supersedes what stands on the same topic."""
    return memory.remember(text, type, topic, files or (), everywhere=scope == "global")


@route("GET", "/records", records="Record[]")
def records(
    memory: Memory, type: str = "", status: str | None = None, limit: int = 50, offset: int = 0
) -> Result:
    """Records of these comma-separated types, the newest first; by default those written on purpose."""
    return {
        "records": memory.records(
            *filter(None, type.split(",")), status=status, limit=limit, offset=offset
        )
    }


@route("GET", "/records/{id}", record="Record")
def record(memory: Memory, id: str) -> Result:
    """One record, whole."""
    return {"record": memory.get([memory.record(id).id])[0]}


@route("DELETE", "/records/{id}", forgotten="string[]")
def forget(memory: Memory, id: str) -> Result:
    """Delete a record for good."""
    return memory.forget(id)


@route("POST", "/records/{id}/review", id="string", status="string")
def review(
    memory: Memory,
    id: str,
    action: Literal["confirm", "reject", "deprecate", "resolve"],
    resolution: str | None = None,
) -> Result:
    """Change a record's status; reject deletes it."""
    return memory.review(id, action, resolution)


@route("GET", "/sessions", sessions="Session[]")
def sessions(memory: Memory, limit: int = 50, offset: int = 0) -> Result:
    """The project's sessions, the latest first."""
    return {"sessions": memory.session_page(limit, offset)}


@route("GET", "/sessions/{id}", session="Session", records="Record[]")
def session(memory: Memory, id: str, limit: int = 50, offset: int = 0) -> Result:
    """A session's records, in order."""
    return memory.session_records(id, limit, offset)


@route("GET", "/briefing", text="string", tokens="integer", counts="object")
def briefing(memory: Memory) -> Result:
    """What the next session will be told, and the project's records by kind."""
    text = memory.briefing()
    return {"text": text, "tokens": estimate(text), "counts": memory.counts()}


@route("GET", "/activity", days="Day[]")
def activity(memory: Memory, days: int = 30) -> Result:
    """Captured records by day and IDE, up to the latest work."""
    return {"days": memory.activity(days)}


@route("GET", "/injections", injections="Injection[]", tokens="integer")
def injections(memory: Memory, limit: int = 50, offset: int = 0) -> Result:
    """What sessions were told unasked, and its estimated cost."""
    return memory.injections(limit, offset)


@route("GET", "/health", checks="Check[]", store="object")
def health(memory: Memory) -> Result:
    """Doctor's checks, which take a second or so for each IDE, and the store at a glance."""
    checks = examine.checks(
        Installer(memory.main_home, installed(), safe_tools, repairing=True), ()
    )
    return {
        "checks": [{"ide": ide, **asdict(finding)} for ide, finding in checks],
        "store": memory.overview(),
    }
