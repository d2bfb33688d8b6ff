"""Putting matches in order."""

from typing import NamedTuple

from cavemem.search import keyword
from cavemem.search.query import MAX_CHARACTERS, terms
from cavemem.search.scope import Scope
from cavemem.store import index, knowledge, records
from cavemem.store.database import Database
from cavemem.store.model import Record

_SHORTLIST = 60
_LITERAL_SCAN = 20_000


class Hit(NamedTuple):
    record: Record
    score: float
    coverage: float = 1.0  # the share of the query that it holds, weighted by rarity
    matched: int = 1  # how many of its terms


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
        Hit(
            record,
            matches.exact_score(rows[record.id], record.text) * _prior(record),
            *matches.coverage(rows[record.id]),
        )
        for record in records.by_ids(db, rows)
    ]
    hits = _with_successors(db, hits, scope)
    return sorted(hits, key=lambda hit: (-hit.score, -hit.record.ts))[:limit]


def _with_successors(db: Database, hits: list[Hit], scope: Scope) -> list[Hit]:
    """What stands now leads what it replaced, though only the old one has the query's words."""
    best = {hit.record.id: hit for hit in hits}
    for hit in hits:
        if hit.record.superseded_by and scope.admits(heir := knowledge.current(db, hit.record)):
            own = best.get(heir.id, Hit(heir, 0, 0, 0))
            best[heir.id] = Hit._make((heir, *map(max, own[1:], hit[1:])))
            best[hit.record.id] = hit._replace(score=hit.score / 2)
    return list(best.values())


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
