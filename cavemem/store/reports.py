"""Reading the store page by page, in aggregate, and without the index."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cavemem.base.ids import digest
from cavemem.base.text import composed
from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.index import JOIN_RECORDS, record_id, spaced
from cavemem.store.model import CAPTURED, EVENTS, HIDDEN, KINDS, WRITTEN, Record
from cavemem.store.paging import Page
from cavemem.store.postings import Postings
from cavemem.store.scope import Scope

_IN_PROJECT = "r.project IN (SELECT 0 UNION SELECT id FROM projects WHERE ?1 IS NULL OR id = ?1)"
_INJECTIONS = (
    "FROM injections i JOIN sessions s ON s.key = i.session WHERE s.project = ? AND i.tokens"
)


class Injection(NamedTuple):
    id: int
    session: str
    ide: str
    ts: int
    kind: str
    tokens: int
    records: list[int]


class FileEdit(NamedTuple):
    session: int
    record: int
    ts: int


class Burst(NamedTuple):
    """A session's records of one kind."""

    session: int
    project: int
    ide: str
    kind: str
    records: int
    first: int
    last: int


def _phrase(path: str) -> str:
    return '"' + spaced(composed(path)).replace('"', " ") + '"'


class Reports(Queries):
    def page(
        self, project: int, kinds: Iterable[str], status: str | None, page: Page
    ) -> list[Record]:
        """The project's and the global records, the newest first."""
        return self._page("(?3 IS NULL OR status = ?3)", (project, pack(list(kinds)), status), page)

    def current_notes(self, project: int, kinds: Iterable[str], page: Page) -> list[Record]:
        """Like `page`, without what is pending or deprecated, or has been replaced."""
        current = "superseded_by IS NULL AND status IN ('confirmed', 'resolved')"
        return self._page(current, (project, pack(list(kinds))), page)

    def _page(self, condition: str, values: tuple[object, ...], page: Page) -> list[Record]:
        clause = f"""WHERE r.id IN (
                        SELECT id FROM records WHERE project IN (0, ?1)
                        AND kind IN (SELECT value FROM json_each(?2)) AND {condition}
                        AND (ts, id) < (?, ?) ORDER BY ts DESC, id DESC LIMIT ? OFFSET ?)
                    ORDER BY r.ts DESC, r.id DESC"""
        return records.select(self._db, clause, (*values, *page.values))

    def containing(self, text: str, scope: Scope, scanned: int, limit: int) -> list[Record]:
        """The records, among the newest `scanned`, that hold this exact text."""
        filters, values = scope._replace(kinds=scope.kinds or KINDS).conditions()
        clause = f"""WHERE r.id IN (SELECT id FROM records r WHERE {_IN_PROJECT} {filters}
                                    ORDER BY ts DESC LIMIT ?)
                     AND instr(r.text, ?) ORDER BY r.ts DESC, r.id DESC LIMIT ?"""
        return records.select(self._db, clause, (scope.project, *values, scanned, text, limit))

    def newest(self, scope: Scope, limit: int) -> list[Record]:
        filters, values = scope._replace(kinds=scope.kinds or EVENTS + WRITTEN).conditions()
        clause = f"""WHERE r.id IN (SELECT id FROM records r WHERE {_IN_PROJECT} {filters}
                                    ORDER BY ts DESC, id DESC LIMIT ?)
                     ORDER BY r.ts DESC, r.id DESC"""
        return records.select(self._db, clause, (scope.project, *values, limit))

    def naming_file(self, scope: Scope, limit: int) -> list[Record]:
        """The newest records that may name the scope's file. Saved ones need not have it in their text."""
        rows = Postings(self._db).matching(_phrase(scope.file), scope, limit)
        ids = [record_id(row) for row in rows]
        saved = scope._replace(
            kinds=tuple(kind for kind in scope.kinds or KINDS if kind not in CAPTURED)
        )
        found = {record.id: record for record in records.Records(self._db).by_ids(ids)}
        if saved.kinds:
            found.update((record.id, record) for record in self.newest(saved, limit))
        return list(found.values())

    def counts(self, project: int) -> dict[str, int]:
        """The project's and the global records, by kind."""
        query = (
            "SELECT kind, count(*) FROM records WHERE project IN (0, ?) AND kind != ? GROUP BY kind"
        )
        return dict(self._db.rows(query, (project, HIDDEN)))

    def size_of(self, session: int) -> int:
        query = "SELECT count(*) FROM records WHERE session = ? AND kind != ?"
        return int(self._db.value(query, (session, HIDDEN)))

    def ended_jobs(self, calls: list[Record]) -> set[int]:
        """Of these calls that were started in the background, those whose end an IDE has announced."""
        query = """SELECT s.id, substr(text, 1, 400) FROM records r JOIN sessions s ON s.key = r.session
                   WHERE session IN (SELECT value FROM json_each(?)) AND kind = 'notice' AND ts >= ?"""
        values = (pack([call.session_key for call in calls]), min(call.ts for call in calls))
        ended = set()
        for session, notice in self._db.rows(query, values):
            use, job = (
                notice.partition(f"<{tag}>")[2].partition("<")[0]
                for tag in ("tool-use-id", "task-id")
            )
            key = digest(session, "tool_call", use, "")
            ended |= {c.id for c in calls if c.event_key == key or (job and job in c.output)}
        return ended

    def edits(self, project: int, path: str) -> list[FileEdit]:
        """The edits of a file, of a folder's files, or of those whose path ends so, newest first."""
        # An edit's text starts with one of these words, and then names its files.
        expression = f"(^edit OR ^write) AND {_phrase(path)}"
        query = f"""SELECT r.session, r.id, r.ts FROM words {JOIN_RECORDS}
                    WHERE words MATCH ?1 AND words.rowid BETWEEN ?2 AND ?3 AND r.session IS NOT NULL
                    AND json_extract(r.fields, '$.action') IN ('edit', 'write')
                    AND json_extract(r.fields, '$.outcome') NOT IN ('failed', 'declined')
                    AND EXISTS (SELECT 1 FROM json_each(r.fields, '$.files')
                                WHERE instr('/' || value || '/', ?4) OR instr('/' || value || '/', ?5))
                    ORDER BY r.ts DESC, r.id DESC"""
        low, high = Scope(project).row_ranges()[-1]
        values = (expression, low, high, f"/{path}/", f"/{composed(path)}/")
        return [FileEdit(*row) for row in self._db.rows(query, values)]

    def commands_naming(self, project: int, path: str, limit: int) -> list[Record]:
        """The latest shell commands whose line holds this name."""
        clause = f"""WHERE r.id IN (
                        SELECT r.id FROM words {JOIN_RECORDS}
                        WHERE words MATCH ? AND words.rowid BETWEEN ? AND ?
                        AND instr(json_extract(r.fields, '$.command'), ?)
                        ORDER BY words.rowid DESC LIMIT ?)"""
        expression = f"{_phrase(path)} NOT (^read OR ^edit OR ^write)"
        low, high = Scope(project).row_ranges()[-1]
        return records.select(self._db, clause, (expression, low, high, path, limit))

    def bursts(self, project: int | None, since: int) -> Iterator[Burst]:
        """Each session's captured records of each kind. Only an index of the records is read."""
        # Three lookups take half as long as GROUP BY, which visits each record for each aggregate.
        burst = "FROM records WHERE session = s.key AND kind = k.value AND ts >= ?2"
        query = f"""SELECT s.key, s.project, s.ide, k.value,
                           (SELECT count(*) {burst}), (SELECT min(ts) {burst}), (SELECT max(ts) {burst})
                    FROM sessions s CROSS JOIN json_each(?3) k
                    WHERE (?1 IS NULL OR s.project = ?1) AND s.worked_at >= ?2
                    AND EXISTS (SELECT 1 {burst})"""
        return map(Burst._make, self._db.stream(query, (project, since, pack(EVENTS))))

    def times_of(self, burst: Burst) -> list[int]:
        query = "SELECT ts FROM records WHERE session = ? AND kind = ? AND ts >= ?"
        return self._db.column(query, (burst.session, burst.kind, burst.first))

    def last_work(self, project: int) -> int | None:
        ts: int | None = self._db.value(
            "SELECT max(worked_at) FROM sessions WHERE project = ?", (project,)
        )
        return ts

    def costs(self, since: int) -> list[tuple[str, int, int]]:
        """Each kind of injection, how often it was made, and its tokens."""
        query = """SELECT kind, count(*), sum(tokens) FROM injections WHERE tokens AND ts >= ?
                   GROUP BY kind"""
        return self._db.rows(query, (since,))

    def injections(self, project: int, page: Page) -> list[Injection]:
        query = f"""SELECT i.id, s.id, s.ide, i.ts, i.kind, i.tokens, i.records {_INJECTIONS}
                    AND (i.ts, i.id) < (?, ?) ORDER BY i.ts DESC, i.id DESC LIMIT ? OFFSET ?"""
        rows = self._db.rows(query, (project, *page.values))
        return [Injection._make([*row[:-1], json.loads(row[-1])]) for row in rows]

    def injected_tokens(self, project: int) -> int:
        return int(self._db.value(f"SELECT total(i.tokens) {_INJECTIONS}", (project,)))
