"""A session's summary, worked out without a language model."""

from collections.abc import Iterable, Iterator, Mapping

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import prose, work_lines
from cavemem.context.work_lines import Cited
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import NO_DETAILS, Details, Draft, Session
from cavemem.work import tasks
from cavemem.work.state import Check, Work

FIVE_PARTS = ("request", "investigated", "learned", "completed", "next_steps")
PARTS = ("summary", "work_in_progress", *FIVE_PARTS)
_INSIGHT_CUES = (
    "because|cause|turns out|turned out|found|due to| so |the problem|the issue|the bug|reason"
    "|instead|note that|因为|原因"
).split("|")
_LEARNED_KINDS = ("decision", "discovery", "constraint", "fact", "pattern", "note")
_COMMAND_WIDTH = 70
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
    work = tasks.of_session(store, session).work
    turns = [turn for turn in work.turns if turn.answer or not turn.steers]
    ids = [work.first, *(id_ for turn in turns for id_ in (turn.request, turn.answer))]
    ids += [id_ for check in work.checks for id_ in (check.record, check.earlier_failure)]
    cited = Cited(store, ids)
    asked = dict.fromkeys([work.first, *(turn.request for turn in turns if not turn.steers)])
    prompts = [cited.text(id_) for id_ in asked]
    answers = [cited.text(turn.answer) for turn in turns if turn.answer and not turn.corrected]
    noted = []
    for kind in _LEARNED_KINDS:
        notes = store.records.latest(session.key, kind, _FEW)
        noted += [note.text for note in notes if not note.superseded_by]
    items: dict[str, Iterable[str]] = {
        "request": prompts[:1] + prompts[1:][-_FEW:],
        "investigated": _investigated(work),
        "learned": [*noted, *_lessons(work, cited, answers)][:_MAX_LESSONS],
        "completed": _completed(work, answers),
        "next_steps": _left(work, cited, answers),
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
    store.intake.add(session.project, session.key, clear(draft, store.gate))


def _sentences(items: Iterable[str], width: int) -> str:
    sentences = []
    for item in items:
        line = one_line(item, width)
        if line and line[-1] not in ".!?…。":
            line += "."
        if line and line not in sentences:
            sentences.append(line)
    return " ".join(sentences)


def _investigated(work: Work) -> Iterator[str]:
    if work.studied:
        yield "Read " + ", ".join(list(work.studied)[-_MAX_FILES:])
    yield from work.searches
    ran = [work_lines.command(check, _COMMAND_WIDTH) for check in work.checks[::-1][:_MAX_COMMANDS]]
    if ran:
        yield "Ran " + ", ".join(ran)


def _completed(work: Work, answers: list[str]) -> Iterator[str]:
    for answer in answers[-2:]:
        done, _ = prose.done_and_next(answer)
        yield done
    if work.changed:
        yield "Changed " + ", ".join(list(work.changed)[::-1][:_MAX_FILES])


def _lessons(work: Work, cited: Cited, answers: list[str]) -> list[str]:
    said = [sentence for answer in answers for sentence in prose.sentences(answer)]
    insights = [line for line in said if any(cue in line.lower() for cue in _INSIGHT_CUES)]
    lessons = [insight.removeprefix("- ") for insight in insights[-_FEW:]]
    for check in work.checks:
        if check.earlier_failure and check.outcome == "ok":
            lessons.append(_how_it_was_fixed(work, cited, check))
    last = [_result(check, cited, check.record) for check in work.checks[-1:]]
    return lessons or last or said[:1]


def _result(check: Check, cited: Cited, record: int) -> str:
    failed = check.outcome == "failed" or record != check.record
    return work_lines.command(check, _COMMAND_WIDTH) + work_lines.printed(
        cited.output(record), failed
    )


def _how_it_was_fixed(work: Work, cited: Cited, check: Check) -> str:
    failure = _result(check, cited, check.earlier_failure)
    changes = work.changed
    between = [
        path for path in changes if check.earlier_failure < changes[path].record < check.record
    ]
    if not between:
        return f"{failure} at first"
    return f"{failure} until {', '.join(between[:_FEW])} changed"


def _left(work: Work, cited: Cited, answers: list[str]) -> Iterator[str]:
    for answer in answers[-1:]:
        _, left = prose.done_and_next(answer)
        yield left
    yield "; ".join(item.text for item in work.open_todos())
    failing = [check for check in work.checks[::-1] if check.outcome == "failed"]
    for check in failing[:2]:
        yield f"Still failing: {_result(check, cited, check.record)}"
    if work.in_turn and work.request:
        yield f"Not answered yet: {cited.text(work.request)}"
