"""One session's part of a briefing. A line's rank says how soon it gets a share of the budget."""

from collections.abc import Iterator

from cavemem.context import commands, prose, summary
from cavemem.context.budget import Line
from cavemem.context.story import Story, failed


def lines(story: Story) -> list[Line]:
    said = [line._replace(is_prose=True) for line in _conversation(story)]
    return [*said, *_files(story), *_commands(story), *_next(story)]


def _conversation(story: Story) -> Iterator[Line]:
    turns = [turn for turn in story.turns if not turn.slight] or story.turns
    answered = [turn for turn in turns if turn.answer]
    if story.opening:
        yield Line("Began with: ", story.opening.text, story.opening.id, ((2, 160), (8, 300)))
    if record := story.summary:
        said = summary.parse(record.text)
        # What someone chose to say at the end outranks an IDE's account of the middle.
        rank = 0.2 if record.fields.get("by") == "author" else 3
        text = " ".join(
            prose.sentences(
                said.get("summary") or f"{said.get('learned', '')} {said.get('completed', '')}"
            )
        )
        yield Line("Summary: ", text, record.id, ((rank, 200), (rank + 4, 500)))
        if rank < 3:
            for label, part in (("In progress: ", "work_in_progress"), ("Next: ", "next_steps")):
                yield Line(label, said.get(part, ""), record.id, ((1, 160), (4, 360)))
    for age, turn in zip(range(len(turns) - 1, -1, -1), turns, strict=True):
        current = age == 0 or turn in answered[-1:]
        goal = not story.opening and turn is next((one for one in turns if one.prompt), None)
        if turn.prompt:
            rank = 0 if current else 2 if goal else 5 + age
            label = "Asked: " if turn.answer or age else "Asked, no answer recorded: "
            yield Line(label, turn.prompt.text, turn.prompt.id, ((rank, 160), (rank + 5, 360)))
        if turn.answer:
            bids = ((0, 200), (4, 520), (12, 900)) if current else ((5.5 + age, 160), (14, 320))
            yield Line("Done: ", prose.done_and_next(turn.answer.text)[0], turn.answer.id, bids)


def _files(story: Story) -> Iterator[Line]:
    if changes := story.changed_files():
        label = f"Changed {len(changes)} files: " if len(changes) > 4 else "Changed: "
        yield Line(
            label, ", ".join(changes), next(iter(changes.values())).id, ((1.5, 130), (6, 320))
        )


def _commands(story: Story) -> Iterator[Line]:
    runs = story.runs()
    # A search that found nothing exits 1 without a word; that is no failure.
    failing = [
        run.last
        for run in runs
        if failed(run.last)
        and (commands.output(run.last) or not commands.only_looks(commands.command(run.last)))
    ]
    for position, call in enumerate(failing[:3]):
        rank = 1.2 + 3 * position + 5 * commands.only_looks(commands.command(call))
        yield Line("Failed: ", commands.outcome(call), call.id, ((rank, 200),))
    others = [run for run in runs if not failed(run.last)]
    others.sort(key=lambda run: run.earlier_failure is None)
    for position, (call, failure) in enumerate(others[:3]):
        if failure:
            text = f"{commands.outcome(call)}; before: {prose.error_line(commands.output(failure))}"
            yield Line("Failed, then passed: ", text, call.id, ((3 + 3 * position, 220),))
        elif not commands.only_looks(commands.command(call)) or not story.turns:
            yield Line("Ran: ", commands.outcome(call), call.id, ((4.5 + 3 * position, 160),))
    last = story.calls[-1] if story.calls else None
    if last and "command" not in last.fields and failed(last):
        yield Line("Failed: ", last.text, last.id, ((3, 160),))
    elif last and not (story.turns or runs or story.changed_files()):
        yield Line("Last step: ", last.text, last.id, ((3, 160),))


def _next(story: Story) -> Iterator[Line]:
    answer = next((t.answer for t in reversed(story.turns) if t.answer and not t.slight), None)
    restated = story.summary and story.summary.fields.get("by") == "author"
    if answer and not (restated and story.summary and story.summary.ts >= answer.ts):
        yield Line("Next: ", prose.done_and_next(answer.text)[1], answer.id, ((1, 160), (4, 360)))
    if plan := story.plan():
        yield Line("Open to-dos: ", "; ".join(plan.fields["open"]), plan.id, ((1.1, 160), (6, 360)))
