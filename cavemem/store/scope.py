"""Which records a search may return."""

from typing import NamedTuple

from cavemem.store.index import PROJECT_SHIFT, WRITTEN_BIT
from cavemem.store.model import CAPTURED, GLOBAL, HIDDEN, Record
from cavemem.store.steps import Command, Edit, Read

_LAST_ROW = (1 << 63) - 1


class Scope(NamedTuple):
    project: int | None  # with the global records; None is every project
    kinds: tuple[str, ...] = ()
    status: str | None = None
    since: int | None = None
    before: int | None = None
    file: str = ""  # a path from the worktree's root, or the end of one, or a folder
    only_saved: bool = False
    ide: str | None = None
    session: str | None = None

    def admits(self, record: Record) -> bool:
        return (
            (self.project is None or record.project in (GLOBAL, self.project))
            and (record.kind in self.kinds if self.kinds else record.kind != HIDDEN)
            and self.status in (None, record.status)
            and self.ide in (None, record.ide)
            and self.session in (None, record.session)
            and (self.since is None or record.ts >= self.since)
            and (self.before is None or record.ts < self.before)
            and not (self.only_saved and record.kind in CAPTURED)
            and (not self.file or self._names_the_file(record))
        )

    def _names_the_file(self, record: Record) -> bool:
        paths = list(record.details.files)
        if isinstance(record.step, Edit | Read):
            paths += record.step.files
        elif isinstance(record.step, Command):
            paths += record.step.line.replace('"', " ").replace("'", " ").split()
        elif record.kind not in CAPTURED:
            paths += [word.strip("`'\"().,:;") for word in record.text.split()]
        return any(f"/{self.file}/" in f"/{path}/" for path in paths)

    def row_ranges(self) -> list[tuple[int, int]]:
        """The first and last row of the index for each project in the scope."""
        if self.project is None:
            return [(0, _LAST_ROW)]
        owners = dict.fromkeys((GLOBAL, self.project))
        start = WRITTEN_BIT if self.only_saved else 0
        return [(n << PROJECT_SHIFT | start, ((n + 1) << PROJECT_SHIFT) - 1) for n in owners]

    def conditions(self) -> tuple[str, list[object]]:
        """Every filter but the project, as SQL about the record `r`. Each starts with AND."""
        sql = ""
        values: list[object] = [*self.kinds]
        if self.kinds:
            sql = f" AND r.kind IN ({', '.join('?' * len(self.kinds))})"
        tests = {"r.status = ?": self.status, "r.ts >= ?": self.since, "r.ts < ?": self.before}
        tests["r.session IN (SELECT key FROM sessions WHERE ide = ?)"] = self.ide
        tests["r.session IN (SELECT key FROM sessions WHERE id = ?)"] = self.session
        for test, value in tests.items():
            if value is not None:
                sql += f" AND {test}"
                values.append(value)
        if self.file:  # this is only roughly true; `admits` decides
            sql += " AND (instr(r.fields, ?) OR (r.kind != 'tool_call' AND instr(r.text, ?)))"
            values += [self.file, self.file]
        return sql, values
