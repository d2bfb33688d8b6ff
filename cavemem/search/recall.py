"""Finding only what really answers, since silence is better than a guess.

A raw BM25 score cannot tell: it depends on the size of the store. The share of the query that a
record covers, weighted by how rare each word is, does not.
"""

import re
from collections.abc import Callable
from heapq import nlargest

from cavemem.search import keyword, ranking
from cavemem.search.query import MAX_CHARACTERS, Term, terms
from cavemem.search.ranking import Hit, Meaning
from cavemem.search.scope import Scope
from cavemem.store import index, records
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Record

_COVERAGE = 0.48  # by words alone
_BLEND = 0.43  # of coverage and similarity
_SIMILARITY_SHARE = 0.7
_WITHOUT_WORDS = 0.03  # what similarity must exceed the threshold by, to do alone
_PASSAGE = 600  # characters; in a long record the words must stand together, or size alone wins
_SHORTLIST = 24


def recall(
    db: Database,
    query: str,
    scope: Scope,
    limit: int,
    meaning: Meaning | None = None,
    admits: Callable[[Record], bool] = lambda record: True,
    quick: bool = False,
) -> list[Hit]:
    wanted = terms(query, fallback=False)
    if not wanted:
        return []
    matches = keyword.match(db, wanted, scope, quick)
    asks = _asks(query, wanted)

    def coverage(held: set[Term]) -> tuple[float, bool]:
        """Of the part of the query that is covered best, and whether that is enough by itself."""
        shares = [(matches.share(held, ask), len(held & ask), least) for ask, least in asks]
        return max(shares)[0], any(
            share >= _COVERAGE and count >= least for share, count, least in shares
        )

    best = matches.best((2 if quick else 8) * (_SHORTLIST + limit))
    if meaning:
        similar = meaning.similarity(
            [*map(index.record_id, best), *meaning.candidates(scope.project)]
        )
    else:
        similar = {}
    ids = [
        index.record_id(row)
        for row in best
        if coverage({*matches.terms_in(row), *matches.unsure})[1]
    ][: _SHORTLIST + limit]
    hits = []
    for record in records.by_ids(db, ids + nlargest(_SHORTLIST, similar, key=similar.__getitem__)):
        if record.status == "deprecated" or not (scope.admits(record) and admits(record)):
            continue
        lowered = record.text.lower()
        listed = {
            *matches.terms_in(index.row_of(record)),
            *(t for t in matches.unsure if t.root in lowered),
        }
        held = _together(lowered, listed, matches.weights)
        score, enough = coverage(held)
        # A long record's vector is of its ends only, so it cannot speak against the words.
        if record.id in similar and not (enough and len(record.text) > 2 * _PASSAGE):
            blend = (1 - _SIMILARITY_SHARE) * score + _SIMILARITY_SHARE * similar[record.id]
            blend = max(blend, similar[record.id] - _WITHOUT_WORDS)
            score, enough = blend, blend >= _BLEND or score > 0.999
        if enough:
            weight = ranking.prior(record) * (0.9 if record.kind in CAPTURED else 1)
            weight *= 1 if _on_one_line(lowered, held) else 0.85
            hits.append(Hit(record, score * weight * (1 - min(len(record.text), 8000) / 200_000)))
    return ranking.arrange(db, hits, scope, limit)


def _asks(query: str, wanted: list[Term]) -> list[tuple[set[Term], int]]:
    """The whole query and each sentence of a long one, with how many of its terms must match."""
    whole = {term for term in wanted if not term.bonus}
    sentences = re.split(r"[.?!]\s|\n", query[:MAX_CHARACTERS])[:12] if len(whole) > 6 else []
    parts = (whole.intersection(terms(sentence, fallback=False)) for sentence in sentences)
    return [(whole, min(2, len(whole))), *((part, 3) for part in parts if len(part) >= 3)]


def _together(lowered: str, held: set[Term], weights: dict[Term, float]) -> set[Term]:
    """Those of the record's terms that its best passage holds."""
    if len(lowered) <= _PASSAGE or len(held) < 2:
        return held
    present = [term for term in held if term.root in lowered]
    passages = (lowered[at : at + _PASSAGE] for at in range(0, len(lowered), _PASSAGE // 3))
    found = ({term for term in present if term.root in passage} for passage in passages)
    best = max(found, key=lambda inside: sum(map(weights.__getitem__, inside)))
    return best | (set(held) - set(present))  # those are in its topic, or spelled with accents


def _on_one_line(lowered: str, held: set[Term]) -> bool:
    roots = [term.root for term in held]
    return len(lowered) <= _PASSAGE or any(
        all(root in line for root in roots) for line in lowered.split("\n")
    )
