"""What is known of a stretch of work, and of several taken together.

What people and agents said is held as record ids, so that there is one copy of it to forget.
"""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from cavemem.store.steps import PlanItem
from cavemem.store.tasks import Status

CheckOutcome = Literal["ok", "failed", "unknown"]
Reply = Literal["", "perhaps", "surely"]
Value = TypeVar("Value")

VERSION = 5  # raise it when the facts or their rules change, and tasks are worked out anew
MAX_TURNS, MAX_DECISIONS, MAX_CHANGED, MAX_STUDIED, MAX_CHECKS = 10, 30, 200, 40, 16
FEW = 5
_CALLS_OF_REAL_WORK = 3


class Turn(NamedTuple):
    request: int  # a prompt, or a plan that the user approved; 0 if none was captured
    answer: int = 0
    steers: bool = False  # "continue" or "thanks": it does not say what to do
    expansion: int = 0  # the text that a slash command stands for


class Check(NamedTuple):
    """The last run of a test, a build or a linter."""

    command: str
    folder: str
    keys: tuple[str, ...]  # the checks that it stands for, without the flags that do not matter
    outcome: CheckOutcome
    record: int
    ts: int
    covers: tuple[str, ...] = ()  # the starts of the keys of all that a whole suite includes
    is_stale: bool = False  # files were edited after it
    earlier_failure: int = 0


class Quote(NamedTuple):
    text: str
    record: int


class Work(NamedTuple):
    # What was asked.
    opening: int = 0  # the first request that says what to do
    turns: tuple[Turn, ...] = ()  # the last few
    requests: int = 0  # how many say what to do
    open_requests: tuple[int, ...] = ()  # those that the last turn works on
    asked_at: int = 0
    replies_to: int = 0  # the agent's message that a short request answers
    decisions: tuple[int, ...] = ()  # the user's answers to questions, and refusals
    decided: int = 0  # how many there were
    constraints: tuple[Quote, ...] = ()  # what the user forbade for this task
    plan: int = 0
    proposed: str = ""  # the title of a plan that awaits approval
    shared: int = 0  # the hand-off by which a colleague passed the task on
    # What was said.
    todos: tuple[PlanItem, ...] = ()  # the session's list, which is this work's if it has a record
    todos_record: int = 0
    remarks: tuple[int, ...] = ()  # of the last turn
    findings: tuple[int, ...] = ()  # subagents' reports
    last_said: int = 0
    outcome: int = 0  # the last answer that is not only about committing
    summary: int = 0  # the latest that an author or the IDE wrote
    # What was done. Files map to the record that last touched them, oldest first.
    changed: Mapping[str, int] = {}
    deleted: Mapping[str, int] = {}
    studied: Mapping[str, int] = {}
    searches: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    commits: tuple[Quote, ...] = ()  # and pull requests
    jobs: tuple[int, ...] = ()  # the calls that were started in the background
    calls: int = 0
    first_step: int = 0  # it names work that has no request
    last_steps: tuple[int, ...] = ()  # of the last turn
    # How it stands.
    turn_at: int = 0  # when the last turn began
    in_turn: bool = False  # the agent has been asked, or has acted, since its last answer
    stopped_by: str = ""
    is_delivering: bool = False  # the last request only asks for a commit or the like
    asked_user: bool = False
    todos_are_fresh: bool = False  # the last turn that did any work touched the list
    cut_short: bool = False  # a turn that edited was cut off, and only questions came after it
    is_cancelled: bool = False
    # For deciding whose it is, while it has only one turn.
    is_settled: bool = True
    reply: Reply = ""
    asked_for: int = 0  # a task whose hand-off the agent has fetched

    @property
    def status(self) -> Status:
        if self.is_cancelled:
            return "closed"
        if self.in_turn or self.cut_short:
            return "unfinished"
        if self.asked_user:
            return "waiting"
        return "unfinished" if self.todos_are_fresh and self.open_todos() else "finished"

    @property
    def is_more_than_a_question(self) -> bool:
        has_results = self.changed or self.plan or self.todos_record or self.shared
        is_cut_off = self.stopped_by in ("usage limit", "error")
        has_looked = self.calls >= _CALLS_OF_REAL_WORK and self.stopped_by != "interrupted"
        return bool(has_results or self.checks or is_cut_off or has_looked)

    def only_delivers(self, request: int = 0) -> bool:
        """Whether it has committed since that request, and changed nothing but documents."""
        code = (id_ for path, id_ in self.changed.items() if not path.endswith(".md"))
        has_committed = self.is_delivering or any(one.record > request for one in self.commits)
        return has_committed and max(code, default=0) <= request

    def open_todos(self) -> list[PlanItem]:
        return [item for item in self.todos if item.is_open and self.todos_record]

    def files(self) -> list[str]:
        """Those that it changed and that are still there, the latest first."""
        return [path for path in self.changed if path not in self.deleted][::-1]


def joined(earlier: Work, later: Work) -> Work:
    """The work of two stretches as one."""
    if later.shared:  # a colleague's hand-off stands for all before it
        return later
    goes_on = not later.open_requests or earlier.in_turn
    standing = (*earlier.open_requests, *later.open_requests) if goes_on else later.open_requests
    said = (*earlier.remarks, *later.remarks) if goes_on and later.in_turn else later.remarks
    has_list = later if later.todos_record else earlier
    checks = stale(earlier.checks) if later.changed else earlier.checks
    for run in later.checks:
        checks = with_run(checks, run)
    kept = {path: id_ for path, id_ in earlier.deleted.items() if path not in later.changed}
    return later._replace(
        opening=earlier.opening or later.opening,
        turns=(*earlier.turns, *later.turns)[-MAX_TURNS:],
        requests=earlier.requests + later.requests,
        open_requests=first_and_last(standing),
        replies_to=later.replies_to or (earlier.replies_to if goes_on else 0),
        decisions=(*earlier.decisions, *later.decisions)[-MAX_DECISIONS:],
        decided=earlier.decided + later.decided,
        constraints=(*earlier.constraints, *later.constraints)[-FEW:],
        plan=later.plan or earlier.plan,
        shared=earlier.shared,
        todos=has_list.todos,
        todos_record=has_list.todos_record,
        remarks=said[-FEW:],
        findings=(*earlier.findings, *later.findings)[-FEW:] if goes_on else later.findings,
        last_said=later.last_said or earlier.last_said,
        outcome=later.outcome or earlier.outcome,
        summary=later.summary or earlier.summary,
        changed=touched(earlier.changed, later.changed, MAX_CHANGED),
        deleted=touched(kept, later.deleted, MAX_CHANGED),
        studied=touched(earlier.studied, later.studied, MAX_STUDIED),
        searches=(*earlier.searches, *later.searches)[-FEW:],
        checks=checks,
        commits=with_commits(earlier.commits, later.commits),
        jobs=(*earlier.jobs, *later.jobs)[-FEW:],
        first_step=earlier.first_step or later.first_step,
        calls=earlier.calls + later.calls,
        last_steps=later.last_steps or (earlier.last_steps if goes_on else ()),
    )


def first_and_last(requests: tuple[int, ...]) -> tuple[int, ...]:
    """The first stays: it is the one that the others add to."""
    return requests[:1] + requests[1:][-FEW:]


def touched(
    files: Mapping[str, Value], later: Mapping[str, Value], limit: int
) -> Mapping[str, Value]:
    every = {path: value for path, value in files.items() if path not in later} | dict(later)
    return every if len(every) <= limit else dict(list(every.items())[-limit:])


def stale(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    return tuple(check if check.is_stale else check._replace(is_stale=True) for check in checks)


def with_run(checks: tuple[Check, ...], run: Check) -> tuple[Check, ...]:
    """A run replaces the checks that it repeats, and if it is a suite that passed, its parts too."""
    kept = []
    for check in checks:
        if not any(key in run.keys or f"{key} ".startswith(run.covers) for key in check.keys):
            kept.append(check)
        elif check.outcome == "failed" and check.keys == run.keys:
            run = run._replace(earlier_failure=check.record)
        else:
            run = run._replace(earlier_failure=run.earlier_failure or check.earlier_failure)
    if len(kept) >= MAX_CHECKS:  # the oldest goes, but a failing one goes last
        kept.remove(min(kept, key=lambda check: check.outcome == "failed"))
    return (*kept, run)


def with_commits(commits: tuple[Quote, ...], added: tuple[Quote, ...]) -> tuple[Quote, ...]:
    """A commit that is amended or picked again keeps its subject, and its old hash is of no use."""
    subjects = [commit.text.partition(" ")[2] for commit in added]
    kept = [commit for commit in commits if commit.text.partition(" ")[2] not in subjects]
    return (*kept, *added)[-2 * FEW :]


_ROWS: dict[str, Any] = {
    "turns": Turn,
    "constraints": Quote,
    "todos": PlanItem,
    "checks": Check,
    "commits": Quote,
}


def dumps(work: Work) -> str:
    given = {
        name: value for name, value in work._asdict().items() if value != Work._field_defaults[name]
    }
    return json.dumps(given, ensure_ascii=False, separators=(",", ":"))


def loads(stored: str) -> Work:
    given = {name: _frozen(value) for name, value in json.loads(stored or "{}").items()}
    for name in _ROWS.keys() & given.keys():
        given[name] = tuple(map(_ROWS[name]._make, given[name]))
    return Work(**given)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
