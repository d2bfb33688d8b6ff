"""Reading the store page by page, in aggregate, and without the index."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from cavemem.base import clock
from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.fields import pack
from cavemem.store.index import Index, record_id, spaced
from cavemem.store.model import CAPTURED, KINDS, Record
from cavemem.store.scope import Scope

_IN_PROJECT = "r.project IN (SELECT 0 UNION SELECT id FROM projects WHERE ?1 IS NULL OR id = ?1)"
_INJECTIONS = (
    "FROM injections i JOIN sessions s ON s.key = i.session WHERE s.project = ? AND i.tokens"
)


class Injection(NamedTuple):
    session: str
    ide: str
    ts: int
    kind: str
    tokens: int
    records: list[int]


class Reports:
    def __init__(self, db: Database) -> None:
        self._db = db

    def page(
        self, project: int, kinds: Iterable[str], status: str | None, limit: int, offset: int
    ) -> list[Record]:
        """The project's and the global records, the newest first."""
        clause = """WHERE r.id IN (
                        SELECT id FROM records WHERE project IN (0, ?1)
                        AND kind IN (SELECT value FROM json_each(?2))
                        AND (?3 IS NULL OR status = ?3) ORDER BY ts DESC, id DESC LIMIT ?4 OFFSET ?5)
                    ORDER BY r.ts DESC, r.id DESC"""
        return records.select(self._db, clause, (project, pack(list(kinds)), status, limit, offset))

    def containing(self, text: str, scope: Scope, scanned: int, limit: int) -> list[Record]:
        """The records, among the newest `scanned`, that hold this exact text."""
        filters, values = scope.conditions()
        clause = f"""WHERE r.id > (SELECT max(id) FROM records) - ?3
                     AND (?1 IS NULL OR r.project IN (0, ?1)) AND instr(r.text, ?2) {filters}
                     ORDER BY r.id DESC LIMIT ?"""
        return records.select(self._db, clause, (scope.project, text, scanned, *values, limit))

    def newest(self, scope: Scope, limit: int) -> list[Record]:
        filters, values = scope._replace(kinds=scope.kinds or KINDS).conditions()
        clause = f"""WHERE r.id IN (SELECT id FROM records r WHERE {_IN_PROJECT} {filters}
                                    ORDER BY ts DESC, id DESC LIMIT ?)
                     ORDER BY r.ts DESC, r.id DESC"""
        return records.select(self._db, clause, (scope.project, *values, limit))

    def naming_file(self, scope: Scope, limit: int) -> list[Record]:
        """The newest records that may name the scope's file. Saved ones need not have it in their text."""
        phrase = '"' + spaced(scope.file).replace('"', " ") + '"'
        ids = [record_id(row) for row in Index(self._db).postings(phrase, scope, limit)]
        saved = scope._replace(
            kinds=tuple(kind for kind in scope.kinds or KINDS if kind not in CAPTURED)
        )
        found = {record.id: record for record in records.Records(self._db).by_ids(ids)}
        if saved.kinds:
            found.update((record.id, record) for record in self.newest(saved, limit))
        return list(found.values())

    def counts(self, project: int) -> dict[str, int]:
        """The project's and the global records, by kind."""
        query = "SELECT kind, count(*) FROM records WHERE project IN (0, ?) GROUP BY kind"
        return dict(self._db.rows(query, (project,)))

    def size_of(self, session: int) -> int:
        return int(self._db.value("SELECT count(*) FROM records WHERE session = ?", (session,)))

    def activity(self, project: int, days: int) -> list[tuple[str, str, int]]:
        """Captured records by UTC day and IDE, in the days up to the project's latest work."""
        query = """SELECT date(r.ts / 1000, 'unixepoch'), s.ide, count(*)
                   FROM sessions s JOIN records r ON r.session = s.key,
                        (SELECT (max(worked_at) / ?4 - ?2 + 1) * ?4 AS since
                         FROM sessions WHERE project = ?1)
                   WHERE s.project = ?1 AND s.worked_at >= since AND r.ts >= since
                     AND r.kind IN (SELECT value FROM json_each(?3)) GROUP BY 1, 2"""
        return self._db.rows(query, (project, days, pack(CAPTURED), clock.DAY))

    def injections(self, project: int, limit: int, offset: int) -> list[Injection]:
        query = f"""SELECT s.id, s.ide, i.ts, i.kind, i.tokens, i.records {_INJECTIONS}
                    ORDER BY i.id DESC LIMIT ? OFFSET ?"""
        found = []
        for session, ide, ts, kind, tokens, shown in self._db.rows(query, (project, limit, offset)):
            found.append(Injection(session, ide, ts, kind, tokens, json.loads(shown)))
        return found

    def injected_tokens(self, project: int) -> int:
        return int(self._db.value(f"SELECT total(i.tokens) {_INJECTIONS}", (project,)))
