"""The state of one session's work, including that of the sessions which it continues.

What people and agents said is held as record ids, so that there is one copy of it to forget.
"""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

from cavemem.store.steps import PlanItem

Status = Literal["unfinished", "waiting", "finished"]
CheckOutcome = Literal["ok", "failed", "unknown"]

VERSION = 4  # raise it when the state or its rules change, and stored states are built anew
_SUBSTANTIAL_CALLS = 3


class Turn(NamedTuple):
    request: int  # a prompt, or a plan that the user approved; 0 if none was captured
    answer: int = 0
    steers: bool = False  # "continue" or "thanks": it does not say what to do
    corrected: bool = False  # the user's next words rejected the answer


class Check(NamedTuple):
    """The last run of a test, a build or a linter, or of another command that failed."""

    command: str
    folder: str
    keys: tuple[str, ...]  # the checks that it stands for, without the flags that do not matter
    outcome: CheckOutcome
    record: int
    ts: int
    edits: int  # how many edits came before it
    is_check: bool = True
    earlier_failure: int = 0


class Change(NamedTuple):
    record: int
    edit: int  # its place among all edits


class Quote(NamedTuple):
    text: str
    record: int


class Work(NamedTuple):
    title: str = ""
    sessions: tuple[str, ...] = ()  # of the current task, oldest first
    turns: tuple[Turn, ...] = ()
    first: int = 0  # the request that began the first session
    opening: int = 0  # the request that began the current task
    open_requests: tuple[int, ...] = ()  # those that the last turn works on
    request: int = 0  # the latest that says what to do
    replies_to: int = 0  # the agent's message that a short request answers
    decisions: tuple[int, ...] = ()  # the user's answers to questions, and refusals
    constraints: tuple[Quote, ...] = ()  # what the user forbade for this task
    plan: int = 0
    proposed: str = ""  # the title of a plan that awaits approval
    todos: tuple[PlanItem, ...] = ()
    todos_record: int = 0
    todos_are_fresh: bool = False  # the last turn that did any work touched the list
    remarks: tuple[int, ...] = ()
    last_said: int = 0
    summary: int = 0  # the latest that an author or the IDE wrote
    changed: Mapping[str, Change] = {}  # oldest first
    studied: Mapping[str, int] = {}  # the record that last read each file, oldest first
    searches: tuple[str, ...] = ()
    edits: int = 0
    edits_before_task: int = 0
    calls: int = 0  # in the current task
    checks: tuple[Check, ...] = ()  # oldest first
    commits: tuple[Quote, ...] = ()  # and pull requests
    last_step: int = 0
    in_turn: bool = False  # the agent has been asked, or has acted, since its last answer
    cut_short: bool = False  # a turn that edited was cut off, and only questions came after it
    asked_user: bool = False
    stopped_by: str = ""
    openings: tuple[int, ...] = ()  # the request that began each task
    shared: int = 0  # the hand-off by which a colleague passed the current task on

    @property
    def status(self) -> Status:
        if self.in_turn or self.cut_short:
            return "unfinished"
        if self.asked_user:
            return "waiting"
        if self.todos_are_fresh and self.open_todos():
            return "unfinished"
        return "finished"

    @property
    def is_changing_files(self) -> bool:
        return self.edits > self.edits_before_task

    @property
    def is_substantial(self) -> bool:
        """Whether the current task is more than a question."""
        return (
            self.is_changing_files
            or bool(self.plan or self.todos or self.shared)
            or self.calls >= _SUBSTANTIAL_CALLS
        )

    def open_todos(self) -> list[PlanItem]:
        return [item for item in self.todos if item.is_open]

    def task_files(self) -> list[str]:
        """The files that the current task changed, the latest first."""
        files = [
            path for path, change in self.changed.items() if change.edit > self.edits_before_task
        ]
        return files[::-1]


def dumps(work: Work) -> str:
    return json.dumps(work, ensure_ascii=False, separators=(",", ":"))


def loads(stored: str) -> Work:
    values = (tuple(value) if isinstance(value, list) else value for value in json.loads(stored))
    work = Work._make(values)
    checks = map(Check._make, work.checks)
    return work._replace(
        turns=tuple(map(Turn._make, work.turns)),
        constraints=tuple(map(Quote._make, work.constraints)),
        todos=tuple(map(PlanItem._make, work.todos)),
        changed={path: Change._make(change) for path, change in work.changed.items()},
        checks=tuple(check._replace(keys=tuple(check.keys)) for check in checks),
        commits=tuple(map(Quote._make, work.commits)),
    )
