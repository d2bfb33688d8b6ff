"""Finding the earlier tasks that a request is about, by the cosine of TF-IDF weights.

A whole session is compared first, because one task alone says too little. Tool output is left out:
it matches nearly any request.
"""

import re
from binascii import crc32
from collections import Counter
from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

from cavemem.base.text import composed
from cavemem.search.query import STOP_WORDS, Term
from cavemem.store import Store
from cavemem.store.index import UNSPACED, has_unspaced
from cavemem.store.profiles import MAX_WEIGHT, TERM_BITS, PastTask, Totals

_READ = 4000  # characters of each earlier text
_READ_OF_REQUEST = 12_000
_FILE_NAME = r"(?<![\w-])[\w-]{1,80}+\.[a-z]{1,4}\b"
_FILE_BIT = 1  # set in the terms that are files' names, which say more than any word
_FILE_WEIGHT = 2
_SHORTEST = 3
_ONLY_WORDS = bytes(code if chr(code).isalnum() or code > 127 else ord(" ") for code in range(256))
_CACHED_WORDS = 8192
_QUERY_TERMS = 80
_POSTINGS = 120
_SHORTLIST = 25
_UNSEEN_SESSIONS = 5  # as if there were this many more, so that a small store has weights too
_SHORT_QUERY = 0.5  # rare terms' worth of doubt about a request, which counts most in a short one
_SHORT_SESSION = 0.2  # the same about a session, as a share of the usual size
_WITHOUT_EDITS = 0.6
_LEAST_SHARED = 2


class Related(NamedTuple):
    session: int
    task: PastTask
    score: float


def terms_of(text: str, limit: int = _READ) -> Counter[int]:
    text = text[:limit]
    dotted = " ".join(word for word in text.split() if "." in word[:-1])
    files = re.findall(_FILE_NAME, dotted) if dotted else []
    if not text[1:].islower():
        text = " ".join(re.split("(?<=[a-z])(?=[A-Z])", text))
    text = text.lower()
    if text.isascii():
        words = text.encode().translate(_ONLY_WORDS).decode().split()
    else:
        words = _words_of_any_script(composed(text))
    counts = Counter(map(_term, words))
    del counts[0]
    for name in files:
        counts[_digest(name.lower()) | _FILE_BIT] += _FILE_WEIGHT
    return counts


def _words_of_any_script(text: str) -> list[str]:
    pairs = []
    if has_unspaced(text):
        for run in re.findall(f"[{UNSPACED}]+", text):
            pairs += [run[at : at + 2] for at in range(len(run) - 1)]
        text = re.sub(f"[{UNSPACED}]+", " ", text)
    return pairs + re.findall(r"[^\W_]+", text)


@lru_cache(_CACHED_WORDS)
def _term(word: str) -> int:
    """0 for a word that says nothing."""
    if word in STOP_WORDS or word[0].isdigit() or (len(word) < _SHORTEST and word.isascii()):
        return 0
    return _digest(Term(word).root) & ~_FILE_BIT


def _digest(word: str) -> int:
    return crc32(word.encode()) >> (32 - TERM_BITS)


def rank(
    store: Store, project: int, request: str, limit: int, apart_from: int = 0
) -> list[Related]:
    """The best task of each of the best sessions, the best first."""
    totals = store.profiles.totals(project)
    counts = (
        dict(terms_of(request, _READ_OF_REQUEST).most_common(_QUERY_TERMS))
        if totals.profiles
        else {}
    )
    if len(counts) < _LEAST_SHARED:
        return []
    weights: dict[int, float] = {}
    products: dict[int, float] = {}
    for term, postings in store.profiles.postings(project, counts, _POSTINGS).items():
        weight = (1 + log(counts[term])) * _rarity(postings, totals)
        if term & _FILE_BIT:
            weight *= _FILE_WEIGHT
        weights[term] = weight
        for session, there in postings:
            products[session] = products.get(session, 0) + weight * there
    products.pop(apart_from, None)
    doubt = _SHORT_QUERY * _rarity([], totals) ** 2
    length = MAX_WEIGHT * sqrt(doubt + sum(weight**2 for weight in weights.values()))
    scored = []
    shortlist = sorted(products, key=products.__getitem__, reverse=True)[:_SHORTLIST]
    for session, size, has_edits in store.profiles.of_sessions(shortlist):
        score = products[session] / length * sqrt(size / (size + _SHORT_SESSION * totals.mean_size))
        scored.append((score if has_edits else score * _WITHOUT_EDITS, session))
    found = []
    for score, session in sorted(scored, reverse=True)[:limit]:
        task = _best_task(store.profiles.tasks(session), weights)
        if task:
            found.append(Related(session, task, score))
    return found


def _rarity(postings: list[tuple[int, int]], totals: Totals) -> float:
    count: float = len(postings)
    if count == _POSTINGS:  # estimate the rest from how far back these reach
        reach = totals.last_session - postings[-1][0] + 1
        count = min(count * totals.last_session / reach, totals.profiles)
    return log((totals.profiles + _UNSEEN_SESSIONS) / (count + 1))


def _best_task(tasks: list[PastTask], weights: dict[int, float]) -> PastTask | None:
    def worth(task: PastTask) -> float:
        shared = sum(weights[term] for term in weights.keys() & task.terms)
        return shared if task.has_edits else shared * _WITHOUT_EDITS

    return max(reversed(tasks), key=worth, default=None)
