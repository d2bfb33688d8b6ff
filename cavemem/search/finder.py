"""Search as a whole: the records that match, the tasks that are related, and the files that are named."""

import math
import re
from typing import TYPE_CHECKING

from cavemem.search import keyword, ranking, related
from cavemem.search.query import MAX_CHARACTERS, Term, terms
from cavemem.search.ranking import Hit
from cavemem.store import Store
from cavemem.store.model import WRITTEN, Record
from cavemem.store.scope import Scope
from cavemem.store.steps import Edit

if TYPE_CHECKING:
    from cavemem.search.nearest import Query

_TASKS = 5
_ROUNDS = (20, 100, 1000)  # how many hits are settled after each round of ranking
_QUESTION_TERMS = 6  # up to here a query asks for a fact; from twice as many it describes a task
_QUOTED_SHARE = 0.8  # of a query's terms: a record that has so many is what was pasted in
_TASK_LEAD = 1.05
_FILE_NAME = r"[\w./-]*\w\.[A-Za-z]\w{0,9}\b"
_MAX_FILES = 3
_ASKS_FOR_CHANGES = r"(?i)\b(?:chang|edit|modif|touch|updat|wr[io]t|add|creat|histor|blame|happen)"
_SCANNED = 2000  # records that mention a file's name
_EDIT_LEAD, _EDIT_SHARE = 1.2, 0.7
_OLDER = 0.98
_NAMED_SCORE = 10.0  # above what any match reaches
_SAID = ("prompt", "answer", "summary", *WRITTEN)


def search(
    store: Store, query: str, scope: Scope, limit: int, meaning: "Query | None" = None
) -> list[Hit]:
    """Records with any of the query's words or with its meaning, best first.

    A larger limit only adds hits at the end, so a caller can page through them.
    """
    if not query.strip():
        return _newest(store, scope, limit)
    wanted = terms(query)
    if not any(character.isalnum() for term in wanted for character in term.words):
        return ranking.literally(store, query.strip()[:MAX_CHARACTERS], scope, limit)
    settled = {hit.record.id: hit for hit in _by_number(store, query, scope)}
    matches = keyword.match(store, wanted, scope)
    ceiling = math.inf
    for size in _ROUNDS:
        # More candidates would change the order, so what an earlier round gave stays in front.
        ranked = _ranked(store, query, matches, scope, size, meaning)
        for record, score in ranked:
            if record.id not in settled:
                ceiling = min(score, ceiling)
                settled[record.id] = Hit(record, ceiling)
        if len(settled) >= limit or max(len(ranked), len(matches.scores)) < size:
            break
    return list(settled.values())[:limit]


def _by_number(store: Store, query: str, scope: Scope) -> list[Hit]:
    is_number = re.fullmatch(r"(?i)\s*(?:#|mem_)[0-9]+\s*", query)
    record = store.records.find(query) if is_number else None
    return [Hit(record, _NAMED_SCORE)] if record and scope.admits(record) else []


def _ranked(
    store: Store,
    query: str,
    matches: keyword.Matches,
    scope: Scope,
    size: int,
    meaning: "Query | None",
) -> list[Hit]:
    wanted = list(matches.weights)
    hits = ranking.matching(store, query, matches, scope, size, meaning)
    best = max(hits, key=lambda hit: hit.score, default=None)
    if best:
        hits = ranking.spread(_once(hits + _tasks(store, query, wanted, scope, best)))
        hits = _once(hits + _edits(store, query, wanted, scope, size, best.score))
    return ranking.arrange(store, hits, scope, size)


def _once(hits: list[Hit]) -> list[Hit]:
    """Each record with its highest score."""
    return list({hit.record.id: hit for hit in sorted(hits, key=lambda hit: hit.score)}.values())


def _newest(store: Store, scope: Scope, limit: int) -> list[Hit]:
    """With no query: a file's changes before its other records, or what was said in a period."""
    if scope.file:
        found = _touching(store, scope)
        found.sort(key=lambda record: not isinstance(record.step, Edit))
    elif scope.since is None and scope.before is None:
        return []
    else:
        said = store.reports.newest(scope._replace(kinds=scope.kinds or _SAID), limit)
        found = said or store.reports.newest(scope, limit)
    return [Hit(record, 1.0) for record in found[:limit]]


def _touching(store: Store, scope: Scope) -> list[Record]:
    found = filter(scope.admits, store.reports.naming_file(scope, _SCANNED))
    return sorted(found, key=lambda record: (record.ts, record.id), reverse=True)


def _tasks(store: Store, query: str, wanted: list[Term], scope: Scope, best: Hit) -> list[Hit]:
    """The requests of related tasks. The more the query reads like a task, the higher they rank."""
    plain = [term for term in wanted if not term.bonus]
    trust = min(len(plain) / (2 * _QUESTION_TERMS), 1)
    if scope.project is None or len(plain) <= _QUESTION_TERMS // 2:
        return []
    lowered = best.record.text.lower()
    is_quoted = sum(term.root in lowered for term in plain) >= _QUOTED_SHARE * len(plain)
    if is_quoted and len(plain) < 4 * _QUESTION_TERMS:
        trust /= 2
    found = related.rank(store, scope.project, query, _TASKS)
    hits = []
    for _, past, score in found:
        task = store.tasks.get(past.id)
        request = task and store.records.find(task.opening)
        if request and scope.admits(request):
            hits.append(Hit(request, best.score * _TASK_LEAD * trust * score / found[0].score))
    return hits


def _edits(
    store: Store, query: str, wanted: list[Term], scope: Scope, limit: int, top: float
) -> list[Hit]:
    """The changes to the files that a short query names, the newest first."""
    if sum(not term.bonus for term in wanted) > 2 * _QUESTION_TERMS:
        return []
    names = re.findall(_FILE_NAME, query[: MAX_CHARACTERS // 10])[:_MAX_FILES]
    is_about_changes = names == [query.strip("`'\" ?")] or re.search(_ASKS_FOR_CHANGES, query)
    hits = []
    for name in names:
        records = _touching(store, scope._replace(file=name.removeprefix("./")))
        edits = [r for r in records if isinstance(r.step, Edit) and r.outcome != "failed"]
        score = top * (_EDIT_LEAD if is_about_changes else _EDIT_SHARE)
        for age, edit in enumerate(filter(scope.admits, edits[: 5 * limit])):
            hits.append(Hit(edit, score * _OLDER**age))
    return hits
