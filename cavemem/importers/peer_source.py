"""One peer's database on its way into ours."""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cavemem.base.ids import digest
from cavemem.base.project import Place
from cavemem.importers.sink import Sink
from cavemem.importers.values import text_in, time_in
from cavemem.store import knowledge, records
from cavemem.store.model import STATUSES, Draft, Visit

Row = Mapping[str, Any]
Owner = tuple[int, int | None]  # a project, and a session's key


class Source:
    def __init__(self, db: sqlite3.Connection, path: Path, sink: Sink, cwd: str) -> None:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda data: data.decode(errors="replace")
        self._db = db
        self.path = path
        self.sink = sink
        self.cwd = cwd
        self.tables = {row[0] for row in db.execute("SELECT name FROM sqlite_schema")}
        self._table = ""

    def each(self, table: str, take: Callable[[Row], object]) -> None:
        """Old versions lack tables and columns, so rows are read as they come."""
        self._table = table
        rows = self._db.execute(f"SELECT * FROM {table}") if table in self.tables else ()
        for number, row in enumerate(rows, 1):
            try:
                take(dict(row))
            except ValueError as error:
                self.sink.report.skip(f"{table}, row {number}: {error}")

    def session(
        self, project: int, place: Place, name: str, ide: str, started: int, ended: int | None
    ) -> Owner:
        visit = Visit(name, ide, place.worktree, place, started)
        return project, self.sink.session(project, visit, None, ended)

    def add(
        self, owner: Owner, row: Row, kind: str, text: str, ts: int,
        fields: Mapping[str, Any] = {}, topic: str | None = None, status: str = "",
    ) -> None:  # fmt: skip
        status = status or text_in(row, "status").replace("rejected", "deprecated")
        status = (
            "deprecated"
            if row.get("archived_at")
            else status
            if status in STATUSES
            else "confirmed"
        )
        key = digest("peer", self._table, text_in(row, "id"), str(ts), text)
        if not text.strip():
            raise ValueError("it holds no text")
        draft = Draft(kind, "import", ts, text, fields, key, status=status, topic=topic)
        if (id_ := self.sink.record(*owner, draft)) and topic:
            knowledge.settle(self.sink.db, records.by_ids(self.sink.db, [id_])[0])


def when(row: Row, *names: str) -> int:
    for name in names:
        if (ts := time_in(row, name)) is not None:
            return ts
    raise ValueError(f"{names[0]} is missing")
