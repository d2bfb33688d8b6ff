"""Merging one transcript into its session, and correcting what an earlier import got wrong.

A record that has exactly the time of a transcript's entry came from that entry, not from a hook.
If the entry now gives something else, or nothing, the record was a misreading.
"""

from cavemem.ingest.stored_events import StoredEvents
from cavemem.privacy.secrets import MASK
from cavemem.store.model import Cleared, Record, Visit
from cavemem.transfer.sink import UNKNOWN_PROJECT, Sink


class SessionImport:
    def __init__(self, sink: Sink, visit: Visit, thread: str, since: int) -> None:
        """`thread` is a subagent's own id, under which it may have been stored as a session."""
        self._sink = sink
        project = sink.project_of(visit.place)
        self._store = project.store
        self.project = project.project
        self._remove_misfiled(visit, thread)
        self._owner = sink.session(project, visit, None, None)
        self._held = StoredEvents(self._store, self._owner.session or 0, visit.session, since)
        self._times: set[int] = set()
        self._last = visit
        self._is_subagent = bool(thread)

    def add(self, visit: Visit, draft: Cleared, unmasked: Cleared) -> None:
        """`unmasked` serves only to recognise the event, and is never stored."""
        if self._held.unclaimed:
            self._times.add(visit.ts)
        self._last = visit
        known = self._held.take(draft)
        if known is None and unmasked is not draft:
            known = self._held.take(unmasked)
        if known is None:
            self._sink.add(self._owner, draft)
            return
        stored = self._store.records.find(known.id) if draft.kind == "tool_call" else None
        if stored and _is_misread(stored, draft):
            details = draft.details._replace(hashes=stored.details.hashes)
            revision = stored.revision()
            corrected = draft._replace(
                details=details, status=stored.status, revised_at=revision.revised_at
            )
            self._store.revisions.rewrite(stored, corrected)
            self._sink.report.updated += 1
        else:
            self._sink.report.known += 1

    def finish(self, complete: bool, passed_over: set[int]) -> None:
        store = self._sink.use(self._store)
        if not self._is_subagent:
            store.sessions.touch(self._owner.project, self._last)  # its branch may have changed
        if not complete:
            return
        self._times |= passed_over
        misread = [known.id for known in self._held.unclaimed.values() if known.ts in self._times]
        for record in store.records.by_ids(misread):
            # Another transcript of the session may have an entry at the same time.
            if bool(record.details.agent) == self._is_subagent:
                store.erasure.replace(record)
                self._sink.report.updated += 1

    def _remove_misfiled(self, visit: Visit, thread: str) -> None:
        store = self._store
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
    return stored.ts == draft.ts or (stored.outcome == "unknown" and call.outcome != "unknown")
