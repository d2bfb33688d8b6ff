"""Working out a session's profile, by which later requests find its tasks.

Here a task ends as soon as work was done and the user asks for something else. So each request is
told with the files and the answer that are really its own.
"""

import posixpath
from collections import Counter
from math import log, sqrt

from cavemem.search.related import terms_of
from cavemem.store import Store
from cavemem.store.model import Record, Session
from cavemem.store.profiles import MAX_WEIGHT, PastTask, Profile
from cavemem.store.steps import Edit
from cavemem.work import phrases
from cavemem.work.state import Work

_TERMS = 300
_TASK_TERMS = 60
_MAX_TASKS = 100  # the latest
_FILE_WEIGHT = 10  # a changed file's name says more than any sentence
_SHOWN_FILES = 3
_TELLING_TERMS = 4  # "how could we do that?" has fewer


class _Task:
    """Takes its records in order."""

    def __init__(self, request: int) -> None:
        self.request = request
        self.answer = 0
        self.correction = 0
        self.files: dict[str, None] = {}
        self.terms: Counter[int] = Counter()
        self.is_done = False  # it has changed files, and answered since

    def take_request(self, record: Record, is_telling: bool) -> None:
        if record.id == self.request:
            return
        if record.kind == "prompt" and phrases.is_correction(record.text):
            self.answer, self.correction = 0, record.id
        elif is_telling and not self.files:  # so far it was a discussion
            self.request, self.answer, self.correction = record.id, 0, 0

    def take_edit(self, paths: list[str]) -> None:
        if not self.files:
            self.answer = 0
        for path in paths:
            if path not in self.files:
                self.files[path] = None
                self.terms.update(dict.fromkeys(terms_of(path), _FILE_WEIGHT))

    def take_answer(self, record: Record) -> None:
        """The first one counts. Later ones are mostly about committing."""
        self.answer = self.answer or record.id
        self.is_done = bool(self.files)

    def stored(self, with_terms: bool) -> PastTask:
        terms = [term for term, _ in self.terms.most_common(_TASK_TERMS if with_terms else 0)]
        files = list(self.files)[:_SHOWN_FILES]
        return PastTask(self.request, self.answer, self.correction, files, terms)


def save(store: Store, session: Session, work: Work, records: list[Record]) -> None:
    """Inside a transaction. `records` are the session's in order, with at least its edits."""
    tasks = _tasks(records, work)
    whole: Counter[int] = Counter()
    for task in tasks:
        whole.update(task.terms)
    weights = {term: 1 + log(count) for term, count in whole.most_common(_TERMS)}
    if not weights:
        store.profiles.drop(session.key)
        return
    size = sum(weight**2 for weight in weights.values())
    scale = MAX_WEIGHT / sqrt(size)
    scaled = {term: round(weight * scale) for term, weight in weights.items()}
    profile = Profile(session.key, size, has_edits=any(task.files for task in tasks))
    listed = [task.stored(with_terms=len(tasks) > 1) for task in tasks[-_MAX_TASKS:]]
    store.profiles.put(session.project, profile, scaled, listed)


def _tasks(records: list[Record], work: Work) -> list[_Task]:
    own, openings = {record.id for record in records}, set(work.openings)
    inherited = [opening for opening in work.openings if opening not in own]
    # The first request may be in a session that this one continues.
    tasks = [_Task(inherited[-1] if inherited else work.openings[0])]
    first = tasks[0].request
    written: dict[int, list[str]] = {}  # by shell commands too
    for path, change in work.changed.items():
        written.setdefault(change.record, []).append(path)
    for record in records:
        paths = written.get(record.id) or _edited(record)
        if paths:
            tasks[-1].take_edit(paths)
        if record.details.agent:
            continue
        if record.kind in ("remark", "answer"):
            tasks[-1].terms.update(terms_of(record.text))
            if record.kind == "answer" and not phrases.announces_work(record.text):
                tasks[-1].take_answer(record)
        elif not record.is_command and record.draft().is_request:
            terms = terms_of(record.text)
            is_telling = len(terms) >= _TELLING_TERMS and not phrases.is_correction(record.text)
            is_next = record.id in openings or (is_telling and tasks[-1].is_done)
            if is_next and record.id != first:
                tasks.append(_Task(record.id))
            tasks[-1].take_request(record, is_telling)
            tasks[-1].terms.update(terms)
    return tasks


def _edited(record: Record) -> list[str]:
    if not isinstance(record.step, Edit) or record.outcome in ("failed", "declined"):
        return []
    return [path for path in record.step.files if not posixpath.isabs(path)]
