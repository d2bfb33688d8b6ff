"""Hand-offs and briefings, for callers who ask for them."""

import re
from typing import NamedTuple

from cavemem.base import clock, frame
from cavemem.base.errors import CavememError, NotFound, UnknownProject
from cavemem.context import briefing as briefings
from cavemem.context import handoff, wording
from cavemem.context.budget import Context
from cavemem.context.disk import Disk, missing
from cavemem.context.tokens import estimate
from cavemem.ingest import live_transcripts
from cavemem.learning import card
from cavemem.memory import replies, views
from cavemem.memory.arguments import checked_limit
from cavemem.memory.workspace import Workspace, session_named, whole_session_id
from cavemem.store.tasks import Task
from cavemem.work import choosing, tasks, view
from cavemem.work.choosing import Reader

LEAST_TOKENS = 150
_ALL = -1
_OPEN_TASKS = 5


def find(workspace: Workspace, name: str | None) -> Task | None:
    """The task with this id, or a session's latest, or else the one that "continue" would take here."""
    store = workspace.store
    if not name:
        return choosing.next_task(store, caught_up_reader(workspace))
    tasks.update_all(store)
    task = None if store.sessions.named(name) else store.tasks.named(name)
    if task is None and re.fullmatch(r"[tT]\d+", name) and not store.sessions.starting_with(name):
        raise NotFound(f"There is no task {name[:40]!r}. `cavemem tasks --all` lists them.")
    session = task.session if task else session_named(store, whole_session_id(store, name))
    live_transcripts.follow(store, session)
    live_transcripts.bring_up_to_date(store, Reader(session.project, session.worktree), _ALL)
    return store.tasks.get(task.id) if task else store.tasks.at(session.key, clock.LAST)


def caught_up_reader(workspace: Workspace) -> Reader:
    reader = _reader(workspace)
    live_transcripts.bring_up_to_date(workspace.store, reader, _ALL)
    return reader


def describe(workspace: Workspace, task: Task | None, tokens: int | None) -> replies.Handoff:
    room = _checked_tokens(tokens) or workspace.settings["context.handoffTokens"]
    if task is None:
        return {"text": "", "tokens": 0, "task": None}
    store, reader = workspace.store, _reader(workspace)
    seen = view.of_task(store, task)
    work, disk = seen.work, Disk(store, seen, reader)
    body, _ = handoff.build(store, seen, reader, room - estimate(frame.wrap("\n")), disk=disk)
    text = frame.wrap(f"\n{body}")
    checks: list[replies.TaskCheck] = [
        {
            "command": check.command,
            "folder": check.folder,
            "outcome": check.outcome,
            "edited_since": disk.edited_since(check),
        }
        for check in work.checks
    ]
    described: replies.Task = {
        "id": task.name,
        "title": task.title,
        "status": task.status,
        "stopped_by": work.stopped_by or None,
        "sessions": [session.id for session in seen.sessions],
        "request": seen.request,
        "plan": [
            {"text": one.text, "status": one.status} for one in work.todos if work.todos_record
        ],
        "files": list(dict.fromkeys([*work.files(), *disk.changed_during_task()])),
        "checks": checks,
    }
    shared = seen.records.get(work.shared)
    if shared:
        described["author"] = shared.details.author
        described["request"] = seen.request or str(shared.details.attributes.get("request", ""))
    if task.session.elsewhere and not task.session.is_a_colleagues:
        described["machine"] = task.session.elsewhere.name
    if disk.missing and any(disk.missing):
        described["missing"] = {
            "commits": [commit.text for commit in disk.missing.commits],
            "files": [*disk.missing.files, *disk.missing.unknown],
        }
    return {"text": text, "tokens": estimate(text), "task": described}


def open_tasks(workspace: Workspace) -> list[replies.OpenTask]:
    """The task that "continue" would take here, then the project's other recent open ones."""
    lead = find(workspace, None)
    others = choosing.in_sight(workspace.store, _reader(workspace), only_open=True)
    recent = [task for task in others if clock.now() - task.touched_at < choosing.OFFERED_FOR_MS]
    found = list(dict.fromkeys(filter(None, [lead, *recent])))[:_OPEN_TASKS]
    return [standing(workspace, task, is_next=task == lead) for task in found]


def standing(workspace: Workspace, task: Task, is_next: bool) -> replies.OpenTask:
    handoff, seen = describe(workspace, task, None), view.of_task(workspace.store, task)
    assert handoff["task"]
    session = views.session(task.session)
    session["active_at"] = clock.iso(task.worked_at)
    return {
        "session": session,
        "task": handoff["task"],
        "is_next": is_next,
        "worktree": task.session.worktree,
        "ending": wording.ending(seen),
        "first_asked": seen.text(task.opening),
        "last_said": seen.text(seen.work.last_said),
        "command": command_for(task),
        "handoff": handoff["text"],
        "tokens": handoff["tokens"],
    }


def command_for(task: Task) -> str:
    return f"cavemem continue {task.name}"


def briefing(
    workspace: Workspace, limit: int | None, tokens: int | None, name: str | None
) -> Context:
    """Whoever asks gets the unfinished task in full, as a prompt that continues it would."""
    settings, task = workspace.settings, find(workspace, name)
    if not name and task and not (task.status == "unfinished" and task.has_work):
        task = _with_saved_summary(workspace)
    card.refresh(workspace.store, workspace.project_id(), eagerly=False)
    total = _checked_tokens(tokens)
    sizes = (total or settings[f"context.{part}Tokens"] for part in ("briefing", "handoff"))
    budget = briefings.Budget(*sizes)._replace(tasks=checked_limit(limit, briefings.TASKS))
    budget = budget._replace(total=total or budget.total)
    return briefings.build(workspace.store, _reader(workspace), task, budget)


def briefing_at_start(workspace: Workspace) -> Context:
    """As the hook gives it to a session that has not yet been asked anything."""
    settings = workspace.settings
    if not settings["context.briefing"]:
        return Context()
    card.refresh(workspace.store, workspace.project_id(), eagerly=False)
    budget = briefings.Budget(settings["context.briefingTokens"])
    return briefings.build(workspace.store, caught_up_reader(workspace), None, budget)


def _with_saved_summary(workspace: Workspace) -> Task | None:
    """The latest task, if someone wrote its summary for the next session to read."""
    for task in workspace.store.tasks.latest(workspace.project_id(), 1):
        if task.status != "closed" and wording.saved_summary(view.alone(workspace.store, task)):
            return task
    return None


class Checkout(NamedTuple):
    """Where a task goes on, and what the user should know of that folder."""

    folder: str
    note: str
    warnings: list[str]


def checkout_for(workspace: Workspace, task: Task) -> Checkout:
    session = task.session
    folder, note = session.worktree, ""
    if session.machine or choosing.has_lost_its_folder(
        task
    ):  # another machine's path means nothing here
        reason = "The task was on another machine."
        if not session.machine:
            reason = f"The task's folder, {folder}, is gone."
            note = f"{reason} The task goes on in this checkout."
        if session.project != workspace.project_id():
            name = workspace.store.projects.names()[session.project]
            raise UnknownProject(
                f"{reason} Run this in your checkout of {name}. "
                "`cavemem handoff SESSION` prints the task in any folder."
            )
        folder = workspace.place.worktree
    lacking = missing(
        workspace.store, view.of_task(workspace.store, task), Reader(session.project, folder)
    )
    commits, files, unknown = lacking or ((), (), ())
    warnings = []
    if commits:
        listed = "; ".join(commit.text for commit in commits)
        warnings.append(f"This checkout lacks the task's commits: {listed}.")
    if files or unknown:
        listed = ", ".join([*files, *unknown])
        warnings.append(f"This checkout seems to lack the task's edits of {listed}.")
    return Checkout(folder, note, warnings)


def _reader(workspace: Workspace) -> Reader:
    project, place = workspace.project_id(), workspace.place
    caller = workspace.calling_session(project) if workspace.author == "agent" else None
    return Reader(project, place.worktree, place.branch, ide=caller.ide if caller else "")


def _checked_tokens(tokens: int | None) -> int | None:
    if tokens is not None and tokens < LEAST_TOKENS:
        raise CavememError(f"The budget must be at least {LEAST_TOKENS} tokens, not {tokens}.")
    return tokens
