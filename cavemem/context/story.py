"""What happened in a session, worked out from its records."""

from typing import NamedTuple

from cavemem.context import commands
from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.model import Record, Session


class Turn(NamedTuple):
    prompt: Record | None
    answer: Record | None
    slight: bool  # "thanks", and the reply to it


class Run(NamedTuple):
    """The last run of one command."""

    last: Record
    earlier_failure: Record | None


class Story(NamedTuple):
    session: Session
    opening: Record | None  # the first prompt, if it is not among the turns
    turns: list[Turn]
    calls: list[Record]
    summary: Record | None

    def changed_files(self) -> dict[str, Record]:
        """Each with its last change, the latest first."""
        changes: dict[str, Record] = {}
        for call in reversed(self.calls):
            if call.fields.get("action") in ("write", "edit") and not failed(call):
                for path in call.fields.get("files", ()):
                    changes.setdefault(path, call)
        return changes

    def runs(self) -> list[Run]:
        """The latest first, and those that do something before those that only look."""
        runs: dict[str, Run] = {}
        for call in self.calls:
            if line := commands.gist(call):
                before = runs.pop(line, None)
                failure = before and (
                    before.last if failed(before.last) else before.earlier_failure
                )
                runs[line] = Run(call, failure)
        newest_first = list(runs)[::-1]
        return [runs[line] for line in sorted(newest_first, key=commands.only_looks)]

    def plan(self) -> Record | None:
        """The agent's last to-do list, if it has open items."""
        last = next((call for call in reversed(self.calls) if "open" in call.fields), None)
        return last if last and last.fields["open"] else None


def failed(call: Record) -> bool:
    return call.fields.get("outcome") == "failed"


def read(db: Database, session: Session, depth: int) -> Story:
    """`depth` bounds how many tool calls are read, and with it the time taken."""
    prompts = records.latest(db, session.key, "prompt", 6)
    answers = [a for a in records.latest(db, session.key, "answer", 24) if "agent" not in a.fields]
    calls = records.latest(db, session.key, "tool_call", depth)
    calls = [call for call in calls if call.fields.get("outcome") != "declined"]
    turns: list[Turn] = []
    for record in sorted(prompts + answers, key=lambda record: (record.ts, record.id)):
        if record.kind == "prompt":
            turns.append(Turn(record, None, False))
        else:
            prompt = turns.pop().prompt if turns else None
            worked = prompt is None or any(prompt.ts <= call.ts <= record.ts for call in calls)
            brief = prompt is not None and len(prompt.text.encode()) < 16 and len(record.text) < 40
            turns.append(Turn(prompt, record, brief and not worked))
    first = records.earliest(db, session.key, "prompt", 1) if len(prompts) == 6 else []
    opening = first[0] if first and first[0].id != prompts[0].id else None
    # One made by our own rules would only repeat the rest.
    summaries = reversed(records.latest(db, session.key, "summary", 3))
    summary = next((found for found in summaries if found.fields.get("by") != "rules"), None)
    return Story(session, opening, turns, calls, summary)
