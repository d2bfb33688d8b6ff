"""The part of a briefing that applies whatever the last session did."""

import os
from collections.abc import Iterable

from cavemem.base import clock
from cavemem.context import staleness
from cavemem.context.budget import Bid, Block, Line
from cavemem.store import Store
from cavemem.store.model import WRITTEN, Record
from cavemem.work.choosing import Reader

_LEADING = ("constraint", "decision", "preference", "question")
_OTHERS = tuple(kind for kind in WRITTEN if kind not in (*_LEADING, "rule"))
# The rank of a group's newest record, and how far each older one falls behind.
_LEADING_RANKS = (0.1, 0.9)
_OTHER_RANKS = (1.6, 1.5)
_RULE_RANK, _RULE_STEP = -1, 0.2
_PER_GROUP = 15
_SHORT, _LONG = 170, 400
_WIDENING_DELAY = 6


def blocks(store: Store, reader: Reader) -> list[Block]:
    projects = [reader.project]
    enclosing = store.projects.enclosing(reader.worktree)
    is_plain = not os.path.exists(os.path.join(reader.worktree, ".git"))
    is_plain = is_plain and not (enclosing and os.path.exists(os.path.join(enclosing[1], ".git")))
    if enclosing and is_plain and enclosing[1] != os.path.expanduser("~"):
        projects.append(enclosing[0])  # outside git, a subfolder is part of its project

    def current(kinds: Iterable[str]) -> list[Record]:
        found = {r.id: r for p in projects for r in store.knowledge.current(p, kinds, _PER_GROUP)}
        return list(found.values())

    lines = []
    for kind in _LEADING:
        lines += _lines(current([kind]), _LEADING_RANKS, reader.worktree)
    lines += _lines(current(_OTHERS), _OTHER_RANKS, reader.worktree)
    rules = [
        Line(
            f"- {clock.day(rule.ts)}: ",
            rule.text,
            rule.id,
            (Bid(_RULE_RANK + _RULE_STEP * age, _LONG),),
        )
        for age, rule in enumerate(current(["rule"]))
    ]
    return [
        Block("## Rules that the user gave, newest first", rules),
        Block("## Standing knowledge", lines),
    ]


def _lines(records: list[Record], ranks: tuple[float, float], worktree: str) -> list[Line]:
    first, step = ranks
    lines = []
    for age, record in enumerate(records):
        rank = first + step * age
        bids = (Bid(rank, _SHORT), Bid(rank + _WIDENING_DELAY, _LONG))
        lines.append(Line(_label(record, worktree), record.text, record.id, bids))
    return lines


def _label(record: Record, worktree: str) -> str:
    kind = "Open question" if record.kind == "question" else record.kind.title()
    marks = [clock.day(record.ts), record.source]
    if staleness.is_stale(record, worktree):
        marks.append("stale")
    return f"{kind} ({', '.join(marks)}): "
