"""The hand-off: all that another agent needs in order to carry a task on, and only what was recorded."""

from collections.abc import Collection, Iterator

from cavemem.base import clock, shell
from cavemem.base.text import is_error_line, one_line
from cavemem.context import prose, wording
from cavemem.context.budget import Bid, Block, Line, fit
from cavemem.context.disk import Disk
from cavemem.context.tokens import estimate
from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.store.steps import Command, Plan, Proposal
from cavemem.work import checks, choosing, phrases
from cavemem.work.choosing import Reader
from cavemem.work.facts import Turn, Work
from cavemem.work.view import View

Bids = tuple[Bid, ...]

# Every part gets its short form, in the order of the first numbers, before any is widened.
_REQUEST = (Bid(0, 400), Bid(10, 1600), Bid(30, 2400))
_SHARED = (Bid(0, 200), Bid(0.5, 1500), Bid(10, 3500), Bid(29, 5000), Bid(32, 12_000))
_GOAL = (Bid(0.5, 240), Bid(14, 420))
_FAILURE = (Bid(1, 400), Bid(11, 700))
_LAST_WORDS = (Bid(2, 300), Bid(12, 1000))
_DECISION = (Bid(3, 360), Bid(20, 600))
_STATE = (Bid(4, 260), Bid(13, 900))  # to-dos, files and jobs
_SUPPORT = (Bid(6, 200), Bid(16, 420))  # remarks, findings and checks
_BACKGROUND = (Bid(15, 210),)
_PER_AGE = 0.1  # of two lines of a kind, the later is served first
_EARLIER_REQUESTS = 5
_FEW = 3
_ERROR_WIDTH = 180
_TITLES = {
    "unfinished": "Unfinished task",
    "waiting": "Task waiting for the user",
    "finished": "Finished task",
    "closed": "Closed task",
}
_MARKS = {"in_progress": "[~] ", "pending": "[ ] "}
_FINDERS = ("grep", "rg", "which", "type", "test", "[", "pgrep", "diff", "cmp", "-v")  # command -v


def build(
    store: Store,
    view: View,
    reader: Reader,
    tokens: int,
    told: Collection[int] = (),
    disk: Disk | None = None,
) -> tuple[str, list[int]]:
    """The text, not yet framed, and the records that it cites. `told` are those the reader has had."""
    task, disk = view.task, disk or Disk(store, view, reader)
    verb = "Handed over" if view.session.is_a_colleagues else "Last worked"
    said = [f"Task {task.name}. {verb} on {', '.join(wording.origin(task))}.", wording.ending(view)]
    said += _caveats(view, reader)
    head = f"# {_TITLES[task.status]}: {task.title or 'untitled'}\n{' '.join(said)}"
    writer = _Writer(store, view, disk, told)
    blocks = [_not_here(disk), writer.from_a_colleague()]
    blocks += [] if view.session.is_a_colleagues else writer.blocks()
    more = f"cavemem's timeline of the session {one_line(view.session.id, 80)} has everything."
    body, shown = fit(blocks, tokens - estimate(f"{head}\n\n"), more=more)
    return f"{head}\n\n{body}".strip(), [task.opening, *shown]


def for_colleagues(store: Store, view: View, disk: Disk, tokens: int) -> str:
    """Without what tools printed, other tasks, and the ids of records that colleagues do not have."""
    alone = view._replace(before=Work(), first_request=0)
    writer = _Writer(store, alone, disk, told=(), for_colleagues=True)
    blocks = [
        block._replace(lines=[line._replace(record=0) for line in block.lines])
        for block in [writer.from_a_colleague(), *writer.blocks()]
    ]
    when = f"{clock.short(view.task.worked_at)} {clock.zone(view.task.worked_at)}"
    return f"Last worked on {when}. {wording.ending(view)}\n\n{fit(blocks, tokens)[0]}"


def _caveats(view: View, reader: Reader) -> Iterator[str]:
    """What the reader must know about where and by whom the task was left."""
    session = view.session
    if session.id == reader.session:
        yield "This is your own task in this session."
    elif wording.may_be_running(view):
        yield "That session may still be running."
    if session.worktree != reader.worktree and not session.machine:
        gone = ", which is gone" if choosing.has_lost_its_folder(view.task) else ""
        yield f"Its paths are relative to {session.worktree}{gone}."
    elif not choosing.is_same_branch(session.branch, reader.branch):
        yield f"The branch here is now {one_line(reader.branch, 50)}."


def _not_here(disk: Disk) -> Block:
    commits, files, unknown = disk.missing or ((), (), ())
    bids = (Bid(-1, 160), Bid(9, 500))
    lines = [
        Line("Commits that this branch lacks: ", "; ".join(c.text for c in commits), 0, bids),
        Line("Edits that these files lack: ", wording.listed(list(files)), 0, bids),
        Line("Probably also uncommitted edits of: ", wording.listed(list(unknown)), 0, bids),
    ]
    return Block("## Not in this checkout: have it committed, pushed and pulled, or redo it", lines)


def _aged(bids: Bids, age: int) -> Bids:
    return tuple(Bid(rank + _PER_AGE * age, width) for rank, width in bids)


def _by_age(records: list[Record]) -> Iterator[tuple[int, Record]]:
    """Oldest first, each with the number of those after it."""
    return zip(range(len(records) - 1, -1, -1), records, strict=True)


class _Writer:
    def __init__(
        self,
        store: Store,
        view: View,
        disk: Disk,
        told: Collection[int],
        for_colleagues: bool = False,
    ) -> None:
        self._store, self._view, self._work, self._disk = store, view, view.work, disk
        self._told, self._for_colleagues = told, for_colleagues

    def from_a_colleague(self) -> Block:
        record = self._view.records.get(self._work.shared)
        if record is None:
            return Block("", [])
        author = one_line(record.details.author or "a colleague", wording.NAME_WIDTH)
        line = Line("", record.text, record.id, _SHARED, form="start")
        caution = "It has no tool output, so run its checks again. Any part below it is newer."
        return Block(f"## The hand-off that {author} shared\n{caution}", [line])

    def blocks(self) -> Iterator[Block]:
        work = self._work
        yield self._other_tasks()
        yield self._earlier_requests()
        yield from self._last_turn()
        shown = list(self._decisions())
        yield Block(
            "## The user's decisions", shown, "decision", work.decided - len(work.decisions)
        )
        is_old = work.in_turn and any(turn.answer > work.todos_record for turn in work.turns)
        age = ", not updated since an earlier turn" if is_old else ""
        yield Block(f"## To-do list{age} ([~] is in progress)", list(self._todos()), "to-do")
        yield Block("## What subagents reported", list(self._findings()), "report")
        yield Block("## What the agent said last, oldest first", list(self._said()))
        yield Block("## Checks, each with its last run", list(self._checks()), "check")
        yield Block("## Files and commits", list(self._files()))
        yield Block("## Started in the background, and may still be running", list(self._jobs()))
        yield Block("", list(self._last_steps()))

    def _records(self, ids: Collection[int]) -> list[Record]:
        return list(filter(None, map(self._view.records.get, ids)))

    def _output(self, record: Record) -> str:
        return "" if self._for_colleagues else record.output

    def _request(self, record: Record, label: str, bids: Bids) -> Line:
        if isinstance(record.step, Proposal):
            return Line(
                f"{label}Approved the following plan: ", record.text.lstrip("# "), record.id, bids
            )
        return Line(label, record.text, record.id, bids)

    def _other_tasks(self) -> Block:
        view, own = self._view, sum(not turn.steers for turn in self._work.turns)
        asked = [turn.request for turn in view.before.turns if not turn.steers]
        recent = asked[-max(_EARLIER_REQUESTS + 1 - own, 1) :]
        lines = [
            self._request(one, "- (first) ", _GOAL) for one in self._records([view.first_request])
        ]
        for age, record in _by_age(self._records(recent)):
            is_told = record.id in self._told and phrases.title(record.text) == record.text
            if not is_told and record.id != view.first_request:
                lines.append(self._request(record, "- ", _aged(_BACKGROUND, age)))
        return Block("## Asked earlier in the session, and answered", lines)

    def _earlier_requests(self) -> Block:
        work, goal = self._work, self._view.task.opening
        turns = [
            one for one in work.turns if not one.steers and one.request not in work.open_requests
        ]
        earlier = [turn.request for turn in turns if turn.request != goal][-_EARLIER_REQUESTS:]
        opening = [goal] if work.opening and goal not in (*work.open_requests, work.shared) else []
        lines = [self._request(one, "- (the goal) ", _GOAL) for one in self._records(opening)]
        for age, record in _by_age(self._records(earlier)):
            lines.append(self._request(record, "- ", _aged(_BACKGROUND, age)))
        unlisted = work.requests - len(work.open_requests) - len(lines)
        return Block("## Earlier requests in this task, oldest first", lines, "request", unlisted)

    def _last_turn(self) -> Iterator[Block]:
        view, work = self._view, self._work
        last = work.turns[-1] if work.turns else Turn(0)
        question = (
            view.text(work.replies_to) if work.in_turn or last.answer != work.replies_to else ""
        )
        before = [Line("", question, work.replies_to, (*_LAST_WORDS, Bid(17, 1100)), form="end")]
        requests = [one for one in self._records(work.open_requests) if one.kind == "prompt"]
        lines = [Line("", one.text, one.id, _REQUEST, form="start") for one in requests]
        if (
            len(requests) == 1
            and requests[0].id in self._told
            and requests[0].text == view.task.title
        ):
            lines = [Line("", "The title is the whole of it.", requests[0].id, _REQUEST)]
        expansions = {turn.request: turn.expansion for turn in work.turns}
        stands_for = [
            expansions.get(one.id, 0)
            for one in requests or self._records([view.task.opening])
            if one.text.startswith("/")
        ]
        is_current = work.plan in work.open_requests or work.plan > max(
            work.open_requests, default=0
        )
        plan = Line(
            "", view.text(work.plan), work.plan, _REQUEST if is_current else _GOAL, form="start"
        )
        approved = Block(
            "## The plan that the user approved",
            [] if work.plan == view.task.opening and not is_current else [plan],
        )
        came_first = work.open_requests[:1] == (work.plan,)
        yield from [approved] if came_first else ()
        if not (last.steers and work.in_turn):
            which = "last request" if len(requests) > 1 else "request"
            yield Block(f"## The end of the agent's message before the {which}", before)
        yield Block("## The request, in the user's words", lines)
        texts = [
            Line("", one.text, one.id, _LAST_WORDS, form="start")
            for one in self._records(stands_for)
        ]
        yield Block("## The text of that command, which the user did not type", texts)
        if last.steers and work.in_turn and requests:
            steer = Line("The user then said: ", view.text(last.request), last.request, _SUPPORT)
            yield Block("## Since then", [*before, steer])
        yield from () if came_first else [approved]

    def _decisions(self) -> Iterator[Line]:
        work = self._work
        for record in self._records(self._view.before.decisions)[-_FEW:]:
            if record.output.strip():
                yield Line(
                    "- (for an earlier task) ", wording.decision(record), record.id, _BACKGROUND
                )
        for age, record in _by_age(self._records(work.decisions)):
            yield Line("- ", wording.decision(record), record.id, _aged(_DECISION, age))
        for limit in work.constraints:
            if limit.record not in (*work.open_requests, *work.decisions):
                yield Line("- For this task: ", f'"{limit.text}"', limit.record, _DECISION)

    def _todos(self) -> Iterator[Line]:
        work = self._work
        done = [
            item.text for item in work.todos if item.status == "completed" and work.todos_record
        ]
        yield Line("[x] ", "; ".join(done), work.todos_record, _BACKGROUND)
        for item in work.open_todos():
            yield Line(_MARKS[item.status], item.text, 0, _STATE[:1])

    def _findings(self) -> Iterator[Line]:
        reports = {}
        for record in self._records(self._work.findings) if self._work.in_turn else ():
            text = self._output(record) if record.kind == "tool_call" else record.text
            text = " ".join(
                prose.sentences(text.rpartition("<result>")[2].partition("</result>")[0])
            )
            reports[text[:80]] = Line("- ", text, record.id, _SUPPORT)  # it may have come two ways
        yield from reports.values()

    def _said(self) -> Iterator[Line]:
        work = self._work
        remarks = sorted(self._records(work.remarks), key=lambda record: record.ts)[-_FEW:]
        for record in remarks:
            yield Line(
                "- ", record.text, record.id, _LAST_WORDS if record is remarks[-1] else _SUPPORT
            )
        for turn in [turn for turn in work.turns if turn.answer][-1:]:
            if not work.in_turn or (turn is work.turns[-1] and not remarks):
                yield Line(
                    "",
                    self._view.text(turn.answer),
                    turn.answer,
                    (*_LAST_WORDS, Bid(25, 1500)),
                    form="ends",
                )
        for label, text in wording.saved_summary(self._view).items():
            yield Line(f"{label}: ", text, work.summary, _LAST_WORDS)
        for summary in self._records([work.summary]):
            said = "" if summary.details.by == "author" else " ".join(prose.sentences(summary.text))
            yield Line("Summary so far: ", said, summary.id, _SUPPORT)

    def _checks(self) -> Iterator[Line]:
        own = self._work.checks
        for age, check in enumerate(reversed(own)):
            record = self._view.records.get(check.record)
            output = self._output(record) if record else ""
            later = "; files were edited after this run" if self._disk.edited_since(check) else ""
            verdict = {"ok": "passed", "failed": "failed"}.get(
                check.outcome, "ran; its result is not known"
            )
            text = f"{wording.command(check)} {verdict}{later}"
            if check.outcome == "failed":
                yield Line(
                    "- ",
                    text + _errors(output, 1 if later else _FEW),
                    check.record,
                    _aged(_FAILURE, age),
                )
            elif age < 2 * _FEW:
                yield Line("- ", text, check.record, _aged(_SUPPORT, age))
        keys = {check.keys for check in own}
        others = [
            wording.command(one)
            for one in reversed(self._view.before.checks)
            if one.keys not in keys
        ]
        yield Line("Run for earlier tasks: ", ", ".join(others[: 2 * _FEW]), 0, _BACKGROUND)

    def _files(self) -> Iterator[Line]:
        work, disk = self._work, self._disk
        changed, gone = work.files(), [path for path in work.changed if path in work.deleted]
        yield Line(
            "Changed, latest first: ",
            wording.listed(changed),
            work.changed[changed[0]] if changed else 0,
            _STATE,
        )
        yield Line("Deleted: ", wording.listed(gone), 0, _STATE)
        earlier = [
            path
            for path in self._view.before.files()
            if path not in work.changed and path not in work.deleted
        ]
        yield Line(
            "Changed for earlier tasks: ", wording.listed(earlier), 0, (*_BACKGROUND, Bid(24, 600))
        )
        when, uncommitted = "now", disk.newest_first()
        if self._for_colleagues:  # other work in the checkout is none of their business
            when, uncommitted = "when this was shared", disk.changed_during_task()
        unknown = [path for path in uncommitted if path not in work.changed]
        yield Line(
            f"Also uncommitted {when}, by git status: ", wording.listed(unknown), 0, _SUPPORT
        )
        studied = [
            path
            for path in reversed(list(work.studied))
            if path not in work.changed and path not in work.deleted
        ]
        yield Line("Read, latest first: ", wording.listed(studied, 12), 0, _SUPPORT)
        for commit in work.commits[-_FEW:]:
            label = "Opened " if commit.text.startswith("pull request ") else "Committed: "
            yield Line(label, commit.text, commit.record, _BACKGROUND)

    def _jobs(self) -> Iterator[Line]:
        jobs = self._records(self._work.jobs)
        ended = self._store.reports.ended_jobs(jobs) if jobs else set()
        for record in jobs:
            if record.id not in ended:
                yield Line("- ", wording.step(record), record.id, _STATE)

    def _last_steps(self) -> Iterator[Line]:
        work = self._work
        told = (*work.jobs, *(one.record for one in work.checks if one.outcome == "failed"))
        steps = self._records(work.last_steps)
        last = steps.pop() if steps and work.in_turn else None
        failed = [one for one in steps if one.outcome == "failed" and not _found_nothing(one)]
        for record in failed[-1:] if not (last and last.outcome == "failed") else ():
            later = [one for one in self._records(work.last_steps) if one.id > record.id]
            is_retried = any(_verbs(record) & _verbs(one) for one in later)
            if record.is_command and record.id not in told and not is_retried:
                said = wording.step(record) + _errors(self._output(record), 1)
                yield Line("One of the last steps failed: ", said, record.id, _SUPPORT)
        if last is None or last.id in told or isinstance(last.step, Plan):
            return
        if last.outcome != "failed":
            yield Line("Last step: ", wording.step(last), last.id, _SUPPORT)
        elif _found_nothing(last):
            yield Line("Last step, which found nothing: ", wording.step(last), last.id, _SUPPORT)
        else:
            said = wording.step(last) + _errors(self._output(last), 2)
            yield Line("Last step, which failed: ", said, last.id, _FAILURE)


def _verbs(record: Record) -> set[str]:
    """Such as `git commit`, for each part of a command that acts."""
    parts = shell.parse(record.step.line, "") if isinstance(record.step, Command) else []
    return {" ".join(checks.essence(one.words)[:2]) for one in parts if not one.only_looks()}


def _found_nothing(record: Record) -> bool:
    """A search exits with 1 when nothing matches."""
    call = record.details.call
    if not (call and isinstance(call.step, Command) and call.exit_code in (1, None)):
        return False
    last = [
        simple.words[1:] if simple.program == "git" else simple.words
        for simple in shell.parse(call.step.line, "")
    ][-1:]
    is_silent = not any(map(is_error_line, record.output.split("\n")))
    return is_silent and any(words[:1] and words[0] in _FINDERS for words in last)


def _errors(output: str, count: int) -> str:
    tests = prose.failed_tests(output)[: max(count - 1, 1)]
    errors = prose.error_lines(output, max(count - bool(tests), 1))
    errors = list(dict.fromkeys(filter(None, [*tests, *errors, prose.verdict_line(output)])))
    return (
        ". It printed " + ", ".join(f'"{one_line(line, _ERROR_WIDTH)}"' for line in errors)
        if errors
        else ""
    )
