"""Applying today's redaction rules to what is already stored."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from cavemem.base import files, ids
from cavemem.base.errors import StoreError
from cavemem.base.home import Home
from cavemem.base.text import one_line
from cavemem.base.version import __version__
from cavemem.forgetting import erasing
from cavemem.forgetting.places import Places, delete_if
from cavemem.ingest.tool_calls import without_excluded
from cavemem.privacy import secrets, values
from cavemem.privacy.gate import Gate
from cavemem.store import Store, fields
from cavemem.store.model import Cleared, Record

_CHECKED = (
    "redaction"  # the variable that holds the rules' stamp, and the last id known to be clean
)
_CHECK_SECONDS = 5.0
_WORTH_NOTING_SECONDS = 0.5
_BATCH = 200
_PREVIEW = 100  # characters
_PIECE = r"""[^\s"'`=:,;\\()\[\]{}<>]{8,}(?<![.?])"""  # a secret, as it would stand in a sentence


class Check(NamedTuple):
    matching: int
    is_complete: bool


def check(store: Store) -> Check:
    """Count the records that the rules would change. A large store takes several calls."""
    gate_of, began = _gates(store, store.gate), time.monotonic()
    stamp = _stamp(store.home)
    noted, _, last = store.variables[_CHECKED].partition(" ")
    clean_until = int(last) if noted == stamp else 0
    matching, is_complete = 0, True
    for record in _records_after(store, clean_until):
        matching += _cleared(record, gate_of(record.project)) != record.draft()
        if not matching:
            clean_until = record.id
        if time.monotonic() - began > _CHECK_SECONDS:
            is_complete = False
            break
    if time.monotonic() - began > _WORTH_NOTING_SECONDS:
        with suppress(StoreError):
            store.variables[_CHECKED] = f"{stamp} {clean_until}"
    return Check(matching, is_complete)


class Redaction:
    """The records of one store that would change. Nothing changes before `apply`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._gate = _EchoGate(store.home)
        self._gate_of = _gates(store, Gate(store.home.settings, masks=True))
        store.drain()
        changed = set()
        for record in _records_after(store, 0):
            if _cleared(record, self._gate_for(record)) != record.draft():
                changed.add(record.id)
                self._gate.learn_from(record.text)
        # An answer or a summary may repeat a secret without the context that gave it away.
        for record in _records_after(store, 0) if self._gate.known else ():
            if self._gate.is_echoed_in(f"{record.text} {fields.encode(record.details)}"):
                changed.add(record.id)
        self.ids = sorted(changed)

    def previews(self, limit: int) -> list[str]:
        """Each record as it would be, around its first change."""
        lines = []
        for record in self._store.records.by_ids(self.ids[:limit]):
            text = _cleared(record, self._gate_for(record)).text
            pairs = zip(text, record.text, strict=False)
            same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            start = max(min(same, len(text) - 1) - _PREVIEW // 2, 0)
            lines.append(f"#{record.id} {one_line(text[start:], _PREVIEW)}")
        return lines

    def backups_to_delete(self) -> list[str]:
        uuids = {record.uuid for record in self._store.records.by_ids(self.ids)}
        return Places.of(self._store.home).backups_to_delete(uuids)

    def apply(self) -> list[str]:
        """Returns warnings about where the old text may still be."""
        store, places = self._store, Places.of(self._store.home)
        for path in self.backups_to_delete():
            files.remove(path)
        delete_if(lambda text: self._gate.mask(text) != text, places.broken_events)
        places.rewrite_logs(self._gate.mask)
        for start in range(0, len(self.ids), _BATCH):
            with store.transaction():
                for record in store.records.by_ids(self.ids[start : start + _BATCH]):
                    self._replace(record)
        return erasing.finish(store)

    def _gate_for(self, record: Record) -> Gate:
        of_project = self._gate_of(record.project).files
        if of_project is not self._gate.files:
            self._gate.files = of_project
            self._gate.clear_cache()
        return self._gate

    def _replace(self, record: Record) -> None:
        store = self._store
        gate = self._gate_for(record)
        new = fields.clear(without_excluded(record.revision(), gate), gate)
        link = store.sharing.link_of(record.uuid)
        if not (link and link.mine):
            store.erasure.overwrite(record, new)
            return
        # A shared record's text never changes, so it is withdrawn, and shared again as a new one.
        store.erasure.forget(record)
        new = fields.clear(new._replace(uuid="", event_key=None), self._gate)
        for added in store.records.by_ids(
            [store.intake.add(record.project, record.session_key, new) or 0]
        ):
            store.sharing.link(added.uuid, link.remote, mine=True, changes=1)
            store.knowledge.settle(added.id)


class _EchoGate(Gate):
    """Also masks the very secrets that it has found elsewhere."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.settings, masks=True)
        self.known: set[str] = set()

    def learn_from(self, text: str) -> None:
        for found in secrets.find(text, self.added_patterns):
            pieces = re.findall(_PIECE, text[found.start : found.end])
            self.known.update(filter(values.is_random, pieces))
        self.clear_cache()

    def is_echoed_in(self, text: str) -> bool:
        return not self.known.isdisjoint(re.findall(_PIECE, text))

    def mask(self, text: str) -> str:
        text = super().mask(text)
        if not (self.known and self.is_echoed_in(text)):
            return text
        return re.sub(_PIECE, self._masked_if_known, text)

    def _masked_if_known(self, piece: re.Match[str]) -> str:
        return f"{secrets.MASK}secret]" if piece[0] in self.known else piece[0]


def _gates(store: Store, gate: Gate) -> Callable[[int], Gate]:
    """For each project, the gate that knows its excluded files."""
    return cache(lambda project: gate.at(store.projects.checkout(project)))


def _cleared(record: Record, gate: Gate) -> Cleared:
    return fields.clear(without_excluded(record.draft(), gate), gate)


def _records_after(store: Store, last: int) -> Iterator[Record]:
    """In short reads, so that the WAL can be emptied meanwhile."""
    while batch := store.records.after(last, _BATCH):
        yield from batch
        last = batch[-1].id


def _stamp(home: Home) -> str:
    patterns = [
        home.settings[f"privacy.{key}"] for key in ("excludePatterns", "dropBuiltInPatterns")
    ]
    settings = [secrets.added_patterns(home.settings), patterns]
    return ids.slug(__version__, str(secrets.RULES_VERSION), json.dumps(settings))
