"""Which task "continue" takes. The hook, the commands and the viewer all ask here."""

import os
from typing import NamedTuple

from cavemem.base import clock
from cavemem.store import Store
from cavemem.store.model import ACTIVE_MS, Record
from cavemem.store.tasks import Task
from cavemem.work import phrases
from cavemem.work.view import work_of

OFFERED_FOR_MS = 14 * clock.DAY  # after that, an open task is only listed
_CONSIDERED = 50
_STEM = 5  # characters


class Reader(NamedTuple):
    """Who asks: a session in a worktree."""

    project: int
    worktree: str
    branch: str = ""
    session: str = ""
    ts: int = 0  # if it asked in the past
    machine: str = ""  # empty for this one
    ide: str = ""


def has_lost_its_folder(task: Task) -> bool:
    """Agents often work in a git worktree that is removed afterwards."""
    return not task.session.machine and not os.path.isdir(task.session.worktree)


def may_be_running(task: Task) -> bool:
    return task.session.ended_at is None and abs(clock.now() - task.session.seen_at) < ACTIVE_MS


def is_same_branch(one: str, other: str) -> bool:
    return one == other or not one or not other


def in_sight(store: Store, reader: Reader, only_open: bool, limit: int = _CONSIDERED) -> list[Task]:
    """The project's tasks, and those of a folder above it that concern it, the latest first."""
    found = store.tasks.latest(reader.project, limit, only_open, reader.ts or None)
    project, folder = store.projects.enclosing(reader.worktree) or (0, "")
    if project not in (0, reader.project):
        outer = store.tasks.latest(project, _CONSIDERED, only_open, reader.ts or None)
        outer = [task for task in outer if task.session.worktree == folder]
        found += [task for task in outer if _worked_inside(store, task, reader.worktree)]
    # One that is dated in the future, by a clock that was wrong, must not lead for ever.
    tomorrow = clock.now() + clock.DAY
    return sorted(found, key=lambda task: (task.touched_at > tomorrow, -task.touched_at))


def _worked_inside(store: Store, task: Task, folder: str) -> bool:
    outer = task.session.worktree
    is_in_git = any(os.path.exists(os.path.join(one, ".git")) for one in (folder, outer))
    if not is_in_git and outer != os.path.expanduser("~"):
        return True
    work = work_of(store.tasks.stretches(task.id))
    prefix = os.path.relpath(folder, outer).replace(os.sep, "/") + "/"
    paths = [*work.changed, *work.studied, *(f"{check.folder}/" for check in work.checks)]
    return any(path.startswith(prefix) for path in paths)


def _within_reach(store: Store, reader: Reader, only_open: bool) -> list[Task]:
    """The recent tasks that this worktree may take, the best first. Another worktree keeps its own."""
    now = reader.ts or clock.now()

    def is_here(task: Task) -> bool:
        return (task.session.machine, task.session.worktree) == (reader.machine, reader.worktree)

    def distance(task: Task) -> tuple[bool, bool, bool]:
        is_near = is_here(task) and is_same_branch(task.session.branch, reader.branch)
        return not task.has_work, task.session.is_a_colleagues, not is_near

    found = [
        task
        for task in in_sight(store, reader, only_open)
        if task.session.id != reader.session and now - task.touched_at < OFFERED_FOR_MS
        if is_here(task) or task.session.machine != reader.machine
        or task.session.project != reader.project or has_lost_its_folder(task)
    ]  # fmt: skip
    return sorted(found, key=distance)


def next_task(store: Store, reader: Reader) -> Task | None:
    return next(iter(_within_reach(store, reader, only_open=True)), None)


def taken_up_by(store: Store, reader: Reader, prompt: str) -> Task | None:
    """The task of another session that a prompt plainly goes on with."""
    session, name = phrases.named(prompt)
    for row in store.sessions.named(session)[:1] if session else ():
        named = store.tasks.named(name)
        is_its_own = named and any(
            one.session == row.key for one in store.tasks.stretches(named.id)
        )
        return named if is_its_own else store.tasks.at(row.key, reader.ts or clock.LAST)
    subject = phrases.continuation(prompt)
    if subject:
        return _about(store, reader, subject)
    if subject is None:
        waiting = _within_reach(store, reader, only_open=False) if phrases.is_reply(prompt) else []
        latest = max(waiting, key=lambda task: task.worked_at, default=None)
        return latest if latest and latest.status == "waiting" else None
    # With nothing open, the user means what the last answer said comes next.
    finished = (task for task in _within_reach(store, reader, False) if task.status == "finished")
    return next_task(store, reader) or next((task for task in finished if task.title), None)


def meant_by(store: Store, reader: Reader, request: Record) -> Task | None:
    """Also for a cancellation, and for a plan that a fresh session carries out."""
    if request.kind != "prompt":
        title = phrases.title(request.input)
        proposing = _within_reach(store, reader, only_open=True)
        return next(
            (one for one in proposing if work_of(store.tasks.stretches(one.id)).proposed == title),
            None,
        )
    subject = phrases.cancellation(request.text)
    if subject is not None:
        return _about(store, reader, subject) if subject else next_task(store, reader)
    return taken_up_by(store, reader, request.text)


def _about(store: Store, reader: Reader, subject: list[str]) -> Task | None:
    """The open task that has all of these words, if only one has."""
    found = [
        task
        for task in _within_reach(store, reader, only_open=True)
        if mentions(
            " ".join([task.title, *work_of(store.tasks.stretches(task.id)).changed]), subject
        )
    ]
    return found[0] if len(found) == 1 else None


def mentions(text: str, subject: list[str]) -> bool:
    return all(word[:_STEM] in text.lower() for word in subject)
