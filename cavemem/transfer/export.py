"""A store as rows, and rows as JSON lines. docs/data.md describes the format."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import BinaryIO

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.base.text import decoded
from cavemem.ingest import live_transcripts
from cavemem.store import Store, fields
from cavemem.store.model import LOCAL, Session
from cavemem.store.paging import EVERYTHING
from cavemem.store.tombstones import Dated
from cavemem.transfer.rows import Row, Rows

FORMAT = 3
_KEYS_PER_ROW = 1000
_HEADER_BYTES = 400
# Some readers take these characters for line breaks.
_ESCAPES = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def write(main_home: Home, file: BinaryIO, since: int | None = None) -> int:
    """Write every store, or what has changed since a time. Returns the number of records."""
    count = 0
    with ExitStack() as stack:
        stores = []
        for home in main_home.every_store():
            if home is main_home or os.path.exists(home.database):
                store = stack.enter_context(Store.open(home))
                store.catch_up()
                live_transcripts.catch_up_everywhere(store)
                stack.enter_context(store.snapshot())
                stores.append(store)
        for row in rows(stores) if since is None else _recent_rows(stores, since):
            line = fields.pack(row)
            if not line.isascii():
                line = line.translate(_ESCAPES)
            file.write(line.encode() + b"\n")
            if row["type"] == "observation":
                count += 1
    return count


def is_export(path: str) -> bool:
    """Whether the file begins with our header."""
    with open(path, "rb") as file:
        start = decoded(file.read(_HEADER_BYTES))
    try:
        header = json.loads(start.partition("\n")[0])
    except ValueError:
        return False
    return isinstance(header, dict) and header.get("type") == "cavemem"


def rows(stores: Sequence[Store], projects: Sequence[int | None] = (None,)) -> Iterator[Row]:
    """The header, the tombstones, and then the content of these projects. None means all."""
    whole = sum(one.records.count() - one.learning.count_local() for one in stores)
    yield from _head(stores, whole if None in projects else 0)
    for store in stores:
        made = Rows(store)
        for only in projects:
            yield from (made.project(id_) for id_ in sorted(made.projects) if only in (None, id_))
            yield from map(made.session, store.sessions.every(only))
            yield from (
                made.record(one) for one in store.records.stream(only) if one.kind not in LOCAL
            )


def _recent_rows(stores: Sequence[Store], since: int) -> Iterator[Row]:
    """A task goes whole, with the sessions that it continues. All tombstones go."""
    chosen = []
    for store in stores:
        sessions = _with_predecessors(store, store.listings.sessions(None, EVERYTHING, since))
        chosen.append((store, sessions, store.records.changed_since(since, list(sessions))))
    yield from _head(stores, sum(len(ids) for _, _, ids in chosen))
    for store, sessions, ids in chosen:
        made = Rows(store)
        for key in sorted(sessions):
            yield from made.introducing(sessions[key].project, key)
        for id_ in ids:
            for record in store.records.by_ids([id_]):
                yield from made.introducing(record.project, record.session_key)
                yield made.record(record)


def _with_predecessors(store: Store, sessions: Iterable[Session]) -> dict[int, Session]:
    found: dict[int, Session] = {}
    for latest in sessions:
        session: Session | None = latest
        while session and session.key not in found:
            found[session.key] = session
            session = store.sessions.by_key(store.states.predecessor(session.key))
    return found


def _head(stores: Sequence[Store], records: int) -> Iterator[Row]:
    """The count lets an import notice that its pipe broke between two lines."""
    yield {"type": "cavemem", "format": FORMAT, "records": records}
    keys = iter(_tombstones(stores))
    while batch := list(islice(keys, _KEYS_PER_ROW)):
        yield tombstone_row(batch)
    yield from map(dated_row, sorted({one for store in stores for one in store.tombstones.dated()}))


def tombstone_row(keys: Iterable[int]) -> Row:
    return {"type": "forgotten", "keys": [f"{key:x}" for key in keys]}


def dated_row(tombstone: Dated) -> Row:
    return tombstone_row([tombstone.key]) | {"ts": clock.iso(tombstone.ts)}


def _tombstones(stores: Sequence[Store]) -> list[int]:
    keys = {key for store in stores for key in store.tombstones.of_records()}
    if keys and len(stores) > 1:  # what one store forgot and another holds must not be deleted
        for store in stores:
            for _, living in store.tombstones.identities():
                keys.difference_update(living)
    return sorted(keys)
