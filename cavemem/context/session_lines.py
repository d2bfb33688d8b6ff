"""One session's part of a briefing."""

from collections.abc import Iterator

from cavemem.context import commands, prose
from cavemem.context.budget import Bid, Line
from cavemem.context.story import Story, Turn
from cavemem.store.model import Record
from cavemem.store.steps import Command

# What each kind of line asks of the budget: a first bid for a short form, and later ones for more.
_CURRENT_REQUEST = (Bid(0, 160), Bid(5, 360))
_CURRENT_ANSWER = (Bid(0, 200), Bid(4, 520), Bid(12, 900))
_AUTHORS_SUMMARY = (Bid(0.2, 200), Bid(4.2, 500))
_NEXT = (Bid(1, 160), Bid(4, 360))
_TO_DOS = (Bid(1.1, 160), Bid(6, 360))
_STILL_FAILING = (Bid(1.2, 200),)
_CHANGED_FILES = (Bid(1.5, 130), Bid(6, 320))
_FIRST_REQUEST = (Bid(2, 160), Bid(7, 360))
_OPENING = (Bid(2, 160), Bid(8, 300))
_OTHER_SUMMARY = (Bid(3, 200), Bid(7, 500))
_FIXED = (Bid(3, 220),)
_LAST_STEP = (Bid(3, 160),)
_RAN = (Bid(4.5, 160),)
_EARLIER_REQUEST = (Bid(5, 160), Bid(10, 360))
_EARLIER_ANSWER = (Bid(5.5, 160), Bid(14, 320))
_PER_COMMAND = 3  # ranks by which each further command falls behind
_ONLY_LOOKED = 5
_COMMANDS = 3
_UNCOUNTED_FILES = 4


def lines(story: Story) -> list[Line]:
    said = [line._replace(is_prose=True) for line in _conversation(story)]
    return [*said, *_files(story), *_failures(story), *_other_steps(story), *_next(story)]


def _later(bids: tuple[Bid, ...], by: float) -> tuple[Bid, ...]:
    return tuple(Bid(rank + by, width) for rank, width in bids)


def _conversation(story: Story) -> Iterator[Line]:
    if story.opening:
        yield Line("Began with: ", story.opening.text, story.opening.id, _OPENING)
    if story.summary:
        yield from _summary(story.summary)
    turns = story.substantial_turns()
    answered = [turn for turn in turns if turn.answer]
    asked = [turn for turn in turns if turn.prompt]
    request: tuple[Bid, ...]
    answer: tuple[Bid, ...]
    for position, turn in enumerate(turns):
        age = len(turns) - 1 - position
        if age == 0 or turn in answered[-1:]:
            request, answer = _CURRENT_REQUEST, _CURRENT_ANSWER
        elif not story.opening and turn in asked[:1]:
            request, answer = _FIRST_REQUEST, _later(_EARLIER_ANSWER, age)
        else:
            request, answer = _later(_EARLIER_REQUEST, age), _later(_EARLIER_ANSWER, age)
        yield from _turn(turn, request, answer, is_last=age == 0)


def _turn(
    turn: Turn, request: tuple[Bid, ...], answer: tuple[Bid, ...], is_last: bool
) -> Iterator[Line]:
    if turn.prompt and is_last and not turn.answer:
        yield Line("Asked, no answer recorded: ", turn.prompt.text, turn.prompt.id, request)
    elif turn.prompt:
        yield Line("Asked: ", turn.prompt.text, turn.prompt.id, request)
    if turn.answer:
        done, _ = prose.done_and_next(turn.answer.text)
        yield Line("Done: ", done, turn.answer.id, answer)


def _summary(record: Record) -> Iterator[Line]:
    parts = record.parts
    said = parts.get("summary") or f"{parts.get('learned', '')} {parts.get('completed', '')}"
    text = " ".join(prose.sentences(said))
    # What someone chose to say at the end outranks an IDE's account of the middle.
    if record.details.by != "author":
        yield Line("Summary: ", text, record.id, _OTHER_SUMMARY)
        return
    yield Line("Summary: ", text, record.id, _AUTHORS_SUMMARY)
    yield Line("In progress: ", parts.get("work_in_progress", ""), record.id, _NEXT)
    yield Line("Next: ", parts.get("next_steps", ""), record.id, _NEXT)


def _files(story: Story) -> Iterator[Line]:
    changes = story.changed_files()
    if not changes:
        return
    label = "Changed: "
    if len(changes) > _UNCOUNTED_FILES:
        label = f"Changed {len(changes)} files: "
    latest = next(iter(changes.values()))
    yield Line(label, ", ".join(changes), latest.id, _CHANGED_FILES)


def _failures(story: Story) -> Iterator[Line]:
    position = 0
    for call, _ in story.runs():
        looks = commands.only_looks(commands.command(call))
        # A search that found nothing exits 1 without a word; that is no failure.
        if call.outcome != "failed" or (looks and not call.output) or position == _COMMANDS:
            continue
        delay = _PER_COMMAND * position
        if looks:
            delay += _ONLY_LOOKED
        yield Line("Failed: ", commands.result(call), call.id, _later(_STILL_FAILING, delay))
        position += 1


def _other_steps(story: Story) -> Iterator[Line]:
    runs = story.runs()
    passing = [run for run in runs if run.last.outcome != "failed"]
    passing.sort(key=lambda run: run.earlier_failure is None)
    for position, (call, failure) in enumerate(passing[:_COMMANDS]):
        delay = _PER_COMMAND * position
        if failure:
            text = f"{commands.result(call)}; before: {prose.error_line(failure.output)}"
            yield Line("Failed, then passed: ", text, call.id, _later(_FIXED, delay))
        elif not commands.only_looks(commands.command(call)) or not story.turns:
            yield Line("Ran: ", commands.result(call), call.id, _later(_RAN, delay))
    for last in story.calls[-1:]:
        if last.outcome == "failed" and not (isinstance(last.step, Command) and last.step.line):
            yield Line("Failed: ", last.text, last.id, _LAST_STEP)
        elif not (story.turns or runs or story.changed_files()):
            yield Line("Last step: ", last.text, last.id, _LAST_STEP)


def _next(story: Story) -> Iterator[Line]:
    answers = [turn.answer for turn in story.turns if turn.answer and not turn.slight]
    for answer in answers[-1:]:
        summary = story.summary
        restated = summary and summary.details.by == "author" and summary.ts >= answer.ts
        if not restated:
            _, left = prose.done_and_next(answer.text)
            yield Line("Next: ", left, answer.id, _NEXT)
    plan, items = story.open_items()
    if plan:
        yield Line("Open to-dos: ", "; ".join(items), plan.id, _TO_DOS)
