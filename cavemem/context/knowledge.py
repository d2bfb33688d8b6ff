"""The part of a briefing that applies whatever the last session did."""

from cavemem.base import clock
from cavemem.context import staleness
from cavemem.context.budget import Bid, Block, Line
from cavemem.store import Store
from cavemem.store.model import WRITTEN, Record

_LEADING = ("constraint", "decision", "preference", "question")
_OTHERS = tuple(kind for kind in WRITTEN if kind not in _LEADING)
# The rank of a group's newest record, and how far each older one falls behind.
_LEADING_RANKS = (0.1, 0.9)
_OTHER_RANKS = (1.6, 1.5)
_PER_GROUP = 15
_SHORT, _LONG = 170, 400
_WIDENING_DELAY = 6


def block(store: Store, project: int, worktree: str) -> Block:
    lines = []
    for kind in _LEADING:
        lines += _lines(
            store.knowledge.current(project, [kind], _PER_GROUP), _LEADING_RANKS, worktree
        )
    lines += _lines(store.knowledge.current(project, _OTHERS, _PER_GROUP), _OTHER_RANKS, worktree)
    return Block("## Standing knowledge", lines)


def _lines(records: list[Record], ranks: tuple[float, float], worktree: str) -> list[Line]:
    first, step = ranks
    lines = []
    for age, record in enumerate(records):
        rank = first + step * age
        bids = (Bid(rank, _SHORT), Bid(rank + _WIDENING_DELAY, _LONG))
        lines.append(Line(_label(record, worktree), record.text, record.id, bids, is_prose=True))
    return lines


def _label(record: Record, worktree: str) -> str:
    kind = "Open question" if record.kind == "question" else record.kind.title()
    marks = [clock.day(record.ts), record.source]
    if staleness.is_stale(record, worktree):
        marks.append("stale")
    return f"{kind} ({', '.join(marks)}): "
