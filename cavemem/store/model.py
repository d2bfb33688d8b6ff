"""What the store holds."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cavemem.base import clock
from cavemem.base.project import Place
from cavemem.store.steps import Call, Command, Plan, Proposal, Read, Search, Step

if TYPE_CHECKING:
    from cavemem.base.machine import Machine

# A notice came in the user's turn, but the user did not write it.
EVENTS = ("prompt", "tool_call", "answer", "summary", "remark", "stop", "notice")
HIDDEN = "hidden"  # a duplicate or a misreading; it is kept, but neither searched nor told
TASK_CHANGE = "task_change"  # what the user or an agent has decided about a task
CAPTURED = (*EVENTS, HIDDEN, TASK_CHANGE)
WRITTEN = (
    "note",
    "decision",
    "preference",
    "discovery",
    "entity",
    "question",
    "constraint",
    "fact",
    "procedure",
    "pattern",
    "bugfix",
    "feature",
    "refactor",
    "change",
    "rule",
)
CARD = "card"  # a line of the project card
AGENT_NOTE = "agent_note"  # from an agent's own memory files
LOCAL = (CARD, AGENT_NOTE)  # each machine works these out for itself, so they never travel
KINDS = CAPTURED + WRITTEN + LOCAL
ORIGINS = ("user", "agent", "tool", "import", "team", "ide", "subagent")
STATUSES = ("pending", "confirmed", "deprecated", "resolved")
ACTIVE_MS = 30 * 60_000  # a killed IDE sends no end event, so silence has to tell
GLOBAL = 0  # in place of a project's id: the record applies everywhere
COLLEAGUE = "colleague"  # in place of a machine's id, for a task that a colleague shared

_KIND_ALIASES = {"user_prompt": "prompt", "tool_use": "tool_call", "tool": "tool_call"}


def kind_named(name: str) -> str | None:
    """Find a kind by its name, its plural, or the npm package's name for it."""
    name = name.strip().lower().replace("-", "_").replace(" ", "_")
    forms = [_KIND_ALIASES.get(name, name)]
    if name.endswith("s"):
        forms += [name.removesuffix("s"), name.removesuffix("es"), name.removesuffix("ies") + "y"]
    for form in forms:
        if form in KINDS:
            return form
    return None


class Quotation(NamedTuple):
    """A place in what the user typed. The words are not copied, so they go with their record."""

    uuid: str
    start: int
    end: int


class Details(NamedTuple):
    """What is known about a record besides its text."""

    call: Call | None = None
    agent: str = ""  # the type of the subagent that acted
    files: tuple[str, ...] = ()  # that a note or a summary is about
    hashes: Mapping[str, str] = {}  # of the files that the record names, when it was made
    parts: Mapping[str, str] = {}  # of a summary, such as `next_steps`
    by: str = ""  # what wrote a summary: `rules`, `model` or `author`; empty for an IDE's own
    derived: bool = False  # cavemem or its model worked it out from other records
    raw: bool = False  # pasted in or taken from a prompt, so it is never shared automatically
    quotes: tuple[Quotation, ...] = ()  # on which a lesson rests
    seen: int = 0  # in how many sessions a lesson or a line of the card was seen
    accepted: bool = False  # an agent or a model proposed it, and the user has confirmed it
    rewound_to: int = 0  # for a stop: the user took back all that came since this time
    resolution: str = ""  # the answer to a question
    version_of: str = ""  # for an edited note: the UUID of its first version
    dismissed: bool = False  # it went from pending to deprecated, so it never replaced another
    copied: bool = False  # it is from a fork's copy of a session that is not stored
    was: str = ""  # the kind that a hidden record had
    author: str = ""  # the colleague who shared it
    reviewed_by: str = ""  # the colleague who set its status
    history: Sequence[Any] = ()  # its earlier reviews, as the team's server lists them
    attributes: Mapping[str, Any] = {}  # named by whoever wrote it, such as `rationale` or `tags`

    @property
    def error(self) -> str:
        """The signature of the error that a command printed, if any."""
        if self.call and isinstance(self.call.step, Command):
            return self.call.step.error
        return ""


NO_DETAILS = Details()


class Draft(NamedTuple):
    """A record before it is stored."""

    kind: str
    origin: str
    ts: int
    text: str
    details: Details = NO_DETAILS
    event_key: int | None = None  # the same for each delivery of one event
    uuid: str = ""
    status: str = "confirmed"
    topic: str | None = None
    revised_at: int = 0  # when it was last reviewed or rewritten

    @property
    def is_request(self) -> bool:
        """Whether it is a prompt, or a plan that the user has approved."""
        call = self.details.call
        if call is None:
            return self.kind == "prompt"
        return isinstance(call.step, Proposal) and call.outcome == "ok"

    @property
    def is_an_ides_summary(self) -> bool:
        """Whether an IDE wrote it, when it compacted the conversation."""
        details = self.details
        return self.kind == "summary" and not (details.by or "task" in details.attributes)


class Cleared(Draft):
    """A draft that has been redacted. The store and the spool accept nothing else."""


class Visit(NamedTuple):
    """A sign of life from a session."""

    session: str
    ide: str
    cwd: str
    place: Place
    ts: int
    phase: str = ""  # "start", "compact", "end", or empty
    missed_briefing: bool = False  # one was due, but the store could not be opened
    transcript: str = ""  # the file in which the IDE writes the session down
    machine: str = ""  # empty for this one


class Filed(NamedTuple):
    """Where an event was stored."""

    project: int
    session: int
    record: int | None  # None if the event has no record, or was stored before


class Record(NamedTuple):
    id: int
    uuid: str
    project: int
    session_key: int | None
    session: str | None
    ide: str | None
    kind: str
    origin: str
    status: str
    ts: int
    topic: str | None
    superseded_by: int | None
    event_key: int | None
    revised_at: int
    details: Details
    text: str

    @property
    def source(self) -> str:
        """Whom it came from, for a reader."""
        if self.details.author:
            return f"colleague {self.details.author}"
        if self.kind == AGENT_NOTE:
            return str(self.details.attributes.get("noted_by"))
        if self.details.version_of:  # it has the session of its first version
            return self.origin
        return self.ide or self.origin

    @property
    def is_current(self) -> bool:
        """Whether sessions are told of it."""
        return self.status == "confirmed" and not self.superseded_by

    @property
    def is_users_rule(self) -> bool:
        """Whether the user has stated or confirmed it."""
        return self.kind == "rule" and (self.origin == "user" or self.details.accepted)

    @property
    def typed(self) -> str:
        """The user's own words in it: a prompt, or the reason for a refusal."""
        if self.details.agent or self.origin == "team":
            return ""
        if self.kind == "prompt":
            return self.text
        return self.output if self.kind == "tool_call" and self.outcome == "declined" else ""

    @property
    def is_shared_task(self) -> bool:
        """Whether it is a hand-off that `team share --task` wrote. `task` names the session."""
        return self.kind == "summary" and "task" in self.details.attributes

    @property
    def step(self) -> Step | None:
        if self.details.call is None:
            return None
        return self.details.call.step

    @property
    def only_looks(self) -> bool:
        """Whether it is a tool call that neither runs nor changes anything."""
        return isinstance(self.step, Read | Search | Plan)

    @property
    def outcome(self) -> str:
        """A tool call's outcome; empty for any other record."""
        if self.details.call is None:
            return ""
        return self.details.call.outcome

    @property
    def is_command(self) -> bool:
        return isinstance(self.step, Command)

    @property
    def input(self) -> str:
        """What a tool call was given: its text without the outcome and the output."""
        call = self.details.call
        if call is None:
            return self.text
        return self.text[: call.output_at].rstrip("\n").removesuffix(call.outcome_line())

    @property
    def output(self) -> str:
        """What a tool call printed."""
        call = self.details.call
        if call is None or call.output_at is None:
            return ""
        return self.text[call.output_at :]

    @property
    def parts(self) -> Mapping[str, str]:
        """A summary's parts. An IDE's own summary has none, and is all `summary`."""
        return self.details.parts or {"summary": self.text}

    def draft(self) -> Draft:
        return Draft(
            kind=self.kind,
            origin=self.origin,
            ts=self.ts,
            text=self.text,
            details=self.details,
            event_key=self.event_key,
            uuid=self.uuid,
            status=self.status,
            topic=self.topic,
            revised_at=self.revised_at,
        )

    def revision(self) -> Draft:
        """A draft from which to make a new version, which outranks this one in any store."""
        return self.draft()._replace(revised_at=max(clock.now(), self.revised_at + 1))


def chronologically(record: Record) -> tuple[int, int]:
    """The key that sorts records from oldest to newest."""
    return record.ts, record.id


class Session(NamedTuple):
    key: int
    id: str  # the IDE's own
    project: int
    ide: str
    cwd: str
    worktree: str
    branch: str
    started_at: int
    seen_at: int
    ended_at: int | None
    transcript: str
    machine: str  # empty for this one

    @property
    def elsewhere(self) -> "Machine | None":
        """The other machine on which it ran, or the colleague who shared it."""
        if not self.machine:
            return None
        from cavemem.base.machine import of_stored

        return of_stored(self.machine)

    @property
    def is_a_colleagues(self) -> bool:
        return self.machine.startswith(f"{COLLEAGUE} ")
