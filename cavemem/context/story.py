"""What happened in a session, worked out from its records."""

from cavemem.base.light_typing import NamedTuple
from cavemem.context import commands
from cavemem.store import Store
from cavemem.store.model import Record, Session, chronologically
from cavemem.store.steps import Edit, Plan

_PROMPTS = 6
_ANSWERS = 24  # subagents answer too
_SUMMARIES = 3
_SLIGHT_PROMPT_BYTES = 16
_SLIGHT_ANSWER = 40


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

    def substantial_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if not turn.slight] or self.turns

    def changed_files(self) -> dict[str, Record]:
        """Each file with its last change, the latest first."""
        changes: dict[str, Record] = {}
        for call in reversed(self.calls):
            if isinstance(call.step, Edit) and call.outcome != "failed":
                for path in call.step.files:
                    changes.setdefault(path, call)
        return changes

    def runs(self) -> list[Run]:
        """The latest first, and those that do something before those that only look."""
        runs: dict[str, Run] = {}
        for call in self.calls:
            line = commands.gist(call)
            if not line:
                continue
            before = runs.pop(line, None)
            if before is None:
                runs[line] = Run(call, None)
            elif before.last.outcome == "failed":
                runs[line] = Run(call, before.last)
            else:
                runs[line] = Run(call, before.earlier_failure)
        latest_first = list(runs)[::-1]
        return [runs[line] for line in sorted(latest_first, key=commands.only_looks)]

    def open_items(self) -> tuple[Record | None, list[str]]:
        """The record of the agent's last to-do list, and the items that are still open."""
        for call in reversed(self.calls):
            if isinstance(call.step, Plan):
                return call, call.step.open_items()
        return None, []


def read(store: Store, session: Session, depth: int) -> Story:
    """`depth` bounds how many tool calls are read, and with it the time taken."""
    records = store.records
    prompts = records.latest(session.key, "prompt", _PROMPTS)
    answers = records.latest(session.key, "answer", _ANSWERS)
    answers = [answer for answer in answers if not answer.details.agent]
    calls = records.latest(session.key, "tool_call", depth)
    calls = [call for call in calls if call.outcome != "declined"]
    opening = None
    if len(prompts) == _PROMPTS:
        opening = records.earliest(session.key, "prompt")
    if opening in prompts:
        opening = None
    summary = None
    for found in records.latest(session.key, "summary", _SUMMARIES):
        if found.details.by != "rules":  # one of those would only repeat the rest
            summary = found
    return Story(session, opening, _turns(prompts + answers, calls), calls, summary)


def _turns(said: list[Record], calls: list[Record]) -> list[Turn]:
    turns: list[Turn] = []
    for record in sorted(said, key=chronologically):
        if record.kind == "prompt":
            turns.append(Turn(record, None, slight=False))
        elif turns:
            prompt = turns.pop().prompt
            turns.append(Turn(prompt, record, _is_slight(prompt, record, calls)))
        else:
            turns.append(Turn(None, record, slight=False))
    return turns


def _is_slight(prompt: Record | None, answer: Record, calls: list[Record]) -> bool:
    if prompt is None or any(prompt.ts <= call.ts <= answer.ts for call in calls):
        return False
    return len(prompt.text.encode()) < _SLIGHT_PROMPT_BYTES and len(answer.text) < _SLIGHT_ANSWER
