"""Masking what a transcript has shown of an excluded file, in the checkout's later sessions too."""

from cavemem.base.project import Place
from cavemem.ingest import drafts
from cavemem.plugin.events import Event
from cavemem.privacy.gate import Gate
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Cleared, Visit
from cavemem.transfer.sink import Sink


class LearningGates:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._taught: dict[str, Gate] = {}  # by worktree; these must outlast the cache of gates
        self._since: dict[str, int] = {}  # when each was first taught, in the batch in hand

    def at(self, place: Place) -> Gate:
        return self._taught.get(place.worktree) or self._sink.gate.at(place._replace(branch=""))

    def draft(self, event: Event, visit: Visit) -> Cleared | None:
        gate, worktree = self.at(visit.place), visit.place.worktree
        known = len(gate.learned)
        draft = drafts.draft(event, visit, gate)
        if len(gate.learned) > known:
            self._taught[worktree] = gate
            self._since.setdefault(worktree, visit.ts)
        return draft

    def end_batch(self) -> None:
        """Later sessions may have been stored first, by this import or an earlier one."""
        for worktree, since in self._since.items():
            for store in self._sink.existing_stores():
                for session in store.sessions.in_worktree(worktree):
                    self._mask(self._sink.use(store), session.key, since, self._taught[worktree])
        self._since.clear()

    def _mask(self, store: Store, session: int, since: int, gate: Gate) -> None:
        for record in list(store.records.of_session(session, since)):
            if any(value in record.text for value in gate.learned):
                masked = clear(record.revision(), gate)
                if masked.text != record.text:
                    store.erasure.overwrite(record, masked)
