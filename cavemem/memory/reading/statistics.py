"""How much work memory has seen, and what it has cost."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from cavemem.base import clock
from cavemem.memory import replies
from cavemem.memory.arguments import checked_limit
from cavemem.memory.workspace import Workspace
from cavemem.store import Store
from cavemem.store.reports import Burst

_CHART_DAYS = 30

Offset = Callable[[int], int]  # of the reader's clocks from UTC, at a time


@dataclass
class _Tally:
    sessions: set[tuple[str, int]] = field(default_factory=set)  # each a store and a key in it
    kinds: Counter[str] = field(default_factory=Counter)

    def add(self, store: Store, burst: Burst, records: int) -> None:
        self.sessions.add((store.home.database, burst.session))
        self.kinds[burst.kind] += records

    def reply(self, name: str) -> replies.Tally:
        return {
            "name": name,
            "sessions": len(self.sessions),
            "prompts": self.kinds["prompt"],
            "tool_calls": self.kinds["tool_call"],
            "records": self.kinds.total(),
        }


def stats(workspace: Workspace, since: int = 0) -> replies.Stats:
    """Of every project, in every store."""
    total = _Tally()
    days: dict[int, _Tally] = defaultdict(_Tally)
    projects: dict[str, _Tally] = defaultdict(_Tally)
    ides: dict[str, _Tally] = defaultdict(_Tally)
    costs: dict[str, replies.Cost] = {}
    size = 0
    for each in workspace.in_every_store():
        store = each.store
        names = store.projects.names()
        for burst in store.reports.bursts(None, since):
            for tally in (total, projects[names.get(burst.project, "")], ides[burst.ide]):
                tally.add(store, burst, burst.records)
            for day, records in _by_day(store, burst, clock.local_offset).items():
                days[day].add(store, burst, records)
        for kind, times, tokens in store.reports.costs(since):
            cost = costs.setdefault(kind, {"kind": kind, "times": 0, "tokens": 0})
            cost["times"] += times
            cost["tokens"] += tokens
        size += _size_on_disk(store)
    return {
        "total": total.reply("all"),
        "days": [days[day].reply(_date(day)) for day in sorted(days, reverse=True)],
        "projects": _largest_first(projects),
        "ides": _largest_first(ides),
        "injected": sorted(costs.values(), key=lambda cost: -cost["tokens"]),
        "bytes": size,
    }


def activity(workspace: Workspace, days: int, offset: int) -> list[replies.Day]:
    """The project's captured records by day and IDE, in the days up to its latest work."""
    store, project = workspace.store, workspace.project_id()
    last = store.reports.last_work(project)
    if last is None:
        return []
    first_day = (last + offset) // clock.DAY - checked_limit(days, _CHART_DAYS) + 1
    counts: Counter[tuple[int, str]] = Counter()
    for burst in store.reports.bursts(project, first_day * clock.DAY - offset):
        for day, records in _by_day(store, burst, lambda _: offset).items():
            counts[day, burst.ide] += records
    return [
        {"day": _date(day), "ide": ide, "records": records}
        for (day, ide), records in sorted(counts.items())
    ]


def _by_day(store: Store, burst: Burst, offset: Offset) -> dict[int, int]:
    def day_of(ts: int) -> int:
        return (ts + offset(ts)) // clock.DAY

    day = day_of(burst.first)
    if day == day_of(burst.last):  # nearly always, and then its times need not be read
        return {day: burst.records}
    return Counter(map(day_of, store.reports.times_of(burst)))


def _date(day: int) -> str:
    return clock.iso(max(day, 0) * clock.DAY).partition("T")[0]


def _largest_first(tallies: dict[str, _Tally]) -> list[replies.Tally]:
    listed = [tally.reply(name) for name, tally in tallies.items()]
    return sorted(listed, key=lambda tally: -tally["records"])


def _size_on_disk(store: Store) -> int:
    size = 0
    for suffix in ("", "-wal"):
        with suppress(OSError):
            size += os.path.getsize(store.home.database + suffix)
    return size
