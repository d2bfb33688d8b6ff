"""What a tool call did, as types. `fields.py` converts them to and from stored JSON."""

from typing import Literal, NamedTuple

Outcome = Literal["ok", "failed", "declined", "unknown"]
ItemStatus = Literal["pending", "in_progress", "completed", "cancelled", ""]  # empty: as it was


class Command(NamedTuple):
    """A shell command was run."""

    line: str
    folder: str = ""  # relative to the worktree; empty at its root
    error: str = ""  # a signature of the error that it printed, equal for equal errors


class Edit(NamedTuple):
    """Files were changed."""

    files: tuple[str, ...]
    whole: bool = False  # the file was written whole, not changed in places


class Read(NamedTuple):
    files: tuple[str, ...]


class Search(NamedTuple):
    query: str  # the tool's name and arguments


class PlanItem(NamedTuple):
    text: str
    status: ItemStatus
    id: str = ""

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "in_progress")


class Plan(NamedTuple):
    """The agent replaced its to-do list, or changed the items with these ids."""

    items: tuple[PlanItem, ...]
    partial: bool = False


class Proposal(NamedTuple):
    """The agent put a plan to the user, who approved it or declined. The plan is the call's input."""

    title: str


class Decision(NamedTuple):
    """The user answered the agent's questions."""

    answers: tuple[tuple[str, str], ...]  # each question with its answer


Step = Command | Edit | Read | Search | Plan | Proposal | Decision


class Call(NamedTuple):
    """A tool call. Its input and output are kept once, in the text of its record."""

    tool: str
    step: Step | None  # None for any other tool, such as one of an MCP server
    outcome: Outcome
    exit_code: int | None = None
    output_at: int | None = None  # where the output starts in the record's text
    excluded: bool = False  # it named an excluded file, so neither input nor output is kept
    background: bool = False  # it was only started, and may still be running

    def outcome_line(self) -> str:
        """The line that follows the input in the record's text, if the call did not succeed."""
        if self.outcome == "declined":
            return "\n[declined by the user]"
        if self.outcome != "failed":
            return ""
        if self.exit_code:
            return f"\n[failed, exit {self.exit_code}]"
        return "\n[failed]"
