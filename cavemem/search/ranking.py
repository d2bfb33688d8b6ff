"""Putting matches in order: by words and meaning, then by what surrounds them and what they are."""

from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple, Protocol

from cavemem.search import keyword
from cavemem.search.query import MAX_CHARACTERS, Term, terms
from cavemem.search.scope import Scope
from cavemem.store import index, knowledge, records
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Record

_SHORTLIST = 100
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


class Hit(NamedTuple):
    record: Record
    score: float


class Meaning(Protocol):
    """The query's vector."""

    def candidates(self, project: int | None) -> list[int]: ...

    def similarity(self, ids: Iterable[int]) -> dict[int, float]:
        """Of those that have a vector: near 0 for unrelated text, 1 for the same."""


def search(
    db: Database,
    query: str,
    scope: Scope,
    limit: int,
    meaning: Meaning | None = None,
    alpha: float = 0,
) -> list[Hit]:
    """Records with any of the query's words or with its meaning, best first."""
    wanted = terms(query)
    if not any(character.isalnum() for term in wanted for character in term.words):
        return _literally(db, query.strip()[:MAX_CHARACTERS], scope, limit)
    found = _relevance(db, wanted, scope, _SHORTLIST + limit, meaning, alpha)
    hits = _in_context(found, query)
    return arrange(db, hits, scope, limit)


def _relevance(
    db: Database, wanted: list[Term], scope: Scope, size: int, meaning: Meaning | None, alpha: float
) -> list[Hit]:
    """A blend of the two scores, each as a share of its best."""
    matches = keyword.match(db, wanted, scope)
    ids = [index.record_id(row) for row in matches.best(size)]
    similar = meaning.similarity([*ids, *meaning.candidates(scope.project)]) if meaning else {}
    ids += [
        id_
        for id_ in nlargest(size // 2, similar, key=similar.__getitem__)
        if similar[id_] >= _RELATED
    ]
    shortlist = [record for record in records.by_ids(db, ids) if scope.admits(record)]
    if sum(not term.bonus for term in wanted) >= _QUESTION:
        # The answer to a matching turn may share no word with the question.
        leading = [*ids[:_FOLLOWED], *nlargest(_FOLLOWED // 2, similar, key=similar.__getitem__)]
        beside = {id_ + step for id_ in leading for step in _AROUND} - set(ids)
        sessions = {record.session_key for record in shortlist}
        turns = [
            r
            for r in records.by_ids(db, beside)
            if r.kind in ("prompt", "answer") and r.session_key in sessions
        ]
        shortlist += filter(scope.admits, turns)
        similar |= meaning.similarity(beside) if meaning else {}
    words = {
        record.id: matches.exact_score(index.row_of(record), record.text) for record in shortlist
    }
    # If even the best match holds little of the query, words are weak evidence beside meaning.
    top_words = max([*words.values(), sum(matches.weights.values()) if similar else 0]) or 1
    top_meaning = max([_RELATED, *similar.values()])
    hits = []
    for record in shortlist:
        by_words = words[record.id] / top_words
        by_meaning = max(similar[record.id], 0) / top_meaning if record.id in similar else by_words
        hits.append(Hit(record, (1 - alpha) * by_words + alpha * by_meaning))
    return hits


def _in_context(hits: list[Hit], query: str) -> list[Hit]:
    from cavemem.search.dates import Periods  # its patterns are slow to compile

    periods = Periods(query)
    by_id = {hit.record.id: hit for hit in hits}
    session_best: dict[int | None, float] = {}
    for record, score in hits:
        session_best[record.session_key] = max(score, session_best.get(record.session_key, 0))
    weighed = []
    for record, score in hits:
        if record.kind in CAPTURED and record.session_key:
            around = (by_id.get(record.id + step) for step in _AROUND)
            near = [
                hit.score for hit in around if hit and hit.record.session_key == record.session_key
            ]
            score += _NEIGHBOUR * max(near, default=0) + _SESSION * session_best[record.session_key]
            score *= min(1, len(record.text) / _SHORT) ** _BREVITY
        else:  # written to stand alone, so it is as if its surroundings agreed with it
            score *= 1 + _NEIGHBOUR + _SESSION
        weighed.append(
            Hit(
                record,
                score * prior(record) * (1 + _DATE * periods.fit(record.ts) if periods else 1),
            )
        )
    return weighed


def prior(record: Record) -> float:
    """What people and agents said counts for more than what tools printed or we worked out."""
    if record.status == "deprecated" or record.fields.get("by") == "rules":
        return 0.5
    if record.kind == "tool_call":
        return 0.6 if record.fields.get("action") in ("read", "search", "plan") else 0.8
    return 0.8 if "agent" in record.fields else 1.0


def arrange(db: Database, hits: list[Hit], scope: Scope, limit: int) -> list[Hit]:
    """What stands now leads what it replaced, and near-copies of a better hit go to the back."""
    best = {hit.record.id: hit for hit in hits}
    for record, score in hits:
        if record.superseded_by and scope.admits(heir := knowledge.current(db, record)):
            best[heir.id] = Hit(heir, max(score, best[heir.id].score if heir.id in best else 0))
            best[record.id] = Hit(record, score / 2)
    distinct: list[tuple[Hit, set[str]]] = []
    copies: list[Hit] = []
    for hit in sorted(best.values(), key=lambda hit: (-hit.score, -hit.record.ts)):
        words = set(hit.record.text[:2000].lower().split())
        if any(len(words & other) > 0.9 * len(words | other) for _, other in distinct[-30:]):
            copies.append(hit)
        elif len(distinct := [*distinct, (hit, words)]) == limit:
            break
    floor = distinct[-1][0].score if distinct else 0
    return (
        [hit for hit, _ in distinct] + [Hit(copy.record, min(copy.score, floor)) for copy in copies]
    )[:limit]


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
