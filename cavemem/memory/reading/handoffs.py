"""Hand-offs and briefings, for callers who ask for them."""

import shlex
from typing import NamedTuple

from cavemem.base import clock, frame
from cavemem.base.errors import CavememError, UnknownProject
from cavemem.context import briefing as briefings
from cavemem.context import handoff, work_lines
from cavemem.context.budget import Context
from cavemem.context.disk import Disk, missing
from cavemem.context.tokens import estimate
from cavemem.ingest import live_transcripts
from cavemem.memory import replies, views
from cavemem.memory.arguments import checked_limit
from cavemem.memory.workspace import Workspace, session_named, short_session_id, whole_session_id
from cavemem.work import tasks
from cavemem.work.tasks import Reader, Task

LEAST_TOKENS = 150
_ALL = -1
_OPEN_TASKS = 5


def find(workspace: Workspace, session_id: str | None) -> Task | None:
    """A session's task, or else the one that the next session here would continue."""
    store = workspace.store
    if not session_id:
        reader = _reader(workspace)
        live_transcripts.bring_up_to_date(store, reader, _ALL)
        return tasks.leading(store, reader)
    session = session_named(store, whole_session_id(store, session_id))
    live_transcripts.bring_up_to_date(store, Reader(session.project, session.worktree), _ALL)
    session = store.states.last_heir(session)
    live_transcripts.follow(store, session)
    return tasks.of_session(store, session)


def describe(workspace: Workspace, task: Task | None, tokens: int | None) -> replies.Handoff:
    room = _checked_tokens(tokens) or workspace.settings["context.handoffTokens"]
    if task is None:
        return {"text": "", "tokens": 0, "task": None}
    reader = _reader(workspace)
    work, disk = task.work, Disk(workspace.store, task, reader)
    caveats = briefings.caveats(reader, task)
    body, _ = handoff.build(workspace.store, task, disk, room - estimate(frame.wrap("\n")), caveats)
    text = frame.wrap(f"\n{body}")
    request = workspace.store.records.find(work.request)
    checks: list[replies.TaskCheck] = [
        {
            "command": check.command,
            "folder": check.folder,
            "outcome": check.outcome,
            "edited_since": disk.edited_since(check),
        }
        for check in work.checks
        if check.is_check
    ]
    described: replies.Task = {
        "title": work.title,
        "status": work.status,
        "stopped_by": work.stopped_by or None,
        "sessions": list(work.sessions),
        "request": request.text if request else "",
        "plan": [{"text": item.text, "status": item.status} for item in work.todos],
        "files": list(dict.fromkeys([*work.task_files(), *disk.changed_during_task()])),
        "checks": checks,
    }
    shared = workspace.store.records.find(work.shared)
    if shared:
        described["author"] = shared.details.author
        described["request"] = described["request"] or str(
            shared.details.attributes.get("request", "")
        )
    if task.session.elsewhere and not task.session.is_a_colleagues:
        described["machine"] = task.session.elsewhere.name
    if disk.missing and any(disk.missing):
        described["missing"] = {
            "commits": [commit.text for commit in disk.missing.commits],
            "files": [*disk.missing.files, *disk.missing.unknown],
        }
    return {"text": text, "tokens": estimate(text), "task": described}


def open_tasks(workspace: Workspace) -> list[replies.OpenTask]:
    """The task that the next session here would continue, then the project's other open ones."""
    store, here = workspace.store, _reader(workspace)
    lead = find(workspace, None)
    found = {lead.session.key: lead} if lead else {}
    worktrees = [here.worktree, *store.sessions.worktrees(here.project, _OPEN_TASKS)]
    for worktree in dict.fromkeys(worktrees):
        for task in tasks.still_open(store, Reader(here.project, worktree), _OPEN_TASKS):
            found.setdefault(task.session.key, task)
    return [_open_task(workspace, task) for task in list(found.values())[:_OPEN_TASKS]]


def _open_task(workspace: Workspace, task: Task) -> replies.OpenTask:
    store = workspace.store
    handoff = describe(workspace, task, None)
    assert handoff["task"]
    said = store.records.find(task.work.last_said)
    session = views.session(task.session)
    session["active_at"] = clock.iso(task.session.seen_at)
    name = short_session_id(store, task.session.id)
    return {
        "session": session,
        "task": handoff["task"],
        "ending": work_lines.ending(task),
        "last_said": said.text if said else "",
        "command": f"cavemem continue {shlex.quote(name)}",
        "handoff": handoff["text"],
        "tokens": handoff["tokens"],
    }


def briefing(
    workspace: Workspace, limit: int | None, tokens: int | None, session_id: str | None
) -> Context:
    """Whoever asks gets the open task in full, as a prompt that continues it would."""
    settings = workspace.settings
    lead = find(workspace, session_id)
    budget = briefings.Budget(
        settings["context.briefingTokens"], sessions=checked_limit(limit, briefings.SESSIONS)
    )
    if lead and (session_id or (lead.work.status == "unfinished" and lead.work.is_substantial)):
        budget = budget._replace(handoff=settings["context.handoffTokens"])
    total = _checked_tokens(tokens)
    if total:
        budget = budget._replace(briefing=total, total=total, handoff=budget.handoff and total)
    return briefings.build(workspace.store, _reader(workspace), lead, budget)


class Checkout(NamedTuple):
    """Where a task goes on, and what the user should know of that folder."""

    folder: str
    note: str
    warnings: list[str]


def checkout_for(workspace: Workspace, task: Task) -> Checkout:
    session = task.session
    folder, note = session.worktree, ""
    if session.machine or task.has_lost_its_folder():  # another machine's path means nothing here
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
    lacking = missing(workspace.store, task, Reader(session.project, folder))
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
    return Reader(workspace.project_id(), workspace.place.worktree, workspace.place.branch)


def _checked_tokens(tokens: int | None) -> int | None:
    if tokens is not None and tokens < LEAST_TOKENS:
        raise CavememError(f"The budget must be at least {LEAST_TOKENS} tokens, not {tokens}.")
    return tokens
