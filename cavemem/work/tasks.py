"""Which task is open in a worktree, and which one a prompt continues."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from cavemem.base import clock
from cavemem.base.errors import StoreError
from cavemem.store import Store
from cavemem.store.model import ACTIVE_MS, Record, Session
from cavemem.store.states import Entry
from cavemem.work import phrases, state
from cavemem.work.state import Work

_CONSIDERED = 100  # of a worktree's latest sessions
_ABANDONED_AFTER = 3  # later sessions that edited on the same branch
_MATCHED = 8  # tasks whose words are compared with a prompt's
_STEM = 5  # characters
_BATCH = 20
_IDLE_PER_BUSY = 4


class Reader(NamedTuple):
    """Who asks: a session in a worktree, at some time."""

    project: int
    worktree: str
    branch: str = ""
    session: str = ""
    ts: int = clock.LAST
    machine: str = ""  # empty for this one


class Task(NamedTuple):
    session: Session  # the latest that worked on it
    work: Work

    def has_lost_its_folder(self) -> bool:
        """Agents often work in a git worktree that is removed afterwards."""
        return not self.session.machine and not os.path.isdir(self.session.worktree)

    def may_be_running(self) -> bool:
        if self.session.ended_at is not None or self.work.stopped_by in ("usage limit", "error"):
            return False
        return abs(clock.now() - self.session.seen_at) < ACTIVE_MS


def update_slowly(store: Store) -> None:
    """Advance every state in the background, leaving the write lock free most of the time."""
    latest = store.states.lagging(None, _MATCHED)  # the next briefing needs these
    for session in [*latest, *store.states.lagging(None, -1)]:
        began = time.monotonic()
        of_session(store, session)
        store.catch_up()  # hooks spool while a long session holds the lock
        time.sleep(_IDLE_PER_BUSY * (time.monotonic() - began))


def of_session(store: Store, session: Session) -> Task:
    """The session's task, with its state brought up to date."""
    stored = store.states.current(session.key, state.VERSION)
    if stored:
        return Task(session, state.loads(stored))
    from cavemem.work import upkeep

    if not store.in_transaction:
        with suppress(StoreError), store.unflushed_transaction():
            return Task(session, upkeep.update(store, session, _continued))
        return Task(session, upkeep.replayed(store, session))  # the store is locked, or full
    return Task(session, upkeep.update(store, session, _continued))


def update_all(store: Store, project: int | None = None, limit: int = -1) -> None:
    """Advance the states that lag behind their records: the latest `limit`, oldest first."""
    lagging = store.states.lagging(project, limit)
    if not lagging:
        return
    from cavemem.work import upkeep

    for start in range(0, len(lagging), _BATCH):
        with store.unflushed_transaction():
            for session in lagging[start : start + _BATCH]:
                upkeep.update(store, session, _continued)


def entries(store: Store, reader: Reader, limit: int = _CONSIDERED) -> list[Entry]:
    """The sessions of the worktree and of other machines that none has continued, the latest first."""
    asking = (reader.machine, reader.session, reader.ts)
    found = store.states.latest(reader.project, reader.worktree, *asking, limit)
    enclosing = store.projects.enclosing(reader.worktree)
    if enclosing and enclosing[0] != reader.project:
        project, folder = enclosing
        outer = store.states.latest(project, folder, *asking, _MATCHED)
        outer = [entry for entry in outer if entry.session.machine == reader.machine]
        found += [entry for entry in outer if _worked_inside(store, entry, reader.worktree)]
        found.sort(key=lambda entry: -entry.worked_at)
    # A session that is dated in the future, by a clock that was wrong, must not lead for ever.
    return sorted(found, key=lambda entry: entry.worked_at > clock.now() + clock.DAY)


def _worked_inside(store: Store, entry: Entry, folder: str) -> bool:
    """Whether a session that was started in a folder above this one concerns it."""
    outer = entry.session.worktree
    is_in_git = any(os.path.exists(os.path.join(one, ".git")) for one in (folder, outer))
    if not is_in_git and outer != os.path.expanduser("~"):
        return True
    work = _task(store, entry).work
    prefix = os.path.relpath(folder, outer).replace(os.sep, "/") + "/"
    paths = [*work.changed, *work.studied, *(f"{check.folder}/" for check in work.checks)]
    return any(path.startswith(prefix) for path in paths)


def _task(store: Store, entry: Entry) -> Task:
    """While a state is being built, others are taken as they are stored, so that none recurses."""
    if not store.in_transaction:
        return of_session(store, entry.session)
    stored = store.states.get(entry.session.key)
    if stored and stored.version == state.VERSION:
        return Task(entry.session, state.loads(stored.state))
    return Task(entry.session, Work())


def is_same_branch(one: str, other: str) -> bool:
    return one == other or not one or not other


def leading(store: Store, reader: Reader, known: list[Entry] | None = None) -> Task | None:
    """The open task that the next session here would continue. This branch's come first, and
    a colleague's last."""
    known = entries(store, reader) if known is None else known
    own = [entry for entry in known if not entry.session.is_a_colleagues]
    found = _own_leading(store, reader, own)
    shared = [entry for entry in known if entry.session.is_a_colleagues]
    if found and found.work.is_substantial:
        return found
    for entry in shared[:_MATCHED]:
        task = _task(store, entry)
        later = known[: known.index(entry)]
        is_old_news = task.work.status == "finished" and bool(later)
        if not (is_old_news or _is_overtaken(store, task, later)):
            return task
    return found


def _own_leading(store: Store, reader: Reader, known: list[Entry]) -> Task | None:
    here = [entry for entry in known if is_same_branch(entry.session.branch, reader.branch)]
    found = _leading_among(store, here)
    if found and (found.work.is_substantial or len(here) == len(known)):
        return found
    anywhere = _leading_among(store, known)
    if anywhere and (anywhere.work.is_substantial or found is None):
        return anywhere
    return found


def still_open(store: Store, reader: Reader, limit: int) -> list[Task]:
    """The worktree's unfinished tasks that later work has not overtaken, the latest first."""
    known = entries(store, reader)
    found: list[Task] = []
    for position, entry in enumerate(known):
        if len(found) < limit and entry.status == "unfinished" and entry.is_substantial:
            task = _task(store, entry)
            if not _is_overtaken(store, task, known[:position]):
                found.append(task)
    return found


def _leading_among(store: Store, known: list[Entry]) -> Task | None:
    if not known:
        return None
    latest = None
    if known[0].status != "finished":
        latest = _task(store, known[0])
        if known[0].status == "unfinished" and (latest.work.calls or latest.work.stopped_by):
            return latest
    for position, entry in enumerate(known):
        if entry.status == "unfinished" and entry.is_substantial:
            task = _task(store, entry)
            if not _is_overtaken(store, task, known[:position]):
                return task
    for entry in known:
        if entry.is_substantial:  # a question to the user stays open until other work is done
            return _task(store, entry) if entry.status == "waiting" else latest
    return latest


def _is_overtaken(store: Store, task: Task, later: list[Entry]) -> bool:
    """Whether later work has taken its files over, or has left it far behind."""
    editing = [
        e for e in later if e.has_edits and is_same_branch(e.session.branch, task.session.branch)
    ]
    others = [_task(store, entry).work for entry in editing[: 4 * _ABANDONED_AFTER]]
    files = set(task.work.task_files())
    as_large = [
        other for other in others if other.edits > task.work.edits - task.work.edits_before_task
    ]
    if len(as_large) >= _ABANDONED_AFTER or len(editing) > len(others):
        return True
    return any(files and files <= set(other.changed) for other in others)


def _continued(store: Store, session: Session, request: Record) -> Session | None:
    place = (session.project, session.worktree, session.branch)
    reader = Reader(*place, session.id, request.ts, session.machine)
    if request.kind == "prompt":
        task = continued_by(store, reader, request.text)
    else:
        task = _proposing(store, reader, phrases.title(request.input))
    return task.session if task else None


def continued_by(store: Store, reader: Reader, prompt: str) -> Task | None:
    """The task that a session's first prompt asks to go on with, if any."""
    for session in store.sessions.named(phrases.named_session(prompt))[:1]:
        return _task(store, Entry(session, 0, "", False, False))
    subject = phrases.continuation(prompt)
    answers = phrases.is_short(prompt) and phrases.is_assent(prompt)
    if subject is None and not answers:
        return None
    known = entries(store, reader)
    if subject:
        return _matching(store, reader, known, subject)
    lead = leading(store, reader, known)
    if subject is None:  # "yes, the second"
        latest = [_task(store, entry) for entry in known[:1] if entry.status == "waiting"]
        return next(iter(latest), None)
    if lead or not known:
        return lead
    finished = _task(store, next((entry for entry in known if entry.is_substantial), known[0]))
    return finished if finished.work.request or finished.work.last_step else None


def _matching(store: Store, reader: Reader, known: list[Entry], subject: list[str]) -> Task | None:
    """Of the open tasks, the one that shares most words with "continue the invoice fix"."""
    stems = {word[:_STEM] for word in subject}
    best, most = None, 0
    for entry in [entry for entry in known if entry.status != "finished"][:_MATCHED]:
        task = _task(store, entry)
        requests = store.records.by_ids([task.work.opening, *task.work.open_requests])
        texts = [*(record.text for record in requests), *task.work.changed]
        text = " ".join([*texts, *(item.text for item in task.work.todos)]).lower()
        shared = sum(stem in text for stem in stems if len(stem) > 2)
        if shared > most:
            best, most = task, shared
    return best


def _proposing(store: Store, reader: Reader, title: str) -> Task | None:
    """The session that wrote a plan which this one carries out with a fresh context."""
    for entry in entries(store, reader)[:_MATCHED]:
        task = _task(store, entry)
        if task.work.proposed == title:
            return task
    return None
