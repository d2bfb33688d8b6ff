"""The shapes of the replies that only the REST API gives."""

from typing_extensions import TypedDict

from cavemem.memory.replies import Day, Hit, Overview, Record, Session, StoredProject


class Project(StoredProject):
    """Pass `ref` as `project` to the other routes. `current` marks the viewer's own project."""

    ref: str
    current: bool


class Projects(TypedDict):
    projects: list[Project]


class Hits(TypedDict):
    hits: list[Hit]


class Records(TypedDict):
    records: list[Record]


class OneRecord(TypedDict):
    record: Record


class Sessions(TypedDict):
    sessions: list[Session]


class Briefing(TypedDict):
    text: str
    tokens: int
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
