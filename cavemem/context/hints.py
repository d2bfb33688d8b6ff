"""What is recalled automatically for a prompt: saved notes, and earlier tasks."""

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import prose
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.search import related
from cavemem.store import Store
from cavemem.store.model import Filed, Record
from cavemem.store.profiles import PastTask
from cavemem.work import phrases

_MAX_TASKS = 2
_RELATED = 0.14  # the least score of a task that is told
_AS_GOOD = 0.92  # the share of the best score that a second task needs
_MID_TASK = 1.5  # a later prompt of a session needs this many times the score
_LEAST_WORDS = 3
_REQUEST_WIDTH = 110
_CORRECTION_WIDTH = 90
_ANSWER_WIDTH = 130
_FILES_WIDTH = 80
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
        if phrases.is_follow_up(prompt):  # it is about this session's own work
            return []
        least *= _MID_TASK
    found = related.rank(store, filed.project, prompt, _MAX_TASKS, apart_from=filed.session)
    lines: list[Line] = []
    for session, task, score in found:
        if score < max(least, _AS_GOOD * found[0].score) or task.request in shown:
            continue
        line = _line(store, _as_it_ended(store, session, task))
        if line and not any(other.text == line.text for other in lines):
            lines.append(line)
    return lines


def _as_it_ended(store: Store, key: int, task: PastTask) -> PastTask:
    """Another session may have carried the task on."""
    session = None if task.answer else store.sessions.by_key(key)
    if session is None or task != store.profiles.tasks(key)[-1]:
        return task
    heir = store.states.last_heir(session)
    for later in store.profiles.tasks(heir.key)[:1] if heir.key != key else ():
        files = list(dict.fromkeys(task.files + later.files))
        correction = later.correction or task.correction
        return task._replace(answer=later.answer, correction=correction, files=files)
    return task


def _line(store: Store, task: PastTask) -> Line | None:
    wanted = (task.request, task.answer, task.correction)
    records = {record.id: record for record in store.records.by_ids(wanted)}
    request, answer, correction = map(records.get, wanted)
    if request is None or not (answer or task.files):
        return None
    parts = [f'Asked "{_asked(request)}".']
    if correction:
        parts.append(f'The user then said "{one_line(correction.text, _CORRECTION_WIDTH)}".')
    if task.files:
        parts.append(f"Changed {_listed(task.files)}.")
    if answer:
        said = prose.done_and_next(answer.text)[0] or answer.text
        parts.append(f'Answered "{one_line(said, _ANSWER_WIDTH)}"')
    else:
        parts.append("No final answer was recorded")
    label = f"- {clock.day(request.ts)}, {request.source}: "
    return Line(label, " ".join(parts), request.id, (_TASK_BID,))


def _listed(files: list[str]) -> str:
    """As many whole names as fit."""
    shown = files[:1]
    while len(shown) < len(files) and len(", ".join(files[: len(shown) + 1])) <= _FILES_WIDTH:
        shown.append(files[len(shown)])
    return ", ".join(shown) + (" and more" if len(shown) < len(files) else "")


def _asked(request: Record) -> str:
    text = request.input
    return phrases.title(text) if text.lstrip().startswith("#") else one_line(text, _REQUEST_WIDTH)
