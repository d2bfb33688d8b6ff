"""The part of a briefing that applies whatever the last session did."""

import os
from collections.abc import Iterable

from cavemem.base import clock, files
from cavemem.context import staleness
from cavemem.context.budget import Bid, Block, Line
from cavemem.store import Store
from cavemem.store.model import AGENT_NOTE, WRITTEN, Record
from cavemem.work.choosing import Reader

_LEADING = ("constraint", "decision", "preference", "question")
_OTHERS = tuple(kind for kind in WRITTEN if kind not in (*_LEADING, "rule"))
# The rank of a group's newest record, and how far each older one falls behind.
_LEADING_RANKS = (0.1, 0.9)
_OTHER_RANKS = (1.6, 1.5)
_PER_GROUP = 15
_MAX_RULES = 1000
_SHORT, _LONG = 170, 400
_WIDENING_DELAY = 6


class Knowledge:
    def __init__(self, store: Store, reader: Reader) -> None:
        self._store, self._reader = store, reader
        self._projects = [reader.project]
        enclosing = store.projects.enclosing(reader.worktree)
        if enclosing and enclosing[1] != os.path.expanduser("~"):
            folders = (reader.worktree, enclosing[1])
            if not any(os.path.exists(os.path.join(folder, ".git")) for folder in folders):
                self._projects.append(
                    enclosing[0]
                )  # outside git, a subfolder is part of its project
        self._rules = self._current(["rule"], _MAX_RULES)

    def rules(self) -> Block:
        """Those that the user stated as rules come first, then the most repeated lessons."""
        own = [rule for rule in self._rules if rule.is_users_rule]
        own.sort(
            key=lambda rule: (rule.origin != "user" or bool(rule.details.seen), -rule.details.seen)
        )
        lines = [
            Line(f"- {clock.day(rule.ts)}: ", rule.text, rule.id, (Bid(rank, _LONG),))
            for rank, rule in enumerate(own)
        ]
        prevails = "; where two conflict, the later prevails" * (len(lines) > 1)
        return Block(f"## Rules that the user gave{prevails}", lines, "rule")

    def notes(self) -> list[Block]:
        lines = []
        for kind in _LEADING:
            lines += self._lines(self._current([kind]), _LEADING_RANKS)
        lines += self._lines([one for one in self._rules if not one.is_users_rule], _LEADING_RANKS)
        lines += self._lines(self._current(_OTHERS), _OTHER_RANKS)
        noted = self._lines(self._of_other_agents(), _OTHER_RANKS)
        return [
            Block("## Standing knowledge", lines),
            Block("## What other agents have noted for themselves", noted, "agent's note"),
        ]

    def _of_other_agents(self) -> list[Record]:
        """A note whose file has changed since it was read may have been withdrawn."""
        if not self._store.home.settings["context.agentNotes"]:
            return []
        return [
            note
            for note in self._current([AGENT_NOTE], _MAX_RULES)
            if note.source != self._reader.ide
            if files.stamp(str(note.details.attributes["file"])) == note.details.attributes["stamp"]
        ]

    def _current(self, kinds: Iterable[str], limit: int = _PER_GROUP) -> list[Record]:
        knowledge = self._store.knowledge
        found = {r.id: r for p in self._projects for r in knowledge.current(p, kinds, limit)}
        return list(found.values())

    def _lines(self, records: list[Record], ranks: tuple[float, float]) -> list[Line]:
        first, step = ranks
        lines = []
        for age, record in enumerate(records):
            rank = first + step * age
            bids = (Bid(rank, _SHORT), Bid(rank + _WIDENING_DELAY, _LONG))
            lines.append(Line(self._label(record), record.text, record.id, bids))
        return lines

    def _label(self, record: Record) -> str:
        if record.kind == AGENT_NOTE:
            return f"- {record.source}: "
        names = {"question": "Open question", "rule": "Note, which is not the user's rule"}
        marks = [clock.day(record.ts), record.source]
        if staleness.is_stale(record, self._reader.worktree):
            marks.append("stale")
        return f"{names.get(record.kind, record.kind.title())} ({', '.join(marks)}): "
