"""Putting matches in order."""

from typing import NamedTuple

from cavemem.search import keyword
from cavemem.search.query import MAX_CHARACTERS, terms
from cavemem.search.scope import Scope
from cavemem.store import index, records
from cavemem.store.database import Database
from cavemem.store.model import Record

_SHORTLIST = 60
_LITERAL_SCAN = 20_000


class Hit(NamedTuple):
    record: Record
    score: float


def search(db: Database, query: str, scope: Scope, limit: int) -> list[Hit]:
    """Records with any of the query's words, best first."""
    wanted = terms(query)
    if not any(character.isalnum() for term in wanted for character in term.words):
        return _literally(db, query.strip()[:MAX_CHARACTERS], scope, limit)
    matches = keyword.match(db, wanted, scope)
    best = sorted(
        sorted(matches.scores, reverse=True), key=matches.scores.__getitem__, reverse=True
    )
    rows = {index.record_id(row): row for row in best[: _SHORTLIST + limit]}
    hits = [
        Hit(record, matches.exact_score(rows[record.id], record.text) * _prior(record))
        for record in records.by_ids(db, rows)
    ]
    return sorted(hits, key=lambda hit: (-hit.score, -hit.record.ts))[:limit]


def _prior(record: Record) -> float:
    """A file that was only read says less about the work than anything said or done."""
    return 0.6 if record.fields.get("action") in ("read", "search") else 1.0


def _literally(db: Database, symbols: str, scope: Scope, limit: int) -> list[Hit]:
    """The index holds no punctuation or emoji, so look for those in the newest records."""
    if not symbols or not symbols.isprintable():
        return []
    filters, values = scope.conditions()
    clause = f"""WHERE r.id > (SELECT max(id) FROM records) - {_LITERAL_SCAN}
                 AND (?1 IS NULL OR r.project IN (0, ?1)) AND instr(r.text, ?2) {filters}
                 ORDER BY r.id DESC LIMIT ?"""
    found = records.select(db, clause, (scope.project, symbols, *values, limit))
    return [Hit(record, 1.0) for record in found]
