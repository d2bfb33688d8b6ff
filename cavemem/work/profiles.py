"""Working out a session's profile, by which later requests find its tasks."""

from collections import Counter
from math import log, sqrt

from cavemem.search.related import terms_of
from cavemem.store import Store
from cavemem.store.model import Record, Session
from cavemem.store.profiles import MAX_WEIGHT, PastTask, Profile
from cavemem.store.steps import Proposal
from cavemem.work import phrases
from cavemem.work.state import Work

_TERMS = 300
_TASK_TERMS = 60
_FILE_WEIGHT = 10  # a changed file's name says more than any sentence
_SHOWN_FILES = 3
_TELLING_TERMS = 4
_WITHOUT_TEXT = ("stop", "summary")


def save(store: Store, session: Session, work: Work, records: list[Record]) -> None:
    """Inside a transaction. `records` are all of the session's, in order."""
    parts = _by_task(records, work)
    whole: Counter[int] = Counter()
    tasks = []
    for request, part in parts:
        ids = {record.id for record in part}
        edits = {
            path: change.record for path, change in work.changed.items() if change.record in ids
        }
        counts = _terms(part, list(edits))
        whole.update(counts)
        terms = [term for term, _ in counts.most_common(_TASK_TERMS)] if len(parts) > 1 else []
        status = work.status if part is parts[-1][1] else "finished"
        answer, correction = _ending(request, part, set(edits.values()))
        files = list(edits)[::-1][:_SHOWN_FILES]
        tasks.append(PastTask(_ordering(request, part), answer, correction, status, files, terms))
    weights = {term: 1 + log(count) for term, count in whole.most_common(_TERMS)}
    if not weights:
        store.profiles.drop(session.key)
        return
    size = sum(weight**2 for weight in weights.values())
    scale = MAX_WEIGHT / sqrt(size)
    scaled = {term: round(weight * scale) for term, weight in weights.items()}
    profile = Profile(session.key, size, has_edits=any(task.files for task in tasks))
    store.profiles.put(session.project, profile, scaled, tasks)


def _by_task(records: list[Record], work: Work) -> list[tuple[int, list[Record]]]:
    """Each task's request, which may be in a session that this one continues, and its records."""
    own = {record.id for record in records}
    openings = set(work.openings)
    inherited = [opening for opening in work.openings if opening not in own]
    # What came before the first request belongs to it, as when a hook missed the real first one.
    first = inherited[-1] if inherited else work.openings[0]
    parts: list[tuple[int, list[Record]]] = [(first, [])]
    for record in records:
        if record.id in openings and record.id != first:
            parts.append((record.id, []))
        parts[-1][1].append(record)
    return [(request, part) for request, part in parts if part]


def _terms(part: list[Record], files: list[str]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for record in part:
        is_said = record.kind != "tool_call" or isinstance(record.step, Proposal)
        if is_said and not record.details.agent and record.kind not in _WITHOUT_TEXT:
            counts.update(terms_of(record.text))
    for path in files:
        counts.update(dict.fromkeys(terms_of(path), _FILE_WEIGHT))
    return counts


def _ordering(opening: int, part: list[Record]) -> int:
    """The first request that says what the task is about, as "how could we do that?" does not."""
    requests = [record for record in part if record.draft().is_request and not record.details.agent]
    if not requests or requests[0].id != opening:  # it began in another session
        return opening
    telling = (record for record in requests if len(terms_of(record.text)) >= _TELLING_TERMS)
    return next(telling, requests[0]).id


def _ending(request: int, part: list[Record], edits: set[int]) -> tuple[int, int]:
    """The first answer after all edits and objections, and the last objection.

    Later answers are mostly about committing, and an earlier one may have been overruled.
    """
    answer = correction = 0
    for record in part:
        if record.id in edits:
            answer = 0
        elif record.details.agent or record.id == request:
            continue
        elif record.kind == "prompt" and phrases.is_correction(record.text):
            answer, correction = 0, record.id
        elif record.kind == "answer" and not (answer or phrases.announces_work(record.text)):
            answer = record.id
    return answer, correction
