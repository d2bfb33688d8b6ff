"""A session's summary, worked out without a language model."""

from collections.abc import Iterable, Iterator, Mapping

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import commands, prose, story
from cavemem.context.story import Story
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import NO_DETAILS, Details, Draft, Record, Session
from cavemem.store.steps import Read, Search

FIVE_PARTS = ("request", "investigated", "learned", "completed", "next_steps")
PARTS = ("summary", "work_in_progress", *FIVE_PARTS)
_INSIGHT_CUES = (
    "because|cause|turns out|turned out|found|due to| so |the problem|the issue|the bug|reason"
    "|instead|note that|因为|原因"
).split("|")
_LEARNED_KINDS = ("decision", "discovery", "constraint", "fact", "pattern", "note")
_DEPTH = 500  # tool calls that are read
_KEPT_SUMMARIES = 50  # among which earlier derived ones are looked for
_FEW = 3
_MAX_LESSONS = 6
_MAX_COMMANDS = 6
_MAX_FILES = 12
_WIDTHS = {"request": 240, "investigated": 400, "learned": 220, "completed": 450, "next_steps": 300}


def render(parts: Mapping[str, str]) -> str:
    """The parts as labelled paragraphs."""
    lines = []
    for part in PARTS:
        if parts.get(part):
            lines.append(f"{part.replace('_', ' ').capitalize()}: {parts[part]}")
    return "\n".join(lines)


def derive(store: Store, session: Session) -> dict[str, str]:
    told = story.read(store, session, _DEPTH)
    turns = told.substantial_turns()
    asked = [told.opening, *(turn.prompt for turn in turns)]
    prompts = [record.text for record in asked if record]
    answers = [turn.answer.text for turn in turns if turn.answer]
    noted = []
    for kind in _LEARNED_KINDS:
        noted += [record.text for record in store.records.latest(session.key, kind, _FEW)]
    items: dict[str, Iterable[str]] = {
        "request": prompts[:1] + prompts[1:][-_FEW:],
        "investigated": _investigated(told),
        "learned": [*noted, *_lessons(told, answers)][:_MAX_LESSONS],
        "completed": _completed(told, answers),
        "next_steps": _left(told, answers),
    }
    return {part: _sentences(items[part], _WIDTHS[part]) for part in FIVE_PARTS}


def save(
    store: Store, session: Session, parts: Mapping[str, str], by: str, about: Details = NO_DETAILS
) -> None:
    """Inside a transaction: store a summary by `rules`, a `model` or an `author`.

    A session keeps each summary that someone wrote, and only the latest that was worked out.
    """
    parts = {part: text for part, text in parts.items() if text}
    if not parts:
        return
    for old in store.records.latest(session.key, "summary", _KEPT_SUMMARIES):
        if old.details.derived:
            store.erasure.replace(old)
    derived = by != "author"
    # A summary that is worked out later does not make its session recent.
    ts = session.seen_at if derived else clock.now()
    details = about._replace(parts=parts, by=by, derived=derived)
    draft = Draft("summary", "agent", ts, render(parts), details)
    store.records.add(session.project, session.key, clear(draft, store.gate))


def _sentences(items: Iterable[str], width: int) -> str:
    sentences = []
    for item in items:
        line = one_line(item, width)
        if line and line[-1] not in ".!?…。":
            line += "."
        if line and line not in sentences:
            sentences.append(line)
    return " ".join(sentences)


def _investigated(told: Story) -> Iterator[str]:
    read: list[str] = []
    searched = []
    for call in told.calls:
        if isinstance(call.step, Read):
            read += call.step.files
        elif isinstance(call.step, Search):
            searched.append(call.step.query)
    if read:
        yield "Read " + ", ".join(list(dict.fromkeys(read))[:_MAX_FILES])
    yield from searched[:_FEW]
    ran = [commands.quoted(run.last) for run in told.runs()[:_MAX_COMMANDS]]
    if ran:
        yield "Ran " + ", ".join(ran)


def _completed(told: Story, answers: list[str]) -> Iterator[str]:
    for answer in answers[-2:]:
        done, _ = prose.done_and_next(answer)
        yield done
    changed = list(told.changed_files())
    if changed:
        yield "Changed " + ", ".join(changed[:_MAX_FILES])


def _lessons(told: Story, answers: list[str]) -> list[str]:
    said = [sentence for answer in answers for sentence in prose.sentences(answer)]
    insights = [line for line in said if any(cue in line.lower() for cue in _INSIGHT_CUES)]
    lessons = [insight.removeprefix("- ") for insight in insights[-_FEW:]]
    runs = told.runs()
    for last, failure in runs:
        if failure and last.outcome != "failed":
            lessons.append(_how_it_was_fixed(told, failure, last))
    if lessons or any(run.earlier_failure for run in runs):
        return lessons
    return [commands.result(run.last) for run in runs[:1]] or said[:1]


def _how_it_was_fixed(told: Story, failure: Record, passed: Record) -> str:
    changes = told.changed_files()
    between = [path for path in changes if failure.ts <= changes[path].ts <= passed.ts]
    if not between:
        return f"{commands.result(failure)} at first"
    return f"{commands.result(failure)} until {', '.join(between[:_FEW])} changed"


def _left(told: Story, answers: list[str]) -> Iterator[str]:
    for answer in answers[-1:]:
        _, left = prose.done_and_next(answer)
        yield left
    _, items = told.open_items()
    yield "; ".join(items)
    failing = [run.last for run in told.runs() if run.last.outcome == "failed"]
    for call in failing[:2]:
        if not commands.only_looks(commands.command(call)):
            yield f"Still failing: {commands.result(call)}"
    for turn in told.turns[-1:]:
        if turn.prompt and not turn.answer:
            yield f"Not answered yet: {turn.prompt.text}"
