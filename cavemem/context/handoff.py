"""The hand-off: all that another agent needs in order to carry a task on."""

from collections.abc import Iterator

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import prose, work_lines
from cavemem.context.budget import Bid, Block, Line, fit
from cavemem.context.disk import Disk
from cavemem.context.tokens import estimate
from cavemem.context.work_lines import Cited
from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.work import phrases
from cavemem.work.state import Turn, Work
from cavemem.work.tasks import Task

# Priorities. Every part gets its short form, in this order, before the later bids widen any.
_REQUEST = (Bid(0, 400), Bid(10, 1700), Bid(30, 4000))
_MISSING = (Bid(-1, 160), Bid(9, 500))
_SHARED = (Bid(0, 200), Bid(0.5, 1500), Bid(10, 3500), Bid(29, 5000), Bid(32, 12_000))
_FAILING = (Bid(1, 400), Bid(11, 1000))
_LAST_REMARK = (Bid(2, 240), Bid(12, 700))
_LAST_ANSWER = (Bid(2, 400), Bid(12, 1500))
_DECISION = (Bid(3, 360), Bid(20, 700))
_OPEN_TODO = (Bid(4, 200),)
_CHANGED = (Bid(5, 300), Bid(13, 1100))
_CURRENT_PLAN = (Bid(0, 400), Bid(10, 1700), Bid(31, 3000), Bid(33, 4200))
_EARLIER_PLAN = (Bid(6, 300), Bid(26, 900))
_QUESTION = (Bid(7, 400), Bid(15, 1100))
_STEER = (Bid(7, 160),)
_REMARK = (Bid(8, 160), Bid(16, 450))
_UNCOMMITTED = (Bid(9, 300),)
_OPENING = (Bid(9, 220), Bid(25, 500))
_CHECK = (Bid(11, 300),)
_EARLIER_REQUEST = (Bid(14, 220),)
_STUDIED = (Bid(17, 260), Bid(27, 480))
_COMMIT = (Bid(18, 110),)
_LAST_STEP = (Bid(19, 160),)
_SUMMARY = (Bid(21, 400),)
_DONE_TODOS = (Bid(22, 260),)
_EARLIER_ANSWER = (Bid(24, 160),)
_PER_AGE = 0.1  # of two lines of a kind, the later is served first
_EARLIER_REQUESTS = 5
_REMARKS = 3
_PASSING_CHECKS = 5
_ERRORS = 3
_FAILED_TESTS = 2
_ERROR_WIDTH = 180
_COMMITS = 3
_MAX_NAMED = 40
_AUTHOR_WIDTH = 63  # the longest name of a PostgreSQL role
_TITLES = {
    "unfinished": "Unfinished task",
    "waiting": "Task waiting for the user",
    "finished": "Finished task",
}
_SUMMARY_PARTS = {
    "Summary: ": "summary",
    "In progress: ": "work_in_progress",
    "Next: ": "next_steps",
}
_MARKS = {"in_progress": "[~] ", "pending": "[ ] "}


def build(
    store: Store, task: Task, disk: Disk, tokens: int, remark: str = ""
) -> tuple[str, list[int]]:
    """Return the text, not yet framed, and the records that it cites."""
    work = task.work
    cited = Cited(store, _ids(work))
    head = _head(task, remark)
    blocks = [_not_here(disk), _from_a_colleague(cited.get(work.shared))]
    if not task.session.is_a_colleagues:
        blocks += _blocks(work, cited, disk)
    body, shown = fit(blocks, tokens - estimate(f"{head}\n\n"))
    return f"{head}\n\n{body}".strip(), shown


def for_colleagues(store: Store, task: Task, disk: Disk, tokens: int) -> str:
    """Without what tools printed, and without the ids of records that colleagues do not have."""
    work = task.work
    cited = Cited(store, _ids(work), for_colleagues=True)
    blocks = []
    for heading, lines in [_from_a_colleague(cited.get(work.shared)), *_blocks(work, cited, disk)]:
        blocks.append(Block(heading, [line._replace(record=0) for line in lines]))
    when = f"{clock.short(task.session.seen_at)} {clock.zone(task.session.seen_at)}"
    head = f"Last worked on {when}. {work_lines.ending(task)}"
    return f"{head}\n\n{fit(blocks, tokens)[0]}"


def _ids(work: Work) -> list[int]:
    ids = [
        work.opening,
        work.first,
        work.replies_to,
        work.plan,
        work.summary,
        work.last_step,
        work.shared,
    ]
    ids += [*work.open_requests, *work.decisions, *work.remarks]
    ids += [id_ for turn in work.turns for id_ in (turn.request, turn.answer)]
    return [*ids, *(check.record for check in work.checks)]


def _not_here(disk: Disk) -> Block:
    commits, files, unknown = disk.missing or ((), (), ())
    lines = [
        Line("Commits that this branch lacks: ", "; ".join(c.text for c in commits), 0, _MISSING),
        Line("Edits that these files lack: ", _listed(list(files)), 0, _MISSING),
        Line("Probably also uncommitted edits of: ", _listed(list(unknown)), 0, _MISSING),
    ]
    return Block("## Not in this checkout: have it committed, pushed and pulled, or redo it", lines)


def _from_a_colleague(record: Record | None) -> Block:
    if record is None:
        return Block("", [])
    author = one_line(record.details.author or "a colleague", _AUTHOR_WIDTH)
    line = Line("", record.text, record.id, _SHARED, form="start")
    caution = "It has no tool output, so run its checks again. Any part below it is newer."
    return Block(f"## The hand-off that {author} shared\n{caution}", [line])


def _head(task: Task, remark: str) -> str:
    verb = "Handed over" if task.session.is_a_colleagues else "Last worked"
    said = [
        f"{verb} on {', '.join(work_lines.origin(task))}.",
        work_lines.ending(task),
        remark,
    ]
    return (
        f"# {_TITLES[task.work.status]}: {task.work.title or 'untitled'}\n{' '.join(said)}".strip()
    )


def _blocks(work: Work, cited: Cited, disk: Disk) -> Iterator[Block]:
    requests = [id_ for id_ in work.open_requests if not cited.is_plan(id_)]
    asked = Block("## The request, in the user's words", _quoted(requests, cited, _REQUEST))
    last = work.turns[-1] if work.turns else Turn(0)
    before = []
    if work.in_turn or last.answer != work.replies_to:
        before.append(Line("", cited.text(work.replies_to), work.replies_to, _QUESTION, form="end"))
    is_current = work.plan in work.open_requests or work.plan > work.request
    quoted = _quoted([work.plan], cited, _CURRENT_PLAN if is_current else _EARLIER_PLAN)
    plan = Block("## The plan that the user approved", quoted)
    plan_came_first = work.open_requests[:1] == (work.plan,)
    yield Block("## Earlier requests, oldest first", list(_earlier(work, cited)))
    if plan_came_first:
        yield plan
    if last.steers and work.in_turn:
        yield asked
        steer = Line("The user then said: ", cited.text(last.request), last.request, _STEER)
        yield Block("## Since then", [*before, steer])
    else:
        which = "last request" if len(requests) > 1 else "request"
        yield Block(f"## The end of the agent's message before the {which}", before)
        yield asked
    yield Block("## The user's decisions", list(_decisions(work, cited)))
    if not plan_came_first:
        yield plan
    is_old = any(turn.answer > work.todos_record for turn in work.turns) and work.in_turn
    age = ", not updated since an earlier turn" if is_old else ""
    yield Block(f"## To-do list{age} ([~] is in progress)", list(_todos(work)))
    yield Block("## What the agent said last, oldest first", list(_said(work, cited)))
    yield Block("## The summary that the agent saved", list(_saved(cited.get(work.summary))))
    yield Block("## Checks, each with its last outcome", list(_checks(work, cited, disk)))
    yield Block("## Files and commits", list(_files(work, cited, disk)))


def _aged(bids: tuple[Bid, ...], age: int) -> tuple[Bid, ...]:
    return tuple(Bid(rank + _PER_AGE * age, width) for rank, width in bids)


def _quoted(ids: list[int], cited: Cited, bids: tuple[Bid, ...]) -> list[Line]:
    return [Line("", cited.text(id_), id_, bids, form="start") for id_ in ids]


def _earlier(work: Work, cited: Cited) -> Iterator[Line]:
    turns = [t for t in work.turns if not t.steers and t.request not in work.open_requests]
    turns = turns[-_EARLIER_REQUESTS:]
    listed = [*work.open_requests, *(turn.request for turn in turns)]
    if work.opening not in [*listed, work.shared]:
        yield _earlier_request(work, work.opening, cited, _OPENING)
    for position, turn in enumerate(turns):
        age = len(turns) - 1 - position
        bids = _OPENING if turn.request == work.opening else _aged(_EARLIER_REQUEST, age)
        yield _earlier_request(work, turn.request, cited, bids)
        if age == 0 and not turn.corrected and turn.answer != work.replies_to:
            done, _ = prose.done_and_next(cited.text(turn.answer))
            yield Line("  The agent answered: ", done, turn.answer, _EARLIER_ANSWER)
    summary = cited.get(work.summary)
    if summary and summary.details.by != "author":
        yield Line(
            "- Summary so far: ", " ".join(prose.sentences(summary.text)), summary.id, _SUMMARY
        )


def _earlier_request(work: Work, id_: int, cited: Cited, bids: tuple[Bid, ...]) -> Line:
    label = "- " if id_ >= work.opening else "- (an earlier task) "
    if not cited.is_plan(id_):
        return Line(label, cited.text(id_), id_, bids)
    text = phrases.title(cited.text(id_)) if id_ == work.plan else cited.text(id_).lstrip("# ")
    return Line(f"{label}Approved the following plan: ", text, id_, bids[:1])


def _decisions(work: Work, cited: Cited) -> Iterator[Line]:
    for position, record in enumerate(filter(None, map(cited.get, work.decisions))):
        age = len(work.decisions) - position
        yield Line("- ", work_lines.decision(record), record.id, _aged(_DECISION, age))
    for limit in work.constraints:
        if limit.record not in (*work.open_requests, *work.decisions):
            yield Line("- For this task: ", f'"{limit.text}"', limit.record, _DECISION)


def _todos(work: Work) -> Iterator[Line]:
    done = [item.text for item in work.todos if item.status == "completed"]
    yield Line("[x] ", "; ".join(done), work.todos_record, _DONE_TODOS)
    for item in work.open_todos():
        yield Line(_MARKS[item.status], item.text, work.todos_record, _OPEN_TODO)


def _said(work: Work, cited: Cited) -> Iterator[Line]:
    remarks = work.remarks[-_REMARKS:]
    for position, id_ in enumerate(remarks):
        age = len(remarks) - 1 - position
        yield Line("- ", cited.text(id_), id_, _aged(_REMARK, age) if age else _LAST_REMARK)
    for turn in [turn for turn in work.turns if turn.answer][-1:]:
        if not work.in_turn or (turn is work.turns[-1] and not remarks):
            yield Line("", cited.text(turn.answer), turn.answer, _LAST_ANSWER, form="ends")


def _saved(summary: Record | None) -> Iterator[Line]:
    if summary and summary.details.by == "author":
        for label, part in _SUMMARY_PARTS.items():
            yield Line(label, summary.parts.get(part, ""), summary.id, _LAST_REMARK)


def _checks(work: Work, cited: Cited, disk: Disk) -> Iterator[Line]:
    others = [check for check in work.checks if check.is_check and check.outcome != "failed"]
    for age, check in enumerate(reversed(work.checks)):
        text = work_lines.command(check)
        later = "; files were edited after this run" if disk.edited_since(check) else ""
        if check.outcome == "failed" and (check.is_check or not later):
            text += f" failed{later}{_quoted_errors(cited.output(check.record), bool(later))}"
            is_pressing = check.is_check or check.record == work.last_step
            yield Line("- ", text, check.record, _aged(_FAILING if is_pressing else _CHECK, age))
        elif check in others[-_PASSING_CHECKS:]:
            verdict = "passed"
            if check.outcome != "ok":
                is_silent = not (cited.for_colleagues or cited.output(check.record).strip())
                verdict = (
                    "ran, and printed nothing" if is_silent else "ran; its output shows no verdict"
                )
            yield Line("- ", f"{text} {verdict}{later}", check.record, _aged(_CHECK, age))


def _quoted_errors(output: str, is_stale: bool) -> str:
    tests = prose.failed_tests(output)[: 1 if is_stale else _FAILED_TESTS]
    errors = prose.error_lines(output, 1 if is_stale else _ERRORS - bool(tests))
    errors = list(dict.fromkeys(filter(None, [*tests, *errors, prose.verdict_line(output)])))
    if not errors:
        return ""
    return ". It printed " + ", ".join(f'"{one_line(line, _ERROR_WIDTH)}"' for line in errors)


def _files(work: Work, cited: Cited, disk: Disk) -> Iterator[Line]:
    current = work.task_files()
    earlier = [path for path in reversed(list(work.changed)) if path not in current]
    for label, paths in (
        ("Changed, latest first: ", current),
        ("Changed by earlier tasks: ", earlier),
    ):
        if paths:
            yield Line(label, _listed(paths), work.changed[paths[0]].record, _CHANGED)
    when, uncommitted = "now", disk.newest_first()
    if cited.for_colleagues:  # other work in the checkout is none of their business
        when, uncommitted = "when this was shared", disk.changed_during_task()
    unknown = [path for path in uncommitted if path not in work.changed]
    if unknown:
        label = f"Also uncommitted {when}, by git status: "
        yield Line(label, _listed(unknown), work.last_step, _UNCOMMITTED)
    studied = [path for path in reversed(list(work.studied)) if path not in work.changed]
    if studied:
        yield Line("Read, latest first: ", _listed(studied), work.studied[studied[0]], _STUDIED)
    for position, commit in enumerate(work.commits[-_COMMITS:]):
        label = "Opened " if commit.text.startswith("pull request ") else "Committed: "
        yield Line(label, commit.text, commit.record, _aged(_COMMIT, _COMMITS - position))
    last = cited.get(work.last_step)
    if (
        last
        and work.in_turn
        and last.id not in [work.todos_record, *(check.record for check in work.checks)]
    ):
        label = "Last step, which failed: " if last.outcome == "failed" else "Last step: "
        yield Line(
            label,
            last.input if last.is_command else last.input.partition("\n")[0],
            last.id,
            _LAST_STEP,
        )


def _listed(paths: list[str]) -> str:
    """Files of one folder are named together, as in `src/{a.py, b.py}`."""
    folders: dict[str, list[str]] = {}
    for path in paths[:_MAX_NAMED]:
        folder, slash, name = path.rstrip("/").rpartition("/")
        folders.setdefault(folder + slash, []).append(name)
    parts = []
    for folder, names in folders.items():
        if folder and len(names) > 2:
            parts.append(f"{folder}{{{', '.join(names)}}}")
        else:
            parts += [folder + name for name in names]
    if len(paths) > _MAX_NAMED:
        parts.append(f"and {len(paths) - _MAX_NAMED} more")
    return ", ".join(parts)
