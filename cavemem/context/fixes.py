"""What made a failing command pass when it failed the same way before."""

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import commands, frame, prose
from cavemem.context.budget import Block, Line, fit
from cavemem.context.frame import Context
from cavemem.context.story import failed
from cavemem.context.tokens import estimate
from cavemem.store import injections, records
from cavemem.store.database import Database
from cavemem.store.events import Filed
from cavemem.store.model import Record

_EARLIER = 12  # failures that are followed up
_HORIZON = 80  # tool calls within which the pass must come
_STEPS = 5


def for_error(db: Database, signature: str, filed: Filed, tokens: int) -> Context:
    shown, since = injections.in_context(db, filed.session)
    clause = """WHERE r.project = ? AND json_extract(r.fields, '$.error') = ?
                AND NOT (r.session = ? AND r.ts >= ?) ORDER BY r.ts DESC, r.id DESC LIMIT ?"""
    for failure in records.select(
        db, clause, (filed.project, signature, filed.session, since, _EARLIER)
    ):
        if found := _steps_to_pass(db, failure):
            return Context() if found[0][-1].id in shown else _tell(db, failure, *found, tokens)
    return Context()


def _steps_to_pass(db: Database, failure: Record) -> tuple[list[Record], Record] | None:
    """What was done between the failure and the same command's next success."""
    line = commands.gist(failure)
    steps: list[Record] = []
    for call in records.following(db, failure, "tool_call", _HORIZON):
        if call.fields.get("outcome") == "declined":
            continue
        ran = commands.gist(call)
        same = ran == line or (f" {line} " in f" {ran} " and not commands.only_looks(ran))
        if same and not failed(call) and "error" not in call.fields:
            steps += [call] if ran != line else []  # it passed with a prefix or a flag added
            return (steps, call) if steps else None
        changes = call.fields.get("action") in ("write", "edit") or (
            ran and not commands.only_looks(ran)
        )
        if changes and not failed(call) and ran != line:
            steps.append(call)
    return None


def _tell(
    db: Database, failure: Record, steps: list[Record], passed: Record, tokens: int
) -> Context:
    lines: list[Line] = []
    for age, step in enumerate(reversed(steps[-_STEPS:])):
        text = f"`{commands.command(step)}`" if "command" in step.fields else step.text
        lines.insert(0, Line("- ", text, step.id, ((age, 140), (age + _STEPS, 300))))
    for answer in records.following(db, passed, "answer", 1):
        lines.append(
            Line("It then said: ", prose.done_and_next(answer.text)[0], answer.id, ((1.5, 240),))
        )
    heading = (
        f"`{one_line(commands.command(failure), 70)}` failed this way on {clock.iso(failure.ts)[:10]} "
        f"({failure.ide}, #{failure.id}), and passed after:"
    )
    body, cited = fit([Block(heading, lines)], tokens - estimate(frame.wrap("")))
    return Context(frame.wrap(body), tuple(cited)) if body else Context()
