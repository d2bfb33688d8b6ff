"""Finding only what really answers, since silence is better than a guess.

A raw BM25 score cannot tell, because it depends on the size of the store. The share of the query
that a record covers, weighted by how rare each word is, does not.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from cavemem.search import keyword, ranking
from cavemem.search.query import MAX_CHARACTERS, Term, terms
from cavemem.search.ranking import Hit
from cavemem.store import Store, index
from cavemem.store.model import CAPTURED, Record
from cavemem.store.scope import Scope

if TYPE_CHECKING:
    from cavemem.search.nearest import Query

_COVERAGE = 0.48  # by words alone
_FULL_COVERAGE = 0.999
_BLEND = 0.43  # of coverage and similarity
_SIMILARITY_SHARE = 0.7
_WITHOUT_WORDS = 0.03  # what similarity must exceed the threshold by, to do alone
_PASSAGE = 600  # characters; in a long record the words must be close together, or size alone wins
_SHORTLIST = 24
_ROWS_PER_CANDIDATE = 8
_QUICK_ROWS_PER_CANDIDATE = 2
_LONG_QUERY = 6  # terms; beyond this, each sentence also counts as a query
_MAX_SENTENCES = 12
_LEAST_TERMS = 2
_LEAST_SENTENCE_TERMS = 3
_CAPTURED_WEIGHT = 0.9
_SCATTERED_WEIGHT = 0.85  # the terms are not on one line
_LENGTH_PENALTY = 0.04  # at most, reached at _LONGEST; it puts the shorter of two equals first
_LONGEST = 8000


def recall(
    store: Store,
    query: str,
    scope: Scope,
    limit: int,
    meaning: "Query | None" = None,
    admits: Callable[[Record], bool] = lambda record: True,
    quick: bool = False,
) -> list[Hit]:
    wanted = terms(query, fallback=False)
    if not wanted:
        return []
    matches = keyword.match(store, wanted, scope, quick)
    judge = _Judge(query, wanted, matches)
    size = _SHORTLIST + limit
    rows = matches.best(store, size * (_QUICK_ROWS_PER_CANDIDATE if quick else _ROWS_PER_CANDIDATE))
    similar: dict[int, float] = {}
    if meaning:
        candidates = [*map(index.record_id, rows), *meaning.candidates(scope.project)]
        similar = meaning.similarity(candidates)
    ids = [index.record_id(row) for row in rows if judge.may_answer(row)][:size]
    hits = []
    for record in store.records.by_ids(ids + ranking.most_similar(similar, _SHORTLIST)):
        if record.status != "deprecated" and scope.admits(record) and admits(record):
            score = judge.score(record, similar.get(record.id))
            if score is not None:
                hits.append(Hit(record, score))
    return ranking.arrange(store, hits, scope, limit)


class _Judge:
    """Decides whether a record answers the query."""

    def __init__(self, query: str, wanted: list[Term], matches: keyword.Matches) -> None:
        self._matches = matches
        whole = {term for term in wanted if not term.bonus}
        # The whole query and each sentence of a long one, with how many of its terms must match.
        self._asks = [(whole, min(_LEAST_TERMS, len(whole)))]
        if len(whole) > _LONG_QUERY:
            for sentence in re.split(r"[.?!]\s|\n", query[:MAX_CHARACTERS])[:_MAX_SENTENCES]:
                part = whole.intersection(terms(sentence, fallback=False))
                if len(part) >= _LEAST_SENTENCE_TERMS:
                    self._asks.append((part, _LEAST_SENTENCE_TERMS))

    def may_answer(self, row: int) -> bool:
        """Judge by the index alone, before the record is read."""
        _, enough = self._coverage({*self._matches.terms_in(row), *self._matches.unsure})
        return enough

    def score(self, record: Record, similarity: float | None) -> float | None:
        """Return None if the record does not answer."""
        lowered = record.text.lower()
        listed = set(self._matches.terms_in(index.row_of(record)))
        listed.update(term for term in self._matches.unsure if term.root in lowered)
        held = _together(lowered, listed, self._matches.weights)
        score, enough = self._coverage(held)
        # A long record's vector is of its ends only, so it cannot speak against the words.
        if similarity is not None and not (enough and len(record.text) > 2 * _PASSAGE):
            blend = (1 - _SIMILARITY_SHARE) * score + _SIMILARITY_SHARE * similarity
            blend = max(blend, similarity - _WITHOUT_WORDS)
            enough = blend >= _BLEND or score > _FULL_COVERAGE
            score = blend
        if not enough:
            return None
        score *= ranking.prior(record)
        if record.kind in CAPTURED:
            score *= _CAPTURED_WEIGHT
        if not _on_one_line(lowered, held):
            score *= _SCATTERED_WEIGHT
        return score * (1 - _LENGTH_PENALTY * min(len(record.text) / _LONGEST, 1))

    def _coverage(self, held: set[Term]) -> tuple[float, bool]:
        """The share of the best covered part of the query, and whether any part has enough."""
        best, enough = 0.0, False
        for asked, least in self._asks:
            share = self._matches.share(held, asked)
            best = max(best, share)
            if share >= _COVERAGE and len(held & asked) >= least:
                enough = True
        return best, enough


def _together(lowered: str, held: set[Term], weights: dict[Term, float]) -> set[Term]:
    """Those of the record's terms that its best passage holds."""
    if len(lowered) <= _PASSAGE or len(held) < 2:
        return held
    present = {term for term in held if term.root in lowered}
    passages = (lowered[at : at + _PASSAGE] for at in range(0, len(lowered), _PASSAGE // 3))
    found = ({term for term in present if term.root in passage} for passage in passages)
    best = max(found, key=lambda inside: sum(map(weights.__getitem__, inside)))
    return best | (held - present)  # those are in its topic, or spelled with accents


def _on_one_line(lowered: str, held: set[Term]) -> bool:
    if len(lowered) <= _PASSAGE:
        return True
    roots = [term.root for term in held]
    return any(all(root in line for root in roots) for line in lowered.split("\n"))
