"""Which records a search may return."""

from cavemem.base.light_typing import NamedTuple
from cavemem.store.index import PROJECT_SHIFT
from cavemem.store.model import GLOBAL, Record

_LAST_ROW = (1 << 63) - 1


class Scope(NamedTuple):
    project: int | None  # with the global records; None is every project
    kinds: tuple[str, ...] = ()
    status: str | None = None
    since: int | None = None
    before: int | None = None

    def admits(self, record: Record) -> bool:
        return (
            (self.project is None or record.project in (GLOBAL, self.project))
            and (not self.kinds or record.kind in self.kinds)
            and self.status in (None, record.status)
            and (self.since is None or record.ts >= self.since)
            and (self.before is None or record.ts < self.before)
        )

    def row_ranges(self) -> list[tuple[int, int]]:
        """The first and last row of the index for each project in the scope."""
        if self.project is None:
            return [(0, _LAST_ROW)]
        owners = dict.fromkeys((GLOBAL, self.project))
        return [(owner << PROJECT_SHIFT, ((owner + 1) << PROJECT_SHIFT) - 1) for owner in owners]

    def conditions(self) -> tuple[str, list[object]]:
        """Every filter but the project, as SQL about the record `r`. Each starts with AND."""
        sql = ""
        values: list[object] = [*self.kinds]
        if self.kinds:
            sql = f" AND r.kind IN ({', '.join('?' * len(self.kinds))})"
        tests = {"r.status = ?": self.status, "r.ts >= ?": self.since, "r.ts < ?": self.before}
        for test, value in tests.items():
            if value is not None:
                sql += f" AND {test}"
                values.append(value)
        return sql, values
