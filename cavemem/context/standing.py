"""The part of a briefing that says what holds, whatever the last session did."""

from cavemem.base import clock
from cavemem.context import staleness
from cavemem.context.budget import Block, Line
from cavemem.store import knowledge
from cavemem.store.database import Database
from cavemem.store.model import WRITTEN, Record

# Kinds, the rank of the newest, and how much each older one falls behind.
_LEADING = ("constraint", "decision", "preference", "question")
_GROUPS = (
    *(((kind,), 0.1, 0.9) for kind in _LEADING),
    (tuple(kind for kind in WRITTEN if kind not in _LEADING), 1.6, 1.5),
)
_PER_GROUP = 15


def blocks(db: Database, project: int, worktree: str) -> list[Block]:
    lines = []
    for kinds, first, step in _GROUPS:
        for age, record in enumerate(knowledge.standing(db, project, kinds, _PER_GROUP)):
            rank = first + step * age
            lines.append(
                Line(
                    _label(record, worktree),
                    record.text,
                    record.id,
                    ((rank, 170), (rank + 6, 400)),
                    True,
                )
            )
    return [Block("## Standing knowledge", lines)]


def _label(record: Record, worktree: str) -> str:
    kind = "Open question" if record.kind == "question" else record.kind.title()
    stale = ", stale" if staleness.is_stale(record, worktree) else ""
    return f"{kind} ({clock.iso(record.ts)[:10]}, {record.source}{stale}): "
