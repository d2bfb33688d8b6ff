"""What is recalled automatically for a prompt: saved notes, and earlier tasks."""

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import wording
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.search import related
from cavemem.store import Store
from cavemem.store.model import Filed
from cavemem.work import phrases, view
from cavemem.work.view import View

_MAX_TASKS = 2
_RELATED = 0.14  # the least score of a task that is told
_AS_GOOD = 0.92  # the share of the best score that a second task needs
_MID_TASK = 1.5  # a later prompt of a session needs this many times the score
_LEAST_WORDS = 3
_REQUEST_WIDTH = 90
_ANSWER_WIDTH = 130
_FILES, _FILES_WIDTH = 2, 100
_TASK_BID = Bid(1.5, 600)  # after the first two notes; the line is never cut further
_NOTES = "Saved notes:"
_TASKS = "Related tasks:"


def for_prompt(store: Store, prompt: str, filed: Filed, worktree: str, tokens: int) -> Context:
    if len(prompt.split()) < _LEAST_WORDS and prompt.isascii():
        return Context()
    settings = store.home.settings
    shown, since = store.injections.in_context(filed.session)
    blocks = []
    if settings["context.promptNotes"] and store.records.has_notes(filed.project):
        from cavemem.context import notes

        matched = notes.for_prompt(store, prompt, filed, shown, since)
        blocks.append(Block(_NOTES, notes.lines(matched, worktree)))
    if settings["context.relatedTasks"]:
        blocks.append(Block(_TASKS, _task_lines(store, prompt, filed, shown)))
    return framed(blocks, tokens)


def _task_lines(store: Store, prompt: str, filed: Filed, shown: set[int]) -> list[Line]:
    least = _RELATED
    first = store.records.earliest(filed.session, "prompt")
    if first and first.id != filed.record:
        if phrases.is_reply(prompt) or phrases.is_terse(
            prompt
        ):  # it is about this session's own work
            return []
        least *= _MID_TASK
    found = related.rank(store, filed.project, prompt, _MAX_TASKS, apart_from=filed.session)
    lines: list[Line] = []
    for _, past, score in found:
        task = store.tasks.get(past.id)
        if task is None or score < max(least, _AS_GOOD * found[0].score) or task.opening in shown:
            continue
        line = _line(view.alone(store, task))
        if line and not any(other.text == line.text for other in lines):
            lines.append(line)
    return lines


def _line(seen: View) -> Line | None:
    task, files = seen.task, seen.work.files()[::-1]
    answer = next(filter(None, wording.outcome(seen).values()), "")
    if not (seen.work.opening and (answer or files)) or task.status == "closed":
        return None
    parts = [f'Asked "{task.title}".']
    request = view.answered(seen.work)
    if request != task.opening and not phrases.is_terse(said := seen.text(request)):
        parts.append(f'The user then said "{one_line(said, _REQUEST_WIDTH)}".')
    if files:
        parts.append(f"Changed {one_line(wording.listed(files, _FILES), _FILES_WIDTH)}.")
    parts.append(
        f'Answered "{one_line(answer, _ANSWER_WIDTH)}"'
        if answer
        else "No final answer was recorded"
    )
    label = f"- {task.name}, {clock.day(task.worked_at)}, {one_line(task.session.ide, 30)}: "
    return Line(label, " ".join(parts), task.opening, (_TASK_BID,))
