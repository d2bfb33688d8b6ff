"""The records from which a project's card and lessons are worked out, and those that hold them."""

from collections.abc import Iterator

from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.model import LOCAL, Record

# The plus keeps SQLite on the index by project and kind.
_TYPED = """r.project = ?1 AND +r.id > ?2 AND (r.kind = 'prompt' OR (r.kind = 'tool_call'
            AND json_extract(r.fields, '$.outcome') = 'declined'))"""
_OF_ANY_PROJECT = "r.project IN (SELECT id FROM projects UNION SELECT 0)"


class Learning(Queries):
    def steps(self, project: int, limit: int) -> Iterator[Record]:
        """The commands and edits among the project's latest tool calls, oldest first."""
        clause = """WHERE r.id IN (SELECT id FROM records WHERE project = ? AND kind = 'tool_call'
                                   ORDER BY ts DESC LIMIT ?)
                    AND json_extract(r.fields, '$.action') IN ('shell', 'edit', 'write')
                    ORDER BY r.ts, r.id"""
        return records.stream(self._db, clause, (project, limit))

    def typed(self, project: int, after: int) -> Iterator[Record]:
        """The prompts and refusals that were stored after this record, in that order."""
        return records.stream(self._db, f"WHERE {_TYPED} ORDER BY r.id", (project, after))

    def typed_lately(self, project: int, since: int) -> Iterator[Record]:
        """The latest first."""
        clause = f"WHERE {_TYPED} AND r.kind IN ('prompt', 'tool_call') AND r.ts >= ?3 ORDER BY r.ts DESC"
        return records.stream(self._db, clause, (project, 0, since))

    def prompts_after(self, project: int, after: int) -> int:
        query = "SELECT count(*) FROM records WHERE project = ? AND kind = 'prompt' AND +id > ?"
        return int(self._db.value(query, (project, after)))

    def of_kind(self, kind: str, project: int | None = None) -> list[Record]:
        """Whatever their status, oldest first."""
        where = _OF_ANY_PROJECT if project is None else "r.project = ?2"
        values = (kind,) if project is None else (kind, project)
        return records.select(self._db, f"WHERE {where} AND r.kind = ?1 ORDER BY r.id", values)

    def count_local(self) -> int:
        query = f"SELECT count(*) FROM records r WHERE {_OF_ANY_PROJECT} AND kind IN {LOCAL}"
        return int(self._db.value(query))
