"""BM25 over the keyword index, at a cost that does not grow with the store.

FTS5's own bm25() reads every posting of every term, and gives no weight at all to a term that
half of a small store holds. So we read a bounded list of rows per term and score them here.
"""

from bisect import bisect_left
from heapq import nlargest
from math import log
from typing import NamedTuple

from cavemem.base import clock
from cavemem.search.query import Term
from cavemem.store import Store, index
from cavemem.store.scope import Scope

POSTINGS = 1500  # a term in more records than this is common: it scores, but picks few candidates
_QUICK_DIVISOR = 3
_COMBINED_FACTOR = 4  # more rows are read where a common term occurs together with a rare one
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

    def best(self, store: Store, count: int) -> list[int]:
        """The best rows. Of two with equal scores, the newer comes first."""
        ranked = nlargest(count + 1, zip(self.scores.values(), self.scores, strict=True))
        rows = [row for _, row in ranked]
        if len(rows) <= count or ranked[-1][0] != ranked[-2][0]:
            return rows[:count]
        # The cut goes through a tie. A row tells only its day, so that day's times are looked up.
        score, day = ranked[-1][0], index.day_of(rows[-1])
        tied = {
            index.record_id(row): row
            for row, other in self.scores.items()
            if other == score and index.day_of(row) == day
        }
        times = store.records.times_of(tied)
        ahead = [row for row in rows if index.record_id(row) not in tied]
        latest = sorted(times, key=lambda id_: (times[id_], id_), reverse=True)
        return [*ahead, *map(tied.__getitem__, latest)][:count]

    def share(self, held: set[Term], asked: set[Term]) -> float:
        """How much of the asked terms' weight the held ones have."""
        total = sum(self.weights[term] for term in asked)
        return sum(self.weights[term] for term in held & asked) / total

    def exact_score(self, row: int, text: str) -> float:
        lowered = text.lower()
        return sum(
            self.weights[term] * _saturation(lowered.count(term.root) or 1, len(text))
            for term in self.terms_in(row)
        )


def match(store: Store, terms: list[Term], scope: Scope, quick: bool = False) -> Matches:
    """`quick` is for hooks: it reads fewer rows, and leaves common terms unsure."""
    cap = POSTINGS // _QUICK_DIVISOR if quick else POSTINGS
    total = store.records.count(scope.project)
    rows = {term: set(store.postings.matching(term.match, scope, cap)) for term in terms}
    common = [term for term in terms if len(rows[term]) >= cap]
    weights = {}
    for term in terms:
        count = len(rows[term])
        if term in common:
            read, rows[term] = rows[term], _whole_days(rows[term])
            count = _extrapolate(store, scope, read, rows[term], total)
        weights[term] = log(1 + (max(total, count) - count + 0.5) / (count + 0.5))
        if term.bonus:
            weights[term] *= _BONUS_WEIGHT
    if quick:
        return Matches(weights, rows, _scores(rows, weights), unsure=common)
    _complete(store, rows, common, scope)
    return Matches(weights, rows, _scores(rows, weights), unsure=[])


def _whole_days(rows: set[int]) -> set[int]:
    """For rows that were cut off. Which of the last day's came before the cut depends on their ids."""
    ordered = sorted(rows)
    start = bisect_left(ordered, 1 << index.PROJECT_SHIFT) % len(ordered)  # after the global ones
    end = bisect_left(ordered, index.next_day(ordered[start]))
    return rows.difference(ordered[start:end]) if 2 * (end - start) < len(rows) else rows


def _scores(rows: dict[Term, set[int]], weights: dict[Term, float]) -> dict[int, float]:
    sums: dict[int, float] = {}
    for term, found in rows.items():
        weight = weights[term]
        for row in found:
            sums[row] = sums.get(row, 0.0) + weight
    sizes = index.SIZE_CLASSES
    by_size = [_saturation(1, index.rough_length(size)) for size in range(sizes)]
    return {row: value * by_size[row % sizes] for row, value in sums.items()}


def _saturation(occurrences: int, length: float) -> float:
    return occurrences * (_K1 + 1) / (occurrences + _K1 * (1 - _B + _B * length / _USUAL_LENGTH))


def _extrapolate(store: Store, scope: Scope, rows: set[int], whole: set[int], total: int) -> int:
    """Estimate how many records hold a common term, from how far back its newest rows reach."""
    if scope.project and len(whole) < len(rows):
        since = index.day_of(min(rows - whole)) + clock.DAY
        share = store.sessions.share_since(scope.project, since)
        estimate = len(whole) / (share or 1)
    else:  # most are of one day, so see how densely they lie among its records
        older = sorted(rows)[: len(rows) // 2]
        span = index.record_id(older[-1]) - index.record_id(older[0])
        estimate = total * len(older) / (abs(span) + 1)
    return int(min(max(estimate, len(rows)), total))


def _complete(store: Store, rows: dict[Term, set[int]], common: list[Term], scope: Scope) -> None:
    """Add the older rows of common terms that matter: those that hold other terms too."""
    rare = " OR ".join(term.match for term, found in rows.items() if found and term not in common)
    if rare:
        for term in common:
            combined = f"{term.match} AND ({rare})"
            rows[term].update(store.postings.matching(combined, scope, _COMBINED_FACTOR * POSTINGS))
    if len(common) > 1:
        with_all = set(
            store.postings.matching(" AND ".join(t.match for t in common), scope, POSTINGS)
        )
        with_all = _whole_days(with_all) if len(with_all) >= POSTINGS else with_all
        for term in common:
            rows[term].update(with_all)
