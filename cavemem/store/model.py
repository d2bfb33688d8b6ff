"""What the store holds."""

from collections.abc import Mapping
from typing import Any, NamedTuple, NewType

from cavemem.base import ids
from cavemem.base.project import Place
from cavemem.privacy.gate import Gate

CAPTURED = ("prompt", "tool_call", "answer", "summary")
WRITTEN = (
    "note", "decision", "preference", "discovery", "entity", "question", "constraint", "fact",
    "procedure", "pattern", "bugfix", "feature", "refactor", "change",
)  # fmt: skip
KINDS = CAPTURED + WRITTEN
ORIGINS = ("user", "agent", "tool", "import", "team")
STATUSES = ("pending", "confirmed", "deprecated", "resolved")
GLOBAL = 0  # in place of a project's id: the record holds everywhere

_KIND_ALIASES = {"user_prompt": "prompt", "tool_use": "tool_call", "tool": "tool_call"}


def kind_named(name: str) -> str | None:
    """Takes plurals and the npm package's names too."""
    name = name.strip().lower().replace("-", "_").replace(" ", "_")
    forms = (_KIND_ALIASES.get(name), name, name[:-1], name[:-2], name[:-3] + "y")
    plural = name.endswith("s")
    return next((form for form in forms[: 5 if plural else 2] if form in KINDS), None)


class Draft(NamedTuple):
    """A record before it is stored."""

    kind: str
    origin: str
    ts: int
    text: str
    fields: Mapping[str, Any] = {}
    event_key: int | None = None  # the same for each delivery of one event
    uuid: str = ""
    status: str = "confirmed"
    topic: str | None = None


Cleared = NewType("Cleared", Draft)  # the only thing that the store and the spool take


def clear(draft: Draft, gate: Gate) -> Cleared:
    return Cleared(
        draft._replace(
            text=gate.text(draft.text),
            fields=gate.data(dict(draft.fields)),
            topic=draft.topic and gate.text(draft.topic),
            uuid=draft.uuid or ids.uuid7(draft.ts),
        )
    )


class Visit(NamedTuple):
    """A sign of life from a session."""

    session: str
    ide: str
    cwd: str
    place: Place
    ts: int
    phase: str = ""  # "start", "compact", "end", or nothing special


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
    fields: dict[str, Any]
    text: str

    @property
    def source(self) -> str:
        """Whom it came from, for a reader."""
        return (
            f"colleague {self.fields['author']}"
            if "author" in self.fields
            else self.ide or self.origin
        )

    def draft(self) -> Draft:
        return Draft(
            self.kind, self.origin, self.ts, self.text, self.fields, self.event_key, self.uuid,
            self.status, self.topic,
        )  # fmt: skip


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
