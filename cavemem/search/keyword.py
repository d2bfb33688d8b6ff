"""BM25 over the keyword index, at a cost that does not grow with the store.

FTS5's own bm25() reads every posting of every term, and gives no weight at all to a term that
half of a small store holds. So we read a bounded list of rows per term and score them here.
"""

import json
from heapq import nlargest
from math import log
from typing import NamedTuple

from cavemem.search.query import Term
from cavemem.search.scope import Scope
from cavemem.store import index, records
from cavemem.store.database import Database

POSTINGS = 1500  # a term in more records than this is common: it scores, but picks few candidates
_K1 = 1.2
_B = 0.75
_USUAL_LENGTH = 300
_BONUS_WEIGHT = 0.5


class Matches(NamedTuple):
    weights: dict[Term, float]  # inverse document frequency
    rows: dict[Term, set[int]]
    scores: dict[int, float]  # by row, taking each term to occur once
    unsure: list[Term]  # common terms that a row may hold without being listed for them

    def terms_in(self, row: int) -> list[Term]:
        return [term for term, rows in self.rows.items() if row in rows]

    def best(self, count: int) -> list[int]:
        """Rows; of equals, the newer first."""
        return [
            row for _, row in nlargest(count, zip(self.scores.values(), self.scores, strict=True))
        ]

    def share(self, held: set[Term], asked: set[Term]) -> float:
        return sum(self.weights[term] for term in held & asked) / sum(
            self.weights[term] for term in asked
        )

    def exact_score(self, row: int, text: str) -> float:
        lowered = text.lower()
        return sum(
            self.weights[term] * _saturation(lowered.count(term.root) or 1, len(text))
            for term in self.terms_in(row)
        )


def match(db: Database, terms: list[Term], scope: Scope, quick: bool = False) -> Matches:
    """`quick` is for hooks: it reads fewer rows, and leaves common terms unsure."""
    cap = POSTINGS // 3 if quick else POSTINGS
    total = records.count(db, scope.project)
    rows = {term: set(_postings(db, term.match, scope, cap)) for term in terms}
    common = [term for term in terms if len(rows[term]) >= cap]
    frequency = {term: len(found) for term, found in rows.items()}
    for term in common:
        frequency[term] = _extrapolate(db, rows[term], total)
    if common and not quick:
        _complete(db, rows, common, scope)
    weights = {
        term: log(1 + (max(total, count) - count + 0.5) / (count + 0.5))
        * (_BONUS_WEIGHT if term.bonus else 1)
        for term, count in frequency.items()
    }
    sums: dict[int, float] = {}
    for term, found in rows.items():
        weight = weights[term]
        for row in found:
            sums[row] = sums.get(row, 0.0) + weight
    sizes = 1 << index.SIZE_BITS
    by_size = [_saturation(1, index.rough_length(size)) for size in range(sizes)]
    scores = {row: value * by_size[row % sizes] for row, value in sums.items()}
    return Matches(weights, rows, scores, common if quick else [])


def _saturation(occurrences: int, length: float) -> float:
    return occurrences * (_K1 + 1) / (occurrences + _K1 * (1 - _B + _B * length / _USUAL_LENGTH))


def _postings(db: Database, expression: str, scope: Scope, limit: int) -> list[int]:
    """The newest rows that match."""
    filters, values = scope.conditions()
    join = f"CROSS JOIN records r ON r.id = words.rowid >> {index.SIZE_BITS} & {index.ID_MASK}"
    query = f"""SELECT json_group_array(number) FROM (
        SELECT words.rowid AS number FROM words {join if filters else ""}
        WHERE words MATCH ? AND words.rowid BETWEEN ? AND ? {filters}
        ORDER BY words.rowid DESC LIMIT ?)"""
    found: list[int] = []
    for low, high in scope.row_ranges():
        found += json.loads(
            db.execute(query, (expression, low, high, *values, limit)).fetchone()[0]
        )
    return found


def _extrapolate(db: Database, rows: set[int], total: int) -> int:
    """How many records hold a common term, from how far back its newest rows reach."""
    oldest = index.record_id(sorted(rows)[len(rows) // 2])
    newest = db.execute("SELECT max(id) FROM records").fetchone()[0]
    estimate = len(rows) / 2 * newest / (newest - oldest + 1)
    return int(min(max(estimate, len(rows)), total))


def _complete(db: Database, rows: dict[Term, set[int]], common: list[Term], scope: Scope) -> None:
    """Add the older rows of common terms that matter: those that hold other terms too."""
    rare = " OR ".join(term.match for term, found in rows.items() if found and term not in common)
    if rare:
        for term in common:
            rows[term].update(_postings(db, f"{term.match} AND ({rare})", scope, 4 * POSTINGS))
    if len(common) > 1:
        with_all = _postings(db, " AND ".join(term.match for term in common), scope, POSTINGS)
        for term in common:
            rows[term].update(with_all)
