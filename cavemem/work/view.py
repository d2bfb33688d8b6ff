"""The one view of a task, from which hand-offs, briefings, hints and the commands all speak."""

from functools import reduce
from typing import NamedTuple

from cavemem.base import clock
from cavemem.store import Store
from cavemem.store.model import Record, Session
from cavemem.store.tasks import Stretch, Task
from cavemem.work import facts
from cavemem.work.facts import Work

_EARLIER_STRETCHES = 12


class View(NamedTuple):
    task: Task
    work: Work
    sessions: list[Session]  # in the order in which they took it up
    before: Work  # the other tasks that its last and first sessions had worked on by then
    first_request: int  # the one that opened its first session
    records: dict[int, Record]  # all that these refer to

    @property
    def session(self) -> Session:
        return self.task.session

    def text(self, id_: int) -> str:
        return self.records[id_].text if id_ in self.records else ""

    @property
    def request(self) -> str:
        """The latest that says what to do."""
        return "".join(map(self.text, self.work.open_requests[-1:]))


def work_of(stretches: list[Stretch]) -> Work:
    """Two sessions may have worked on a task side by side. The one that went on longest has the last word."""
    works = [facts.loads(one.facts) for one in sorted(stretches, key=lambda one: one.until)]
    if not works:
        return Work()
    whole = reduce(facts.joined, works)
    openings = (
        facts.loads(one.facts).opening for one in stretches if len(works) > 1 and not whole.shared
    )
    return whole._replace(opening=next(filter(None, openings), whole.opening))


def of_task(store: Store, task: Task, reader: str = "") -> View:
    """A session that has only just taken the task up is shown it as it was left.

    Some IDEs take context only with the result of their first call.
    """
    stretches = store.tasks.stretches(task.id)
    latest = facts.loads(stretches[-1].facts)
    taker = store.sessions.by_key(stretches[-1].session) if reader and stretches[1:] else None
    if taker and taker.id == reader and not (latest.calls > 1 or latest.changed or latest.outcome):
        stretches.pop()
        last = max(stretches, key=lambda one: one.until)
        session = store.sessions.by_key(last.session) or task.session
        status = work_of(stretches).status
        task = task._replace(session=session, worked_at=last.until, status=status)
    keys = list(dict.fromkeys(one.session for one in stretches))
    others = [
        one
        for key in dict.fromkeys(keys[:1] + keys[-1:])
        for one in store.tasks.in_session(key, _EARLIER_STRETCHES, before=stretches[-1].since)
        if one.task != task.id
    ]
    work, before = work_of(stretches), work_of(others)
    first = store.tasks.at(keys[0], 0) if others else None
    first_request = first.opening if first and first.id != task.id else 0
    ids = [task.opening, first_request, *_cited(work), *before.decisions]
    ids += [turn.request for turn in before.turns]
    sessions = list(filter(None, map(store.sessions.by_key, keys)))
    return View(task, work, sessions, before, first_request, fetched(store, ids))


def alone(store: Store, task: Task) -> View:
    """For one line about it: without what came before it, and with only what it asked and answered."""
    work = work_of(store.tasks.stretches(task.id))
    ids = [task.opening, work.outcome or work.last_said, work.summary, *work.open_requests[-1:]]
    return View(task, work, [task.session], Work(), 0, fetched(store, [*ids, answered(work)]))


def of_session(store: Store, session: Session) -> View | None:
    """All of a session's tasks as one, for its summary."""
    first, last = store.tasks.at(session.key, 0), store.tasks.at(session.key, clock.LAST)
    if first is None or last is None:
        return None
    inherited = [one for one in store.tasks.stretches(first.id) if one.since < session.started_at]
    own = store.tasks.in_session(session.key, 4 * _EARLIER_STRETCHES)
    work = work_of([one for one in inherited if one not in own] + own)
    return View(
        last, work, [session], Work(), first.opening, fetched(store, [first.opening, *_cited(work)])
    )


def fetched(store: Store, ids: list[int]) -> dict[int, Record]:
    return {record.id: record for record in store.records.by_ids(filter(None, ids))}


def answered(work: Work) -> int:
    """The request that the outcome answers, or else the latest. A later one may only say "commit"."""
    ended = [one.request for one in work.turns if one.answer == work.outcome and not work.in_turn]
    return (ended or work.open_requests or [0])[-1]


def _cited(work: Work) -> list[int]:
    ids = [work.opening, work.replies_to, work.plan, work.summary, work.shared, work.outcome]
    ids += [work.last_said, *work.open_requests, *work.decisions, *work.remarks, *work.findings]
    ids += [*work.jobs, *work.last_steps]
    ids += [id_ for turn in work.turns for id_ in (turn.request, turn.answer, turn.expansion)]
    return ids + [id_ for check in work.checks for id_ in (check.record, check.earlier_failure)]
