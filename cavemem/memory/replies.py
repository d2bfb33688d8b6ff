"""The shapes of replies, which are the same on every front end.

They are plain dicts at run time. The REST API's OpenAPI schemas are generated from them, so their
names and docstrings are public. Times are ISO 8601 in UTC.
"""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class Marks(TypedDict, total=False):
    """What a reader of a record must not miss. `status` is left out when it is `confirmed`."""

    status: str
    author: str
    superseded_by: int


class Heading(Marks):
    id: int
    kind: str
    ts: str


class Record(Heading):
    """A record in full. If only a part of its content was asked for, `length` is that of the whole."""

    uuid: str
    session_id: str | None
    content: str
    ide: NotRequired[str]
    topic: NotRequired[str]
    fields: NotRequired[dict[str, Any]]
    length: NotRequired[int]
    next_offset: NotRequired[int]


class Preview(Heading):
    """A record in a timeline."""

    preview: str


class Hit(Heading):
    """A search result. It is `stale` if a file that it names has changed since."""

    score: float
    snippet: str
    session_id: str | None
    stale: NotRequired[bool]
    project: NotRequired[str]


class Recalled(Marks):
    """A record that really matches, compressed. `recover` gives its stored text."""

    id: str
    kind: str
    ts: str
    text: str
    score: float
    tokens_added: int
    recovery_handle: str
    stale: NotRequired[bool]


class Recall(TypedDict):
    hits: list[Recalled]
    basis: str


class Recovered(TypedDict):
    text: str


class Saved(Marks):
    """The id of a saved record, and of those that it replaces."""

    id: str
    supersedes: NotRequired[list[str]]
    warnings: NotRequired[list[str]]


class Forgotten(TypedDict):
    forgotten: list[str]
    warnings: NotRequired[list[str]]
    backups_that_may_hold_it: NotRequired[list[str]]


class Reviewed(TypedDict):
    """A record's new status. A rejected record is also listed as forgotten."""

    id: str
    status: str
    forgotten: NotRequired[list[str]]
    warnings: NotRequired[list[str]]
    backups_that_may_hold_it: NotRequired[list[str]]


class Session(TypedDict):
    """A session. Lists add its title, and the status of its last task or its number of records."""

    id: str
    ide: str
    cwd: str
    started_at: str
    ended_at: str | None
    branch: NotRequired[str]
    title: NotRequired[str]
    status: NotRequired[str]
    project: NotRequired[str]
    records: NotRequired[int]


class SessionRecords(TypedDict):
    session: Session
    records: list[Record]


class Summary(TypedDict):
    """A session's summary. It has an id if it is stored."""

    id: NotRequired[str]
    session_id: str | None
    request: str
    investigated: str
    learned: str
    completed: str
    next_steps: str
    summary: NotRequired[str]
    work_in_progress: NotRequired[str]
    key_files: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    warnings: NotRequired[list[str]]


class TaskItem(TypedDict):
    text: str
    status: str


class TaskCheck(TypedDict):
    """The last run of a test, a build or a linter. Its outcome is `ok`, `failed` or `unknown`."""

    command: str
    folder: str
    outcome: str
    edited_since: bool


class Task(TypedDict):
    """A piece of work. Its status is `unfinished`, `waiting` or `finished`."""

    title: str
    status: str
    stopped_by: str | None
    sessions: list[str]
    request: str
    plan: list[TaskItem]
    files: list[str]
    checks: list[TaskCheck]


class Handoff(TypedDict):
    text: str
    tokens: int
    task: Task | None


class StoredProject(TypedDict):
    id: str
    name: str
    records: int
    paths: list[str]
    remotes: list[str]


class Merged(TypedDict):
    moved: int


class Day(TypedDict):
    """The number of records that one IDE captured on one day."""

    day: str
    ide: str
    records: int


class Injection(TypedDict):
    """Something that a session was told automatically."""

    session: str
    ide: str
    ts: str
    kind: str
    tokens: int
    records: list[int]


class Injections(TypedDict):
    injections: list[Injection]
    tokens: int


class EmbeddingState(TypedDict):
    """`why` says what keeps semantic search from serving all records, if anything does."""

    provider: str
    model: str | None
    embedded: int
    waiting: int
    set_aside: int
    why: str


class Reindexed(TypedDict):
    records: int
    embedding: EmbeddingState


class Overview(TypedDict):
    """The store at a glance."""

    database: str
    bytes: int
    projects: int
    sessions: int
    records: int
    spool: int
    last_events: dict[str, str]
    worker: str
    jobs: int
    embedding: EmbeddingState
