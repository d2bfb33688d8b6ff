"""What records and sessions say about each other. It is applied last, when both ends are stored."""

from cavemem.forgetting import erasing
from cavemem.rules.saving import settle_rule
from cavemem.store import Store
from cavemem.store.model import Draft
from cavemem.store.tombstones import Dated, summaries_key
from cavemem.transfer.sink import Owner, Sink
from cavemem.work import upkeep


class Links:
    """Known records are noted too, so that a second run finishes what a killed one began."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._successors: list[tuple[Store, str, str]] = []  # the old UUID, and the new
        self._successor_uuids: set[str] = set()
        self._versions: dict[tuple[Store, int, str, bool], str | int] = {}  # one of each group
        self._rules: list[tuple[Store, int]] = []
        self._predecessors: list[tuple[Store, int, str]] = []

    def note_successor(self, store: Store, old: str, new: str) -> None:
        self._successors.append((store, old, new))
        self._successor_uuids.add(new)

    def replaces_any(self, uuid: str) -> bool:
        return uuid in self._successor_uuids

    def note_predecessor(self, session: Owner, name: str) -> None:
        self._predecessors.append((session.store, session.session or 0, name))

    def note_record(self, owner: Owner, draft: Draft, stored: int | None) -> None:
        """Each side may have its own version of a note, or its own rule."""
        group = draft.topic or draft.details.version_of
        reference = stored or draft.uuid
        if group and reference:
            self._versions[owner.store, owner.project, group, draft.kind == "question"] = reference
        if stored and draft.kind == "rule" and draft.event_key is not None:
            self._rules.append((owner.store, stored))

    def apply(self) -> None:
        use = self._sink.use
        for store, old, new in self._successors:
            _supersede(use(store), old, new)
        for (store, *_), reference in self._versions.items():
            record = use(store).records.find(reference)
            if record:
                store.knowledge.settle(record.id)
        for store, id_ in self._rules:
            settle_rule(use(store), id_)
        for store, key, name in self._predecessors:
            _continue(use(store), key, name)


def _supersede(store: Store, old_uuid: str, new_uuid: str) -> None:
    old, new = store.records.by_uuid(old_uuid), store.records.by_uuid(new_uuid)
    if old and new and not old.superseded_by and store.knowledge.successor(new).id != old.id:
        store.records.supersede(old.id, new.id)
    elif old and not old.revised_at and store.tombstones.has_uuid(new_uuid):
        erasing.keep_replaced(store, old.id)


def _continue(store: Store, key: int, name: str) -> None:
    session = store.sessions.by_key(key)
    marks = store.tombstones.times([summaries_key(name)])
    if session and marks:  # the earlier session may be gone, and then no link can lead to its mark
        store.tombstones.add_dated([Dated(summaries_key(session.id), marks[-1])])
        upkeep.drop_withheld_summaries(store, key)
    for earlier in store.sessions.named(name)[:1]:
        if earlier.key != key and not store.states.predecessor(key):
            store.states.link(key, earlier.key)
            store.states.drop(key)
