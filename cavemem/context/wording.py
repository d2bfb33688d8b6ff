"""Putting the parts of a task's view into words, for hand-offs, briefings, hints and summaries alike."""

from collections.abc import Iterator

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import prose
from cavemem.store.model import Record
from cavemem.store.steps import Decision
from cavemem.store.tasks import Task
from cavemem.work import choosing
from cavemem.work.facts import Check
from cavemem.work.view import View

_EXCERPT_WIDTH = 200
_STEP_WIDTH = 140
NAME_WIDTH = 63  # the longest name of a PostgreSQL role
_MAX_NAMED = 30
_SUMMARY_PARTS = {"Summary": "summary", "In progress": "work_in_progress", "Next": "next_steps"}
_STOPS = {
    "usage limit": "was cut off by a usage limit",
    "interrupted": "was interrupted by the user",
    "error": "was cut off by an error",
}


def origin(task: Task) -> list[str]:
    parts = [clock.short(task.worked_at), one_line(task.session.ide, 30)]
    if task.session.branch:
        parts.append(f"branch {one_line(task.session.branch, 50)}")
    return [*parts, *elsewhere(task)]


def elsewhere(task: Task) -> Iterator[str]:
    machine = task.session.elsewhere
    if machine and task.session.is_a_colleagues:
        yield f"shared by your colleague {one_line(machine.name, NAME_WIDTH)}"
    elif machine:
        yield f"on the machine {one_line(machine.name, NAME_WIDTH)}"


def may_be_running(view: View) -> bool:
    is_cut_off = view.work.stopped_by in ("usage limit", "error")
    return view.work.in_turn and not is_cut_off and choosing.may_be_running(view.task)


def ending(view: View) -> str:
    """How the last turn ended, as far as the records show."""
    work = view.work
    if view.task.status == "closed":
        return "It was closed, and is not to be carried on unless the user asks."
    if view.session.is_a_colleagues:
        return "It was handed to the team."
    if work.in_turn and work.stopped_by:
        return f"The last turn {_STOPS.get(work.stopped_by, _STOPS['error'])}."
    if work.in_turn:
        return "The last turn has no final answer."
    if work.cut_short:
        return "A turn was cut off after some edits, and only questions came after it."
    if work.asked_user:
        return "The agent ended with a question to the user."
    if work.status == "unfinished":
        return "The agent answered, with to-dos still open."
    if view.task.status == "unfinished":
        return "It was reopened after the agent's final answer."
    return "The agent gave its final answer."


def outcome(view: View) -> dict[str, str]:
    """What the agent said it had done and what is left, by label. Nothing while a turn is open."""
    answer = view.records.get(view.work.outcome or view.work.last_said)
    saved = saved_summary(view)
    if saved or answer is None or view.work.in_turn:
        return saved
    return dict(zip(("Done", "Next"), prose.done_and_next(answer.text), strict=True))


def saved_summary(view: View) -> dict[str, str]:
    """What someone has written for the next session, unless a request came after it."""
    summary = view.records.get(view.work.summary)
    if summary is None or summary.details.by != "author" or summary.ts < view.work.asked_at:
        return {}
    return {label: summary.parts.get(part, "") for label, part in _SUMMARY_PARTS.items()}


def command(check: Check, width: int = 1000) -> str:
    quoted = f"`{one_line(check.command, width)}`"
    return f"{quoted} in {check.folder}" if check.folder else quoted


def step(record: Record, width: int = _STEP_WIDTH) -> str:
    """A command is quoted whole, or is visibly cut."""
    if record.is_command:
        return f"`{one_line(record.input.removeprefix('$ '), width)}`"
    return one_line(record.input.partition("\n")[0], width)


def printed(output: str, failed: bool) -> str:
    """Output may be hostile, so it is only ever one short, quoted line."""
    line = prose.error_line(output) if failed else prose.last_line(output)
    return f' printed "{one_line(line, _EXCERPT_WIDTH)}"' if line.strip() else ""


def decision(record: Record) -> str:
    if isinstance(record.step, Decision) and record.outcome != "declined":
        pairs = record.step.answers
        return "; ".join(f'"{answer}" (asked: {one_line(asked, 140)})' for asked, answer in pairs)
    if record.output.strip():
        return f'"{record.output.strip()}" (refusing: {step(record)})'
    return f"{step(record)} was refused or stopped, with no reason given"


def listed(paths: list[str], limit: int = _MAX_NAMED) -> str:
    """Files of one folder are named together, as in `src/{a.py, b.py}`."""
    folders: dict[str, list[str]] = {}
    for path in paths[:limit]:
        folder, slash, name = path.rstrip("/").rpartition("/")
        folders.setdefault(folder + slash, []).append(name)
    parts = []
    for folder, names in folders.items():
        if folder and len(names) > 2:
            parts.append(f"{folder}{{{', '.join(names)}}}")
        else:
            parts += [folder + name for name in names]
    return ", ".join(parts) + (f", and {len(paths) - limit} more" if len(paths) > limit else "")
