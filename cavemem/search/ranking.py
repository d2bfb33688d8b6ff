"""Putting matches in order: by words and meaning, then by what surrounds them and what they are."""

from collections.abc import Iterable
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from cavemem.search import keyword
from cavemem.search.dates import Periods
from cavemem.store import Store, index
from cavemem.store.model import CAPTURED, Record
from cavemem.store.scope import Scope

if TYPE_CHECKING:
    from cavemem.search.nearest import Query

_SHORTLIST = 90
_LITERAL_SCAN = 20_000
_RELATED = 0.25  # the least similarity at which a record without any of the words is a hit
_SHORT = 160  # characters; a turn below this says little by itself
_QUESTION = 3  # terms; fewer are a lookup, which wants only records that hold them
_FOLLOWED = 20
_AROUND = (-2, -1, 1, 2)
_NEIGHBOUR = 0.7  # of the best score within two turns
_SESSION = 0.3  # of the best score in the session
_BREVITY = 0.3
_DATE = 1.5
_FURTHER_TURN = 0.98
_FURTHER_STEP = 0.7
# What people and agents said counts for more than what tools printed or we worked out.
_OUTDATED_PRIOR = 0.5
_LOOKING_PRIOR = 0.6
_SECOND_HAND_PRIOR = 0.8
_COPY_OVERLAP = 0.9
_COMPARED_CHARACTERS = 2000
_COMPARED_HITS = 30


class Hit(NamedTuple):
    record: Record
    score: float


def matching(
    store: Store,
    query: str,
    matches: keyword.Matches,
    scope: Scope,
    limit: int,
    meaning: "Query | None",
) -> list[Hit]:
    """The candidates for the best `limit` hits, in no order."""
    return _in_context(_relevance(store, matches, scope, _SHORTLIST + limit, meaning), query)


def spread(hits: list[Hit]) -> list[Hit]:
    """Lower each further hit of a session, so that one long session does not fill the list."""
    earlier: dict[int, int] = {}
    lowered = []
    for record, score in sorted(hits, key=lambda hit: (-hit.score, -hit.record.ts)):
        if record.kind in CAPTURED and record.session_key:
            count = earlier[record.session_key] = earlier.get(record.session_key, -1) + 1
            is_turn = record.kind in ("prompt", "answer")
            score *= (_FURTHER_TURN if is_turn else _FURTHER_STEP) ** count
        lowered.append(Hit(record, score))
    return lowered


def _relevance(
    store: Store, matches: keyword.Matches, scope: Scope, size: int, meaning: "Query | None"
) -> list[Hit]:
    ids = [index.record_id(row) for row in matches.best(store, size)]
    similar: dict[int, float] = {}
    alpha = 0.0
    if meaning:
        similar = meaning.similarity([*ids, *meaning.candidates(scope.project)])
        alpha = store.home.settings["search.alpha"]
    ids += [id_ for id_ in most_similar(similar, size // 2) if similar[id_] >= _RELATED]
    shortlist = [record for record in store.records.by_ids(ids) if scope.admits(record)]
    if sum(not term.bonus for term in matches.weights) >= _QUESTION:
        # The answer to a matching turn may share no word with the question.
        leading = [
            *map(index.record_id, matches.best(store, _FOLLOWED)),
            *most_similar(similar, _FOLLOWED // 2),
        ]
        beside = {id_ + step for id_ in leading for step in _AROUND} - set(ids)
        shortlist += filter(scope.admits, _turns_among(store, beside, shortlist))
        if meaning:
            similar |= meaning.similarity(beside)
    return _blend(shortlist, matches, similar, alpha)


def most_similar(similar: dict[int, float], count: int) -> list[int]:
    return nlargest(count, similar, key=similar.__getitem__)


def _turns_among(store: Store, ids: Iterable[int], shortlist: list[Record]) -> list[Record]:
    sessions = {record.session_key for record in shortlist}
    turns = [record for record in store.records.by_ids(ids) if record.kind in ("prompt", "answer")]
    return [record for record in turns if record.session_key in sessions]


def _blend(
    records: list[Record], matches: keyword.Matches, similar: dict[int, float], alpha: float
) -> list[Hit]:
    """Mix the two scores, each as a share of its best."""
    words = {
        record.id: matches.exact_score(index.row_of(record), record.text) for record in records
    }
    top_words = max(words.values(), default=0)
    if similar:  # if even the best match holds little of the query, words are weak evidence
        top_words = max(top_words, sum(matches.weights.values()))
    top_meaning = max([_RELATED, *similar.values()])
    hits = []
    for record in records:
        by_meaning = by_words = words[record.id] / (top_words or 1)
        if record.id in similar:
            by_meaning = max(similar[record.id], 0) / top_meaning
        hits.append(Hit(record, (1 - alpha) * by_words + alpha * by_meaning))
    return hits


def _in_context(hits: list[Hit], query: str) -> list[Hit]:
    periods = Periods(query)
    by_id = {hit.record.id: hit for hit in hits}
    session_best: dict[int | None, float] = {}
    for record, score in hits:
        session_best[record.session_key] = max(score, session_best.get(record.session_key, 0))
    weighed = []
    for record, score in hits:
        if record.kind in CAPTURED and record.session_key:
            score += _NEIGHBOUR * _best_neighbour(record, by_id)
            score += _SESSION * session_best[record.session_key]
            score *= min(1, len(record.text) / _SHORT) ** _BREVITY
        else:  # it was written to be read alone, so it scores as if its surroundings agreed
            score *= 1 + _NEIGHBOUR + _SESSION
        score *= prior(record)
        if periods:
            score *= 1 + _DATE * periods.fit(record.ts)
        weighed.append(Hit(record, score))
    return weighed


def _best_neighbour(record: Record, by_id: dict[int, Hit]) -> float:
    best = 0.0
    for step in _AROUND:
        hit = by_id.get(record.id + step)
        if hit and hit.record.session_key == record.session_key:
            best = max(best, hit.score)
    return best


def prior(record: Record) -> float:
    """How much a record counts, by what it is."""
    if record.status == "deprecated" or record.details.by == "rules" or record.kind == "stop":
        return _OUTDATED_PRIOR
    if record.only_looks:
        return _LOOKING_PRIOR
    if record.kind in ("tool_call", "remark", "notice") or record.details.agent:
        return _SECOND_HAND_PRIOR
    return 1.0


def arrange(store: Store, hits: list[Hit], scope: Scope, limit: int) -> list[Hit]:
    """Sort the hits. A successor leads what it replaced, and near-copies go to the back."""
    ordered = sorted(
        _with_successors(store, hits, scope), key=lambda hit: (-hit.score, -hit.record.ts)
    )
    distinct: list[Hit] = []
    seen: list[set[str]] = []
    copies: list[Hit] = []
    for hit in ordered:
        words = set(hit.record.text[:_COMPARED_CHARACTERS].lower().split())
        if any(_are_alike(words, other) for other in seen[-_COMPARED_HITS:]):
            copies.append(hit)
            continue
        distinct.append(hit)
        seen.append(words)
        if len(distinct) == limit:
            break
    trailing = [Hit(copy.record, min(copy.score, distinct[-1].score)) for copy in copies]
    return (distinct + trailing)[:limit]


def _are_alike(words: set[str], other: set[str]) -> bool:
    return len(words & other) > _COPY_OVERLAP * len(words | other)


def _with_successors(store: Store, hits: list[Hit], scope: Scope) -> Iterable[Hit]:
    best = {hit.record.id: hit for hit in hits}
    for record, score in hits:
        if not record.superseded_by:
            continue
        heir = store.knowledge.successor(record)
        if scope.admits(heir):
            own = best.get(heir.id, Hit(heir, 0))
            best[heir.id] = Hit(heir, max(score, own.score))
            best[record.id] = Hit(record, score / 2)
    return best.values()


def literally(store: Store, symbols: str, scope: Scope, limit: int) -> list[Hit]:
    """The index holds no punctuation or emoji, so look for those in the newest records."""
    if not symbols or not symbols.isprintable():
        return []
    found = store.reports.containing(symbols, scope, _LITERAL_SCAN, limit)
    return [Hit(record, 1.0) for record in found]
