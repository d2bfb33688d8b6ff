"""Warning an agent, once, that another has just changed the file in hand."""

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.store import Store
from cavemem.store.model import Record


def warning(store: Store, session: int, rivals: dict[str, list[Record]], tokens: int) -> Context:
    """`rivals` has, for each file, other sessions' recent edits of it, the latest first."""
    told = store.injections.of_overlaps(session)
    lines = []
    for path, edits in rivals.items():
        if told.isdisjoint(edit.id for edit in edits):
            who = f"Another session, of {one_line(edits[0].source, 30)}, may still be running."
            text = f"{who} It changed {path} at {clock.short(edits[0].ts)}."
            lines.append(Line("", text, edits[0].id, (Bid(0, 400),)))
    return framed([Block("", lines)], tokens)
