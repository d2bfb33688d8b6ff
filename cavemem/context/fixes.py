"""What made a failing command pass when it failed the same way before."""

from cavemem.base import clock, frame
from cavemem.context import commands, prose
from cavemem.context.budget import Bid, Block, Context, Line, fit
from cavemem.context.tokens import estimate
from cavemem.store import Store
from cavemem.store.model import Filed, Record
from cavemem.store.steps import Command, Edit

_EARLIER_FAILURES = 12
_HORIZON = 80  # tool calls within which the pass must come
_STEPS = 5
_SHORT_STEP, _LONG_STEP = 140, 300
_ANSWER_BID = Bid(1.5, 240)  # after the last two steps


def for_error(store: Store, signature: str, filed: Filed, tokens: int) -> Context:
    shown, since = store.injections.in_context(filed.session)
    failures = store.records.with_error(
        filed.project, signature, filed.session, since, _EARLIER_FAILURES
    )
    for failure in failures:
        steps, passed = _steps_to_pass(store, failure)
        if not steps or passed is None:
            continue
        if steps[-1].id in shown:
            return Context()
        return _tell(store, failure, steps, passed, tokens)
    return Context()


def _steps_to_pass(store: Store, failure: Record) -> tuple[list[Record], Record | None]:
    """What was done between the failure and the same command's next success, and that success."""
    line = commands.gist(failure)
    steps: list[Record] = []
    for call in store.records.following(failure, "tool_call", _HORIZON):
        if call.outcome in ("declined", "failed"):
            continue
        ran = commands.gist(call)
        acts = bool(ran) and not commands.only_looks(ran)
        if ran != line and (acts or isinstance(call.step, Edit)):
            steps.append(call)
        # It may pass with a prefix or a flag added, which is then the last step.
        same = ran == line or (acts and f" {line} " in f" {ran} ")
        if same and not call.details.error:
            return steps, call
    return [], None


def _tell(
    store: Store, failure: Record, steps: list[Record], passed: Record, tokens: int
) -> Context:
    lines: list[Line] = []
    for age, step in enumerate(reversed(steps[-_STEPS:])):
        text = step.text
        if isinstance(step.step, Command):
            text = f"`{commands.command(step)}`"
        bids = (Bid(age, _SHORT_STEP), Bid(age + _STEPS, _LONG_STEP))
        lines.insert(0, Line("- ", text, step.id, bids))
    for answer in store.records.following(passed, "answer", 1):
        done, _ = prose.done_and_next(answer.text)
        lines.append(Line("It then said: ", done, answer.id, (_ANSWER_BID,)))
    heading = (
        f"{commands.quoted(failure)} failed this way on {clock.day(failure.ts)} "
        f"({failure.ide}, #{failure.id}), and passed after:"
    )
    body, cited = fit([Block(heading, lines)], tokens - estimate(frame.wrap("")))
    if not body:
        return Context()
    return Context(frame.wrap(body), tuple(cited))
