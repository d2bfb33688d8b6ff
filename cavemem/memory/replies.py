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


class Message(TypedDict):
    """Something that the user typed, or a quotation from it."""

    id: int
    session_id: str
    text: str


class Record(Heading):
    """A record in full. If only a part of its content was asked for, `length` is that of the whole."""

    uuid: str
    session_id: str | None
    content: str
    origin: NotRequired[str]
    everywhere: NotRequired[bool]
    ide: NotRequired[str]
    topic: NotRequired[str]
    sessions: NotRequired[int]
    quotes: NotRequired[list[Message]]
    fields: NotRequired[dict[str, Any]]
    length: NotRequired[int]
    next_offset: NotRequired[int]


class Preview(Heading):
    """A record in a timeline."""

    preview: str


class NamedTask(TypedDict):
    id: str
    title: str
    status: str


class Hit(Heading):
    """A search result. It is `stale` if a file that it names has changed since.

    A hit from another project has a `ref`, to pass as `project` when asking for its record.
    """

    score: float
    snippet: str
    session_id: str | None
    task: NotRequired[NamedTask]
    stale: NotRequired[bool]
    project: NotRequired[str]
    ide: NotRequired[str]
    ref: NotRequired[str]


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
    summaries: NotRequired[list[str]]
    deleted_backups: NotRequired[list[str]]


class Reviewed(TypedDict):
    """A record's new status. A rejected record is also listed as forgotten."""

    id: str
    status: str
    forgotten: NotRequired[list[str]]
    warnings: NotRequired[list[str]]
    summaries: NotRequired[list[str]]
    deleted_backups: NotRequired[list[str]]


class Digest(TypedDict):
    instructions: str
    messages: list[Message]
    parts: int


class Lesson(TypedDict):
    id: int
    text: str


class RejectedLesson(TypedDict):
    text: str
    reason: str


class Distilled(TypedDict):
    proposed: list[Lesson]
    rejected: list[RejectedLesson]


class Proposal(TypedDict):
    """A pending record, with the records that it would replace, or that are newer than it."""

    record: Record
    proposer: str
    replaces: list[Record]
    overtaken_by: list[Record]
    quotes: list[Message]
    project: NotRequired[str]
    ref: NotRequired[str]


class Session(TypedDict):
    """A session. Lists add a title and the status of its last task, and some add more."""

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
    active_at: NotRequired[str]
    machine: NotRequired[str]
    author: NotRequired[str]


class SessionRecords(TypedDict):
    session: Session
    records: list[Record]


class DiffLine(TypedDict):
    """Its kind is `added`, `removed`, `same`, `heading` (a file's name, or a gap) or `unknown`."""

    kind: str
    text: str


class Step(TypedDict):
    """A tool call in parts. An edit has its `diff` in place of its `input`."""

    action: str
    title: str
    outcome: str
    input: str
    output: str
    diff: list[DiffLine]


class Entry(Record):
    """A record in a conversation."""

    step: NotRequired[Step]


class Conversation(TypedDict):
    """A part of a session: `offset` records come before it. `also_in` names other projects."""

    session: Session
    entries: list[Entry]
    offset: int
    total: int
    also_in: list[str]
    tasks: list[NamedTask]


class FileChange(TypedDict):
    """A file's edits for the request `asked`, the latest first. `title` names the task."""

    id: str
    title: str
    asked: str
    ide: str
    ts: str
    files: list[str]
    records: list[int]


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


class Missing(TypedDict):
    """Work on another machine that was not found in this checkout."""

    commits: list[str]
    files: list[str]


class Task(TypedDict):
    """A piece of work. Its status is `unfinished`, `waiting`, `finished` or `closed`.

    `machine` names the other machine on which it stopped, and `author` the colleague who shared it.
    """

    id: str
    title: str
    status: str
    stopped_by: str | None
    sessions: list[str]
    request: str
    plan: list[TaskItem]
    files: list[str]
    checks: list[TaskCheck]
    machine: NotRequired[str]
    author: NotRequired[str]
    missing: NotRequired[Missing]


class ListedTask(TypedDict):
    """`is_next` marks the one that "continue" would take here."""

    id: str
    title: str
    status: str
    is_next: bool
    branch: str
    worktree: str
    ide: str
    sessions: list[str]
    updated_at: str
    project: NotRequired[str]


class Stint(TypedDict):
    """A time in which one session worked on a task. It begins with `record`."""

    session: Session
    since: str
    until: str
    record: int


class TaskCard(ListedTask):
    """A task with its history across agents. `command` continues it."""

    ending: str
    command: str
    timeline: list[Stint]


class Handoff(TypedDict):
    text: str
    tokens: int
    task: Task | None


class OpenTask(TypedDict):
    """A task that is not finished. `command` continues it, and `handoff` is what the agent is told."""

    session: Session
    task: Task
    is_next: bool
    worktree: str
    ending: str
    first_asked: str
    last_said: str
    command: str
    handoff: str
    tokens: int


class StoredProject(TypedDict):
    id: str
    name: str
    records: int
    paths: list[str]
    remotes: list[str]


class Split(TypedDict):
    project: str
    moved: int


class Renamed(TypedDict):
    project: str


class Merged(TypedDict):
    moved: int


class Day(TypedDict):
    """The number of records that one IDE captured on one day."""

    day: str
    ide: str
    records: int


class Tally(TypedDict):
    """The work of one day, project or IDE."""

    name: str
    sessions: int
    prompts: int
    tool_calls: int
    records: int


class Cost(TypedDict):
    """What sessions were told automatically, of one kind."""

    kind: str
    times: int
    tokens: int


class Stats(TypedDict):
    """Days are local, and the latest is first. `bytes` is the size of the stores on disk."""

    total: Tally
    days: list[Tally]
    projects: list[Tally]
    ides: list[Tally]
    injected: list[Cost]
    bytes: int


class Injection(TypedDict):
    """Something that a session was told automatically."""

    session: str
    ide: str
    ts: str
    kind: str
    tokens: int
    records: list[int]
    previews: list[Preview]  # of those records that are still stored


class Injections(TypedDict):
    injections: list[Injection]
    tokens: int
    next: str | None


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


class Project(StoredProject):
    """Pass `ref` as `project` to the other routes. `current` marks the viewer's own project."""

    ref: str
    current: bool


class Proposals(TypedDict):
    proposals: list[Proposal]
    elsewhere: int
