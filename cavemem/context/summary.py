"""A session's summary, worked out without a language model.

Its parts are kept only as labelled paragraphs of the record's text, so there is one copy to forget.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import commands, prose, story
from cavemem.context.story import Story, failed
from cavemem.privacy.gate import Gate
from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.model import Draft, Session, clear

FIVE_PARTS = ("request", "investigated", "learned", "completed", "next_steps")
_LABELS = {
    part: part.replace("_", " ").capitalize() + ": "
    for part in ("summary", "work_in_progress", *FIVE_PARTS)
}
_INSIGHT = (
    "because", "cause", "turns out", "turned out", "found", "due to", " so ", "the problem",
    "the issue", "the bug", "reason", "instead", "note that", "因为", "原因",
)  # fmt: skip
_LEARNED_KINDS = ("decision", "discovery", "constraint", "fact", "pattern", "note")


def render(parts: Mapping[str, str]) -> str:
    return "\n".join(label + parts[part] for part, label in _LABELS.items() if parts.get(part))


def parse(text: str) -> dict[str, str]:
    """Text without our labels, such as an IDE's own summary, is all `summary`."""
    parts: dict[str, str] = {}
    current = "summary"
    for line in text.split("\n"):
        labelled = next(
            (p for p, label in _LABELS.items() if line.startswith(label) and p not in parts), None
        )
        current = labelled or current
        line = line.removeprefix(_LABELS[current]) if labelled else line
        parts[current] = f"{parts[current]}\n{line}" if current in parts else line
    return parts


def derive(db: Database, session: Session) -> dict[str, str]:
    told = story.read(db, session, depth=500)
    turns = [turn for turn in told.turns if not turn.slight] or told.turns
    prompts = [record.text for record in (told.opening, *(turn.prompt for turn in turns)) if record]
    answers = [turn.answer.text for turn in turns if turn.answer]
    noted = [r.text for kind in _LEARNED_KINDS for r in records.latest(db, session.key, kind, 3)]
    changed = ", ".join(list(told.changed_files())[:12])
    done = [prose.done_and_next(answer)[0] for answer in answers[-2:]]
    return {
        "request": _listed(prompts[:1] + prompts[1:][-3:], 240),
        "investigated": _investigated(told),
        "learned": _listed([*noted, *_lessons(told, answers)][:6], 220),
        "completed": _listed([*done, changed and f"Changed {changed}"], 450),
        "next_steps": _listed(_left(told, answers), 300),
    }


def save(
    db: Database, gate: Gate, session: Session, parts: Mapping[str, str], **fields: Any
) -> int | None:
    """Inside a transaction. `by` is `rules`, `model` or `author`. A session keeps each summary
    that someone wrote, and only the latest that was worked out."""
    if not (text := render(parts)):
        return None
    for old in records.latest(db, session.key, "summary", 50):
        if old.fields.get("derived"):
            records.delete(db, old)
    authored = fields["by"] == "author"
    # A summary that is worked out later does not make its session recent.
    ts = clock.now() if authored else session.seen_at
    draft = Draft("summary", "agent", ts, text, fields | ({} if authored else {"derived": True}))
    return records.add(db, session.project, session.key, clear(draft, gate))


def _listed(items: Iterable[str], width: int) -> str:
    lines = dict.fromkeys(one_line(item, width) for item in items if item.strip())
    return " ".join(line if line[-1] in ".!?…。" else f"{line}." for line in lines)


def _investigated(told: Story) -> str:
    read = [
        p
        for call in told.calls
        if call.fields.get("action") == "read"
        for p in call.fields.get("files", ())
    ]
    searched = [
        call.text.partition("\n")[0] for call in told.calls if call.fields.get("action") == "search"
    ]
    ran = [f"`{one_line(commands.command(run.last), 60)}`" for run in told.runs()[:6]]
    files = ", ".join(list(dict.fromkeys(read))[:10])
    return _listed(
        [files and f"Read {files}", *searched[:3], f"Ran {', '.join(ran)}" if ran else ""], 400
    )


def _lessons(told: Story, answers: list[str]) -> Iterable[str]:
    said = [sentence for answer in answers for sentence in prose.sentences(answer)]
    insights = [s.removeprefix("- ") for s in said if any(cue in s.lower() for cue in _INSIGHT)]
    yield from insights[-3:]
    runs = told.runs()
    for last, failure in runs:
        if failure and not failed(last):
            between = [
                p
                for p, change in told.changed_files().items()
                if failure.ts <= change.ts <= last.ts
            ]
            yield commands.outcome(failure) + (
                f" until {', '.join(between[:3])} changed" if between else " at first"
            )
    if not insights and not any(run.earlier_failure for run in runs):
        yield from [commands.outcome(run.last) for run in runs[:1]] or said[:1]


def _left(told: Story, answers: list[str]) -> Iterable[str]:
    yield from (prose.done_and_next(answer)[1] for answer in answers[-1:])
    if plan := told.plan():
        yield "; ".join(plan.fields["open"])
    failing = [run.last for run in told.runs() if failed(run.last)]
    yield from (
        f"Still failing: {commands.outcome(c)}"
        for c in failing[:2]
        if not commands.only_looks(commands.command(c))
    )
    if told.turns and (last := told.turns[-1]).prompt and not last.answer:
        yield f"Not answered yet: {last.prompt.text}"
