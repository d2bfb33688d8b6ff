"""Listing tasks, and correcting them."""

from cavemem.base import clock
from cavemem.base.errors import CavememError, NotFound
from cavemem.base.text import one_line, well_formed
from cavemem.memory import replies
from cavemem.memory.reading import handoffs
from cavemem.memory.workspace import Workspace
from cavemem.store import Store
from cavemem.store.tasks import Task
from cavemem.work import changes, choosing, tasks

_EVERY = -1
_MAX_TITLE = 200
_AGENTS_STATUSES = ("unfinished", "waiting", "finished", "closed")


def listed(workspace: Workspace, with_done: bool, all_projects: bool) -> list[replies.ListedTask]:
    store, reader = workspace.store, handoffs.caught_up_reader(workspace)
    lead = choosing.next_task(store, reader)
    if not all_projects:
        found = choosing.in_sight(store, reader, not with_done, _EVERY)
        return [described(store, task, task == lead) for task in found]
    tasks.update_all(store)
    names = store.projects.names()
    every = store.tasks.latest(None, _EVERY, only_open=not with_done)
    return [
        described(store, task, task == lead) | {"project": names[task.session.project]}
        for task in every
    ]


def described(store: Store, task: Task, is_next: bool = False) -> replies.ListedTask:
    keys = dict.fromkeys(one.session for one in store.tasks.stretches(task.id))
    return {
        "id": task.name,
        "title": task.title,
        "status": task.status,
        "is_next": is_next,
        "branch": task.session.branch,
        "worktree": task.session.worktree,
        "ide": task.session.ide,
        "sessions": [session.id for session in map(store.sessions.by_key, keys) if session],
        "updated_at": clock.iso(task.worked_at),
    }


def change(
    workspace: Workspace, names: list[str], title: str | None, status: str | None
) -> list[replies.ListedTask]:
    """All of them are changed, or none."""
    found = [named(workspace, name) for name in names]
    store = workspace.store
    with store.transaction():
        for task in found:
            decide(workspace, task, title, status)
    lead = choosing.next_task(store, handoffs.caught_up_reader(workspace))
    now = filter(None, (store.tasks.get(task.id) for task in found))
    store.request_sync()
    return [described(store, task, task == lead) for task in now]


def decide(workspace: Workspace, task: Task, title: str | None, status: str | None) -> None:
    """Inside a transaction."""
    store = workspace.store
    if status is not None and status not in _AGENTS_STATUSES:
        raise CavememError(f"A task's status is one of {', '.join(_AGENTS_STATUSES)}.")
    if title is not None:
        title = " ".join(workspace.gate.text(well_formed(title)).split())
        if not title or title != one_line(title, _MAX_TITLE):
            raise CavememError(f"A title has 1 to {_MAX_TITLE} characters.")
        changes.save(store, task, "title", title, workspace.author)
    if status:
        changes.save(store, task, "status", status, workspace.author)
    first = store.sessions.by_key(store.tasks.stretches(task.id)[0].session)
    tasks.update(store, [first] if first else [])


def correct_own(
    workspace: Workspace, session_id: str | None, title: str | None, status: str | None
) -> None:
    """For the latest task of the named session, or else of the caller's."""
    caller = None if session_id else workspace.calling_session(workspace.project_id())
    if not (session_id or caller):
        raise CavememError("It is not known which session is calling. Give its session_id.")
    task = named(workspace, caller.id if caller else session_id or "")
    with workspace.store.transaction():
        decide(workspace, task, title, status)


def note_asking(workspace: Workspace, name: str) -> None:
    """The calling session becomes part of an open task if it then works on it."""
    task, store = named(workspace, name), workspace.store
    session = workspace.calling_session(workspace.project_id())
    if session and task.is_open and session.key != task.session.key:
        with store.transaction():
            changes.save(store, task, "ask", "", "agent", session.key)


def named(workspace: Workspace, name: str) -> Task:
    task = handoffs.find(workspace, name) if name else None
    if task is None:
        raise NotFound(f"There is no task {name[:80]!r}. `cavemem tasks --all` lists them.")
    return task
