"""Which records a search may return."""

from typing import NamedTuple

from cavemem.store.index import PROJECT_SHIFT
from cavemem.store.model import GLOBAL, Record


class Scope(NamedTuple):
    project: int | None  # with the global records; None is every project
    kinds: tuple[str, ...] = ()
    status: str | None = None
    since: int | None = None
    before: int | None = None

    def row_ranges(self) -> list[tuple[int, int]]:
        if self.project is None:
            return [(0, (1 << 63) - 1)]
        owners = dict.fromkeys((GLOBAL, self.project))
        return [(owner << PROJECT_SHIFT, (owner + 1 << PROJECT_SHIFT) - 1) for owner in owners]

    def conditions(self) -> tuple[str, list[object]]:
        """The filters but the project, as SQL about the record `r`; each starts with AND."""
        sql = f" AND r.kind IN ({', '.join('?' * len(self.kinds))})" if self.kinds else ""
        values: list[object] = [*self.kinds]
        for test, value in (
            ("r.status = ?", self.status),
            ("r.ts >= ?", self.since),
            ("r.ts < ?", self.before),
        ):
            if value is not None:
                sql += f" AND {test}"
                values.append(value)
        return sql, values

    def admits(self, record: Record) -> bool:
        return (
            (self.project is None or record.project in (GLOBAL, self.project))
            and record.kind in (self.kinds or (record.kind,))
            and self.status in (None, record.status)
            and (self.since is None or record.ts >= self.since)
            and (self.before is None or record.ts < self.before)
        )
