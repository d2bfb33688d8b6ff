"""A session's summary, worked out without a language model."""

from collections.abc import Iterable, Iterator, Mapping

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import prose, wording
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import NO_DETAILS, Details, Draft, Session
from cavemem.work import tasks, view
from cavemem.work.facts import Check, Work
from cavemem.work.view import View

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
    tasks.update(store, [session])
    seen = view.of_session(store, session)
    if seen is None:
        return dict.fromkeys(FIVE_PARTS, "")
    work = seen.work
    asked = dict.fromkeys(
        [
            seen.first_request if work.opening else 0,
            *(turn.request for turn in work.turns if not turn.steers),
        ]
    )
    prompts = [seen.text(id_) for id_ in asked if id_]
    answers = [seen.text(turn.answer) for turn in work.turns if turn.answer]
    noted = []
    for kind in _LEARNED_KINDS:
        notes = store.records.latest(session.key, kind, _FEW)
        noted += [note.text for note in notes if not note.superseded_by]
    items: dict[str, Iterable[str]] = {
        "request": prompts[:1] + prompts[1:][-_FEW:],
        "investigated": _investigated(work),
        "learned": [*noted, *_lessons(seen, answers)][:_MAX_LESSONS],
        "completed": _completed(work, answers),
        "next_steps": _left(seen, answers),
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
    ran = [wording.command(check, _COMMAND_WIDTH) for check in work.checks[::-1][:_MAX_COMMANDS]]
    if ran:
        yield "Ran " + ", ".join(ran)


def _completed(work: Work, answers: list[str]) -> Iterator[str]:
    for answer in answers[-2:]:
        done, _ = prose.done_and_next(answer)
        yield done
    if work.changed:
        yield "Changed " + ", ".join(work.files()[:_MAX_FILES])


def _lessons(seen: View, answers: list[str]) -> list[str]:
    said = [sentence for answer in answers for sentence in prose.sentences(answer)]
    insights = [line for line in said if any(cue in line.lower() for cue in _INSIGHT_CUES)]
    lessons = [insight.removeprefix("- ") for insight in insights[-_FEW:]]
    for check in seen.work.checks:
        if check.earlier_failure and check.outcome == "ok":
            changed = seen.work.changed
            between = [
                path for path in changed if check.earlier_failure < changed[path] < check.record
            ]
            until = f"until {', '.join(between[:_FEW])} changed" if between else "at first"
            lessons.append(f"{_result(seen, check, check.earlier_failure)} {until}")
    return (
        lessons
        or [_result(seen, check, check.record) for check in seen.work.checks[-1:]]
        or said[:1]
    )


def _result(seen: View, check: Check, record: int) -> str:
    output = seen.records[record].output if record in seen.records else ""
    failed = check.outcome == "failed" or record != check.record
    return wording.command(check, _COMMAND_WIDTH) + wording.printed(output, failed)


def _left(seen: View, answers: list[str]) -> Iterator[str]:
    yield from (prose.done_and_next(answer)[1] for answer in answers[-1:])
    yield "; ".join(item.text for item in seen.work.open_todos())
    for check in [check for check in seen.work.checks[::-1] if check.outcome == "failed"][:2]:
        yield f"Still failing: {_result(seen, check, check.record)}"
    if seen.work.in_turn and seen.request:
        yield f"Not answered yet: {seen.request}"
