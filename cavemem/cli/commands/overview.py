"""`cavemem` with no command: where the work in this project stands."""

import os
from collections.abc import Iterator

import click

from cavemem.base import files
from cavemem.base.text import counted, one_line
from cavemem.cli.commands import sessions
from cavemem.cli.ides import open_installer
from cavemem.cli.opening import open_memory
from cavemem.cli.ui import layout, records
from cavemem.cli.ui.items import BLANK, Item, Line, Span, Styled, Table, faint, name, spaced, strong
from cavemem.cli.ui.output import when
from cavemem.context import prose
from cavemem.doctor import silence
from cavemem.memory import paging, replies
from cavemem.memory.arguments import Filter
from cavemem.memory.facade import Memory
from cavemem.privacy.pauses import why_off
from cavemem.store.listings import SessionFilter

_SESSIONS = 3
_OTHER_TASKS = 2
_TODOS = 4
_FILES = 5
_WIDTH = 220
_HEADINGS = {"unfinished": "Unfinished", "waiting": "Waiting for you", "finished": "Finished"}


@click.command()
def overview() -> None:
    layout.show(_overview(open_memory()))


def _overview(memory: Memory) -> Iterator[Item]:
    yield spaced(strong(memory.place.name), faint(memory.place.branch))
    off = why_off(memory.main_home, memory.place)
    if off:
        yield Line([Styled(f"Capture is off: {off}.", "yellow")])
    silent = silence.at_a_glance(open_installer(name_skipped=False))
    if silent:
        yield Line([Styled(silence.in_one_line(silent), "yellow")])
    yield BLANK
    latest = []
    if memory.has_store:  # looking must not create a store
        which = SessionFilter(only_with_work=True)
        latest = memory.find_sessions(Filter(), which, paging.page(_SESSIONS)).items
    if not latest:
        yield from _first_steps(memory)
        return
    tasks = memory.open_tasks()
    if tasks and tasks[0]["is_next"]:
        yield from _task(tasks.pop(0))
    else:
        yield Line(["No task is open here." if tasks else "No task is open."])
    for other in tasks[:_OTHER_TASKS]:
        yield from (BLANK, spaced(Styled("Also open:", "yellow"), other["task"]["title"], cut=True))
        where = (
            f", in {other['worktree']}"
            if other["worktree"] not in ("", memory.place.worktree)
            else ""
        )
        yield spaced(name(other["command"]), faint(_origin(other) + where), indent=2)
    yield from (BLANK, Line([strong("Latest sessions")]))
    yield from sessions.listed(memory, latest, with_projects=False)
    yield BLANK
    pending = len(memory.pending())
    if pending:
        yield Line([f"{counted(pending, 'record')} to review: ", name("cavemem review")])
    elif unread := memory.undistilled():
        yield Line(
            [f"{counted(unread, 'prompt')} to learn from: ", name("cavemem distill --in IDE")]
        )
    yield Line([faint("More: cavemem tasks, sessions, search, notes, viewer, --help")])


def _first_steps(memory: Memory) -> Iterator[Item]:
    home = memory.main_home
    steps = [
        ("cavemem import --history", "Read the sessions that are on disk already"),
        ("cavemem demo", "Watch a task pass from one agent to the next"),
        ("cavemem --help", "List every command"),
    ]
    ides = files.names_in(home.path("receipts"))
    if not any(files.names_in(home.path("receipts", ide)) for ide in ides):
        steps.insert(0, ("cavemem install --all", "Add cavemem to the IDEs on this machine"))
    if os.path.exists(home.database):
        steps.insert(-1, ("cavemem sessions --all-projects", "List the work in other projects"))
    yield from (Line(["No work has been captured in this project yet."]), BLANK)
    if memory.has_store:
        for advice in memory.joining_advice(memory.place.name):
            yield from (Line([advice]), BLANK)
    yield Table([], [(name(command), about) for command, about in steps], indent=2)


def _task(found: replies.OpenTask) -> Iterator[Item]:
    task = found["task"]
    yield Line([Styled(f"{_HEADINGS[task['status']]}: ", "bold yellow"), strong(task["title"])])
    yield Line([faint(f"{_origin(found)}. {found['ending']}")], indent=2)
    rows: list[tuple[Span, Span]] = []
    asked = one_line(task["request"], _WIDTH)
    if asked != task["title"]:
        rows.append((faint("Asked"), asked))
    said = " ".join(prose.sentences(found["last_said"]))
    if said:
        rows.append((faint("Last said"), one_line(said, _WIDTH)))
    todos = [item for item in task["plan"] if item["status"] in ("pending", "in_progress")]
    rows += [(faint("To do"), item["text"]) for item in todos[:_TODOS]]
    for check in task["checks"]:
        if check["outcome"] == "failed":
            rows.append((Styled("Failed", "red"), one_line(check["command"], _WIDTH)))
    if task["files"]:
        more = len(task["files"][_FILES:])
        changed = ", ".join(task["files"][:_FILES]) + (f", and {more} more" if more else "")
        rows.append((faint("Changed"), changed))
    if "missing" in task:
        lacking = ", ".join([*task["missing"]["commits"], *task["missing"]["files"]])
        rows.append((Styled("Not here", "yellow"), one_line(lacking, _WIDTH)))
    yield Table([], [*rows, (faint("Go on"), name(found["command"]))], indent=2)


def _origin(found: replies.OpenTask) -> str:
    return f"{records.source_of(found['session'])}, {when(found['session']['active_at'])}"
