"""The shapes of the replies that only the REST API gives."""

from typing import NotRequired

from typing_extensions import TypedDict

from cavemem.memory.replies import (
    Day,
    Entry,
    FileChange,
    Hit,
    ListedTask,
    NamedTask,
    OpenTask,
    Overview,
    Project,
    Record,
    Session,
    TaskCard,
)


class Projects(TypedDict):
    projects: list[Project]


class Hits(TypedDict):
    hits: list[Hit]


class Paged(TypedDict):
    """`next` is the `cursor` of the following page, if there is one."""

    next: str | None


class Records(Paged):
    records: list[Record]


class Mark(TypedDict):
    """A piece of Markdown: an element opens (`nesting` is 1), closes (-1), or is whole (0).

    `tag` is its name in HTML, and is empty for plain text.
    """

    tag: str
    nesting: int
    text: str
    href: NotRequired[str]
    start: NotRequired[int]


class ShownEntry(Entry):
    """An entry, with its Markdown parsed if an agent wrote it."""

    markup: NotRequired[list[Mark]]


class Reading(TypedDict):
    """A part of a session: `offset` records come before it. `also_in` names other projects."""

    session: Session
    entries: list[ShownEntry]
    offset: int
    total: int
    also_in: list[str]
    tasks: list[NamedTask]


class ShownTask(OpenTask):
    """An open task, with `last_said` parsed."""

    markup: list[Mark]


class Tasks(TypedDict):
    tasks: list[ShownTask]


class Board(Paged):
    tasks: list[TaskCard]
    total: int


class OneTask(TypedDict):
    card: TaskCard
    standing: ShownTask


class ChangedTasks(TypedDict):
    tasks: list[ListedTask]


class OneRecord(TypedDict):
    record: Record
    entry: ShownEntry
    versions: list[Record]
    task: NamedTask | None


class FileHistory(Paged):
    sessions: list[FileChange]


class Sessions(Paged):
    sessions: list[Session]


class Briefing(TypedDict):
    text: str
    tokens: int
    records: list[int]
    counts: dict[str, int]


class Activity(TypedDict):
    days: list[Day]


class Check(TypedDict):
    """One of doctor's checks. Its status is `ok`, `warn` or `fail`."""

    ide: str | None
    name: str
    status: str
    detail: str
    fix: str


class Health(TypedDict):
    checks: list[Check]
    store: Overview


class Error(TypedDict):
    error: str
