"""Handing one task to colleagues."""

from typing import Any

from cavemem.base import clock, ids
from cavemem.base.machine import Machine
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.context import handoff, staleness
from cavemem.context.disk import Disk
from cavemem.privacy.gate import Gate
from cavemem.store import Store, fields
from cavemem.store.model import COLLEAGUE, Cleared, Details, Draft, Session, Visit, chronologically
from cavemem.store.tasks import Task
from cavemem.work import view
from cavemem.work.choosing import Reader

_REQUEST_WIDTH = 2000
_NAME_WIDTH = 50
_MAX_FILES = 40
_MAX_ITEMS = 100
_SESSION_PREFIX = "shared-"


def draft_of(store: Store, task: Task) -> Cleared:
    """Exactly what would leave, with secrets masked whatever the settings say."""
    seen = view.of_task(store, task)
    work, session, sessions = seen.work, task.session, [one.id for one in seen.sessions]
    disk = Disk(store, seen, Reader(session.project, session.worktree))
    text = handoff.for_colleagues(store, seen, disk, store.home.settings["context.handoffTokens"])
    files = list(dict.fromkeys([*work.files(), *disk.changed_during_task()]))[:_MAX_FILES]
    # git lists a new folder in place of its files.
    folders = tuple(path for path in disk.uncommitted if path.endswith("/"))
    uncommitted = [path for path in files if path in disk.uncommitted or path.startswith(folders)]
    hashes = staleness.hashes(uncommitted, session.worktree, store.gate.exclusions)
    own_sessions = (name for name in sessions if not name.startswith(_SESSION_PREFIX))
    attributes = {
        "task": next(own_sessions, session.id),
        "progress": task.status,
        "sessions": sessions,
        "title": task.title,
        "request": one_line(seen.request, _REQUEST_WIDTH),
        "ide": session.ide,
        "branch": session.branch,
        "todos": [item.text for item in work.open_todos()],
        "commits": [commit.text for commit in work.commits],
        "uncommitted": [f"{hash_} {path}" for path, hash_ in hashes.items()],
    }
    draft = Draft(
        "summary", "user", clock.now(), text, Details(files=tuple(files), attributes=attributes)
    )
    return fields.clear(draft, Gate(store.home.settings, masks=True))


def received(draft: Draft) -> Draft:
    """Give a shared task that has come from the server its files' hashes, and bound its lists."""
    given: dict[str, Any] = dict(draft.details.attributes)
    pairs = (entry.partition(" ") for entry in given.pop("uncommitted", ()))
    for name in ("todos", "commits", "sessions"):
        given[name] = given.get(name, [])[:_MAX_ITEMS]
    hashes = {path: hash_ for hash_, _, path in pairs}
    files = draft.details.files[:_MAX_FILES]
    hashes = {path: hashes[path] for path in files if path in hashes}
    details = draft.details._replace(attributes=given, hashes=hashes, files=files)
    return draft._replace(details=details, ts=min(draft.ts, clock.now()))


def session_for(store: Store, project: int, task: Cleared, me: str) -> int | None:
    """Inside a transaction: the session that stands for a colleague's work on the task."""
    given, author = task.details.attributes, task.details.author
    if store.sessions.named(given["task"]):  # it is this user's own, and the work itself is here
        return None
    visit = Visit(
        session=_session_name(author, given["task"]),
        ide=one_line(given.get("ide", "unknown"), _NAME_WIDTH),
        cwd="",
        place=Place("", "", one_line(given.get("branch", ""), _NAME_WIDTH)),
        ts=task.ts,
        phase="end",
        machine=Machine(COLLEAGUE, author).stored(),
    )
    key = store.sessions.touch(project, visit)
    earlier = _taken_over(store, given["sessions"], me)
    if earlier and earlier.project == project and earlier.key != key:
        store.states.link(key, earlier.key)
    store.states.drop(key)
    return key


def _session_name(author: str, task: str) -> str:
    """Every member works out the same name, so a task that is passed on can name its source."""
    return _SESSION_PREFIX + ids.slug(author, task)[:8]


def _taken_over(store: Store, sessions: list[str], me: str) -> Session | None:
    """The session here whose task the colleague carried on. Only a shared one can be named."""
    own = {}  # by the name under which colleagues know each task, its last session
    for shared in sorted(store.sharing.own_tasks(), key=chronologically):
        given = shared.details.attributes
        own[_session_name(me, given["task"])] = [given["task"], *given.get("sessions", ())][-1]
    for source in [name for name in sessions if name.startswith(_SESSION_PREFIX)]:
        for session in store.sessions.named(own.get(source, source)):
            return session
    return None
