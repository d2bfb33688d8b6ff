"""Merging one transcript into its session, and correcting what an earlier import got wrong.

A record that has exactly the time of a transcript's entry came from that entry, not from a hook.
If the entry now gives something else, or nothing, the record was a misreading.
"""

import os

from cavemem.base.project import Place
from cavemem.ingest import mending
from cavemem.ingest.stored_events import Known, StoredEvents
from cavemem.plugin.events import Event
from cavemem.privacy.secrets import MASK
from cavemem.store.model import Cleared, Record, Session, Visit
from cavemem.transfer.sink import UNKNOWN_PROJECT, Sink
from cavemem.work import upkeep

_SAME_START_MS = 600_000  # an id may have been given out again


class SessionImport:
    def __init__(self, sink: Sink, event: Event, visit: Visit, since: int) -> None:
        self._sink = sink
        project = sink.project_of(visit.place)
        self.store = project.store
        self.project = project.project
        self._remove_misfiled(visit, event.thread)
        self._owner = sink.session(project, visit, None, None)
        session = self.store.sessions.by_key(self._owner.session)
        assert session
        self.session = session
        self._absorb_doubles(visit, event.former_id)
        self._held = StoredEvents(self.store, session.key, visit.session, since)
        self._times: set[int] = set()
        self._last: Visit | None = None
        self._is_subagent = bool(event.thread)

    def add(self, visit: Visit, draft: Cleared, unmasked: Cleared, terms: str) -> None:
        """`unmasked` serves only to recognise the event, and is never stored."""
        if self._held.unclaimed:
            self._times.add(visit.ts)
        self._last = visit
        known = self._held.take(draft)
        if known is None and unmasked is not draft:
            known = self._held.take(unmasked)
        if known:
            self._correct(known, draft)
        elif draft.kind == "notice" and (mistaken := self._held.take_prompt(draft)):
            for prompt in self.store.records.by_ids([mistaken.id]):
                mending.reattribute(self.store, prompt, draft.origin, draft.ts)
            self._sink.report.updated += 1
        else:
            self._sink.add(self._owner, draft, terms=terms)

    def disown(self, copy: Cleared, twin: Record | None, original: Session | None) -> None:
        """The event is another session's. This one may have been given it all the same."""
        known = self._held.take(copy)
        for record in self.store.records.by_ids([known.id] if known else []):
            if twin is None and original and record.ts <= original.seen_at:
                self.store.regrouping.give(record, original)
            else:
                mending.hide(self.store, record, twin)
            self._sink.report.updated += 1

    def reclaim(self, copy: Record) -> None:
        """A fork's copy of this session's event was stored while this session was not known."""
        own = copy.revision()._replace(details=copy.details._replace(copied=False))
        self.store.revisions.rewrite(copy, Cleared(*own))
        mending.move(self.store, copy, self.session)
        if copy.session_key:
            self.store.states.link(copy.session_key, self.session.key)

    def _correct(self, known: Known, draft: Cleared) -> None:
        stored = self.store.records.find(known.id) if draft.kind == "tool_call" else None
        if not (stored and _is_misread(stored, draft)):
            self._sink.report.known += 1
            return
        if draft.details.call and draft.details.call.outcome != "declined":
            mending.withdraw_rules(self.store, stored)
        details = draft.details._replace(hashes=stored.details.hashes)
        revised_at = stored.revision().revised_at
        corrected = draft._replace(details=details, status=stored.status, revised_at=revised_at)
        self.store.revisions.rewrite(stored, corrected)
        self._sink.report.updated += 1

    def _absorb_doubles(self, visit: Visit, former_id: str) -> None:
        """Those under an earlier id, and those in a project that a removed worktree was taken for."""
        store, place = self.store, visit.place
        for double in store.sessions.named(former_id) if former_id else ():
            if double.ide == visit.ide and abs(double.started_at - visit.ts) < _SAME_START_MS:
                mending.absorb(store, double, self.session)
        if place.worktree == place.root or os.path.isdir(place.worktree):
            return
        orphan = store.projects.placement(Place(place.worktree, place.worktree)).checkout
        if orphan and not (orphan.born or orphan.is_pinned or orphan.address):
            for double in store.sessions.in_worktree(place.worktree):
                here = [
                    one for one in store.sessions.named(double.id) if one.project == self.project
                ]
                if here and double.project == orphan.project != self.project:
                    mending.absorb(store, double, here[0])
            store.regrouping.dissolve(orphan, self.project, self._owner.checkout)

    def finish(self, complete: bool, passed_over: set[int], original: Session | None) -> None:
        """`original` is the session from which this one was forked."""
        store = self._sink.use(self.store)
        key = self.session.key
        if original and store.sessions.by_key(original.key) and not store.states.predecessor(key):
            store.states.link(key, original.key)
            store.states.drop(key)
            upkeep.drop_withheld_summaries(store, key)
        if self._last and not self._is_subagent:
            # Its branch may have changed.
            store.sessions.touch(self._owner.project, self._last)
        if not complete:
            return
        self._times |= passed_over
        misread = [known.id for known in self._held.unclaimed.values() if known.ts in self._times]
        for record in store.records.by_ids(misread):
            # Another transcript of the session may have an entry at the same time.
            if bool(record.details.agent) == self._is_subagent:
                mending.hide(store, record)
                self._sink.report.updated += 1

    def _remove_misfiled(self, visit: Visit, thread: str) -> None:
        store = self.store
        misfiled = store.sessions.named(thread) if thread != visit.session else []
        if visit.place.root:
            unknown = [
                project.id for project in store.projects.named(UNKNOWN_PROJECT) if not project.paths
            ]
            misfiled += [
                row for row in store.sessions.named(visit.session) if row.project in unknown
            ]
        for session in misfiled:
            for record in list(store.records.of_session(session.key)):
                if record.origin != "import" and record.kind in (
                    "prompt",
                    "tool_call",
                    "answer",
                    "remark",
                    "stop",
                ):
                    store.revisions.delete(record)
            store.sessions.delete_if_empty(session.key)


def _is_misread(stored: Record, draft: Cleared) -> bool:
    call = draft.details.call
    if call is None or (stored.text, stored.details.call) == (draft.text, call):
        return False
    if stored.revised_at and stored.text.count(MASK) > draft.text.count(MASK):
        return False  # `cavemem redact` knew more than this transcript shows
    if stored.outcome == "declined" and call.outcome == "ok":
        return True
    return stored.ts == draft.ts or (stored.outcome == "unknown" and call.outcome != "unknown")
