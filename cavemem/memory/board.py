"""The project's tasks in groups, each with the sessions that worked on it."""

from itertools import groupby

from cavemem.base import clock
from cavemem.context import wording
from cavemem.memory import paging, replies, tasks, views
from cavemem.memory.arguments import Group
from cavemem.memory.paging import Listed
from cavemem.memory.reading import handoffs
from cavemem.memory.workspace import Workspace
from cavemem.store import Store
from cavemem.store.paging import Page
from cavemem.store.tasks import Task
from cavemem.work import choosing, view

_EVERY = -1


def cards(workspace: Workspace, group: Group, page: Page) -> tuple[Listed[replies.TaskCard], int]:
    """A page of the group, and the size of the whole."""
    store, reader = workspace.store, handoffs.caught_up_reader(workspace)
    lead = choosing.next_task(store, reader)
    found = choosing.in_sight(store, reader, group != "done", _EVERY)
    found = [task for task in found if _group_of(task) == group]
    listed = paging.cut(
        page,
        found,
        lambda task: (task.touched_at, task.id),
        lambda task: _card(store, task, task == lead),
    )
    return listed, len(found)


def one(workspace: Workspace, name: str) -> tuple[replies.TaskCard, replies.OpenTask]:
    task = tasks.named(workspace, name)
    is_next = task == handoffs.find(workspace, None)
    return _card(workspace.store, task, is_next), handoffs.standing(workspace, task, is_next)


def _group_of(task: Task) -> Group:
    if not task.is_open:
        return "done"
    if clock.now() - task.touched_at >= choosing.OFFERED_FOR_MS:
        return "old"
    return "waiting" if task.status == "waiting" else "unfinished"


def _card(store: Store, task: Task, is_next: bool) -> replies.TaskCard:
    return {
        **tasks.described(store, task, is_next),
        "ending": wording.ending(view.alone(store, task)),
        "command": handoffs.command_for(task),
        "timeline": _timeline(store, task),
    }


def _timeline(store: Store, task: Task) -> list[replies.Stint]:
    stints: list[replies.Stint] = []
    for key, run in groupby(store.tasks.stretches(task.id), lambda stretch: stretch.session):
        stretches = list(run)
        if session := store.sessions.by_key(key):
            stints.append(
                {
                    "session": views.session(session),
                    "since": clock.iso(stretches[0].since),
                    "until": clock.iso(stretches[-1].until),
                    "record": store.tasks.first_record(stretches[0]),
                }
            )
    return stints
