"""In which order transcripts are imported: what the user needs first, and what others depend on."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cavemem.base.project import Place
from cavemem.importers import routes
from cavemem.importers.preparing import Job, Opening
from cavemem.plugin.transcripts import Transcript

_FIRST_BYTES = 12_000_000  # about a second's work
_GROWTH = 4
_LATELY_CHANGED = 3  # sessions; one that began long ago may be the one that is still in use
_SAME_START_MS = 10_000


class Due(NamedTuple):
    """A transcript that has something new."""

    job: Job
    transcript: Transcript
    opening: Opening = Opening()

    @property
    def size(self) -> int:
        return self.transcript.size - self.job.start


Session = list[Due]  # its own transcript and its subagents'
Batch = list[Session]  # the oldest first, which is the order in which tasks are worked out


def batches(found: Iterable[Due], here: Place) -> list[Batch]:
    """The current project comes first, from its latest sessions back, and then each other one.

    A removed folder waits for the sessions that can tell where it belongs, and a fork for its original.
    """
    place_of, exists = cache(routes.named_place), cache(os.path.isdir)

    def project_of(session: Session) -> str:
        place = place_of(session[0].opening.folder, "")
        return place.address or place.root

    projects: dict[str, Batch] = {}
    removed, forks = [], []
    for session in _sessions(found):
        is_there = exists(session[0].opening.folder)
        if _is_fork(session) and not (
            is_there and project_of(session) == (here.address or here.root)
        ):
            forks.append(session)
        elif is_there:
            projects.setdefault(project_of(session), []).append(session)
        else:
            removed.append(session)
    own = _latest_first(projects.pop(here.address or here.root, []))
    others = sorted(projects.values(), key=lambda batch: -_start(batch[-1]))
    return list(filter(None, [*own, *others, removed, forks]))


def _sessions(found: Iterable[Due]) -> Batch:
    sessions: dict[tuple[str, str], Session] = {}
    for due in sorted(found, key=lambda due: (due.opening.ts, due.job)):
        sessions.setdefault((due.job.ide, due.opening.session or due.job.name), []).append(due)
    return list(sessions.values())


def _latest_first(sessions: Batch) -> Iterator[Batch]:
    """In batches that grow as they go back in time."""
    by_change = sorted(sessions, key=lambda one: max(due.transcript.changed_at or 0 for due in one))
    taken, room = by_change[-_LATELY_CHANGED:], _FIRST_BYTES
    rest = [session for session in sessions if session not in taken]
    while taken or rest:
        size = 0
        while rest and size < room:
            taken.append(rest.pop())
            size += sum(due.size for due in taken[-1])
        # A fork begins when its original did.
        starts = [_start(session) for session in taken if _is_fork(session)]
        originals = [
            one for one in rest if any(abs(_start(one) - ts) < _SAME_START_MS for ts in starts)
        ]
        rest = [session for session in rest if session not in originals]
        yield sorted(taken + originals, key=lambda session: (_is_fork(session), _start(session)))
        taken, room = [], room * _GROWTH


def _start(session: Session) -> int:
    return session[0].opening.ts


def _is_fork(session: Session) -> bool:
    return any(due.opening.is_fork for due in session)
