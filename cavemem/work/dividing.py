"""Dividing a session's records among tasks.

A request after a final answer opens a stretch. Until the next request, what is done in it decides
whether it is a task of its own, or goes on with an earlier one. When unsure, it is its own.
"""

import json
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from cavemem.base.ids import digest
from cavemem.search.related import terms_of
from cavemem.store import Store
from cavemem.store.model import TASK_CHANGE, Record, Session
from cavemem.store.tasks import Stretch
from cavemem.work import changes, facts, phrases
from cavemem.work.advance import advance, with_late
from cavemem.work.choosing import mentions
from cavemem.work.facts import Reply, Work
from cavemem.work.view import work_of

LOOKED_BACK = 6  # stretches, among which the last one with edits is looked for
_KEPT_TERMS = 300
_FILE_WEIGHT = 10  # a changed file's name says more than any sentence
# A request is compared with the turn before it, whose words have just been counted.
_terms_of_turn = lru_cache(16)(terms_of)

# The task of another session that a request goes on with, or 0. It is told if the request is the first.
TakenUp = Callable[[Record, bool], int]


class Part:
    """A stretch in the making. A task that has no row yet has a negative number."""

    def __init__(self, stretch: Stretch) -> None:
        self.task, self.key = stretch.task, stretch.key
        self.since, self.until = stretch.since, stretch.until
        self.work = facts.loads(stretch.facts)
        self.terms = Counter(dict(json.loads(stretch.terms or "[]")))

    def stored(self, session: int) -> Stretch:
        terms = json.dumps(self.terms.most_common(_KEPT_TERMS), separators=(",", ":"))
        return Stretch(
            session, self.task, self.key, self.since, self.until, facts.dumps(self.work), terms
        )


class Divider:
    def __init__(
        self, store: Store, session: Session, last: list[Stretch], taken_up: TakenUp
    ) -> None:
        self._store, self._session, self._taken_up = store, session, taken_up
        self.parts = list(map(Part, last))
        self._new_tasks = 0

    def take(self, record: Record) -> None:
        if record.kind == TASK_CHANGE:
            self._take_change(changes.of_record(record))
            return
        if not self.parts and (record.kind == "notice" or record.details.derived):
            return
        is_request = not record.details.agent and record.draft().is_request
        is_cancelled = is_request and self._begin_turn(record)
        if not self.parts:
            self._open(record, Work(), self._taken_up(record, True) if record.is_shared_task else 0)
        part = self.parts[-1]
        before, part.work = part.work, advance(part.work, record, self._session.worktree)
        if is_cancelled:
            part.work = part.work._replace(is_cancelled=True)
        if not record.details.derived:
            part.until = max(part.until, record.ts)
        if part.work.changed is not before.changed:
            for path in part.work.changed.keys() - before.changed.keys():
                part.terms.update(dict.fromkeys(terms_of(path), _FILE_WEIGHT))
        if is_request or (record.kind in ("remark", "answer") and not record.details.agent):
            part.terms.update(_terms_of_turn(record.text))

    def take_late(self, record: Record) -> bool:
        """For a record that is older than the last one. False if the session must be divided anew."""
        part = self.parts[-1]
        is_aside = record.kind in ("remark", "notice", "summary") or record.outcome == "declined"
        if record.ts <= part.work.turn_at and record.kind not in ("remark", "notice"):
            return False
        if not (is_aside or record.kind == "prompt") or record.is_shared_task:
            return False
        if record.ts >= part.work.turn_at:
            part.work = with_late(part.work, record, self._session.worktree)
        if record.kind in ("remark", "prompt"):
            part.terms.update(_terms_of_turn(record.text))
        return True

    def finish(self) -> None:
        if len(self.parts) > 1 and not self.parts[-1].work.is_settled:
            self._decide()
        elif self.parts and self._works_on_what_it_asked_for(self.parts[-1].work):
            self.parts[-1].task = self.parts[-1].work.asked_for

    def _begin_turn(self, request: Record) -> bool:
        """Open a stretch if the request may begin a task. Returns whether it cancels one."""
        text = request.text if request.kind == "prompt" else ""
        dropped = phrases.cancellation(text)
        if self._may_take_up_another(text):
            task = self._taken_up(request, not self.parts)
            if task and not (self.parts and self.parts[-1].task == task):
                so_far = self._whole(task)
                self._open(
                    request, Work(last_said=so_far.last_said if so_far.asked_user else 0), task
                )
                return dropped is not None
        if not self.parts:
            return False
        last = self.parts[-1].work
        if dropped is not None and last.status in ("unfinished", "waiting"):
            opening = self._store.records.find(self._whole(self.parts[-1].task).opening)
            if mentions(" ".join([opening.text if opening else "", *last.changed]), dropped):
                self._settle()
                return True
        if phrases.only_steers(text) or (last.in_turn and not last.is_cancelled):
            return False
        self._settle()
        last = self.parts[-1].work
        reply = "" if last.is_cancelled else self._as_a_reply(text, last)
        asked_for = last.asked_for if reply else 0
        self._open(
            request,
            Work(last_said=last.last_said, is_settled=False, reply=reply, asked_for=asked_for),
        )
        return False

    def _may_take_up_another(self, text: str) -> bool:
        """Once a session has work or a request of its own, "continue" and "yes" are about that."""
        if not self.parts or phrases.named(text)[0]:
            return True
        if any(part.work.calls or part.work.changed for part in self.parts):
            return False
        subject = phrases.continuation(text)
        is_idle = self.parts[-1].work.status == "finished" or not self.parts[-1].work.opening
        return bool(subject or phrases.cancellation(text)) or (subject == [] and is_idle)

    def _as_a_reply(self, text: str, last: Work) -> Reply:
        if not text:
            return "surely" if last.proposed else ""
        if phrases.is_reply(text):
            return "surely"
        asked = _terms_of_turn(text).keys()
        before = self._store.records.by_ids([last.last_said, *last.open_requests])
        echoed = asked & {term for record in before for term in _terms_of_turn(record.text)}
        if last.asked_user and echoed == asked:
            return "surely"
        is_about_it = len(echoed) >= (1 if last.asked_user else 2) and 2 * len(echoed) >= len(asked)
        return "perhaps" if phrases.is_terse(text) or is_about_it or not asked else ""

    def _take_change(self, change: changes.Change) -> None:
        task = changes.task_of(self._store, change) if change.action == "ask" else 0
        if not task or (self.parts and self.parts[-1].task == task):
            return
        if not self.parts or (self.parts[-1].work.is_settled and self.parts[-1].work.changed):
            self._open(
                change.record, Work(is_settled=False, reply="surely", in_turn=bool(self.parts))
            )
        self.parts[-1].work = self.parts[-1].work._replace(asked_for=task)

    def _open(self, record: Record, work: Work, task: int = 0) -> None:
        self._settle()
        if (
            self.parts
        ):  # the list of to-dos is the session's, and a later call may change part of it
            work = work._replace(
                todos=tuple(one for one in self.parts[-1].work.todos if one.is_open)
            )
        key = digest("task", self._session.id, str(record.event_key or record.uuid))
        part = Part(Stretch(self._session.key, task or self._new_task(), key, record.ts, record.ts))
        part.work = work
        self.parts.append(part)

    def _new_task(self) -> int:
        self._new_tasks += 1
        return -self._new_tasks

    def _settle(self) -> None:
        """The last stretch has had its turn."""
        self.finish()
        if len(self.parts) < 2 or self.parts[-1].work.is_settled:
            return
        before, part = self.parts[-2:]
        part.work = part.work._replace(is_settled=True)
        if before.task == part.task:
            before.work, before.until = facts.joined(before.work, part.work), part.until
            before.terms.update(self.parts.pop().terms)

    def _decide(self) -> None:
        part, earlier = self.parts[-1], self.parts[-1 - LOOKED_BACK : -1]
        joined = self._goes_on_with(part.work, earlier)
        if joined or any(part.task == other.task for other in earlier):
            part.task = joined or self._new_task()

    def _goes_on_with(self, work: Work, earlier: list[Part]) -> int:
        if self._works_on_what_it_asked_for(work):
            return work.asked_for
        last = earlier[-1]
        edited = (one for one in reversed(earlier) if self._has_edits(one))
        worked = next((one.task for one in edited if not one.work.is_cancelled), 0)
        if work.only_delivers() and worked:
            return worked
        if not work.changed:
            return last.task if work.reply else 0
        shared = work.changed.keys() & self._whole(worked).changed.keys() if worked else set()
        if 2 * len(shared) >= len(work.changed):
            return worked
        # It carries out what was so far only discussed.
        is_foreseen = work.reply or not work.changed.keys().isdisjoint(last.work.studied)
        return last.task if work.reply == "surely" or (is_foreseen and not last.work.changed) else 0

    def _has_edits(self, part: Part) -> bool:
        """A session's first stretch may go on with another session's edits."""
        return bool(part.work.changed or (part is self.parts[0] and self._whole(part.task).changed))

    def _works_on_what_it_asked_for(self, work: Work) -> bool:
        return bool(work.asked_for and (work.changed or work.checks))

    def _whole(self, task: int) -> Work:
        """All of a task so far, apart from a stretch that is not yet settled."""
        key = self._session.key
        stored = self._store.tasks.stretches(task) if task > 0 else []
        whole = work_of(
            [one for one in stored if one.session != key or one.since < self.parts[0].since]
            if self.parts
            else stored
        )
        for part in self.parts:
            if part.task == task and part.work.is_settled:
                whole = facts.joined(whole, part.work)
        return whole
