"""Deciding whether a hit really answers, since silence is better than a guess.

A raw BM25 score cannot tell: it depends on the size of the store. The share of the query that a
record covers, weighted by how rare each word is, does not.
"""

from cavemem.search.ranking import Hit

_COVERAGE = 0.43


def answers(hit: Hit) -> bool:
    return hit.coverage >= _COVERAGE and (hit.matched >= 2 or hit.coverage == 1)
