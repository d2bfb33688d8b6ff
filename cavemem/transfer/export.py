"""A store as rows, and rows as JSON lines. docs/data.md describes the format."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any, BinaryIO

from cavemem.base import clock
from cavemem.base.home import Home
from cavemem.memory import views
from cavemem.store import Store, fields
from cavemem.store.model import GLOBAL, Record

Row = dict[str, Any]

FORMAT = 2
_KEYS_PER_ROW = 1000
# Some readers take these characters for line breaks.
_ESCAPES = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def write(main_home: Home, file: BinaryIO) -> int:
    """Write every store. Returns the number of records."""
    count = 0
    with ExitStack() as stack:
        stores = []
        for home in main_home.every_store():
            if home is main_home or os.path.exists(home.database):
                store = stack.enter_context(Store.open(home))
                store.catch_up()
                stack.enter_context(store.snapshot())
                stores.append(store)
        for row in rows(stores):
            line = fields.pack(row)
            if not line.isascii():
                line = line.translate(_ESCAPES)
            file.write(line.encode() + b"\n")
            if row["type"] == "observation":
                count += 1
    return count


def rows(stores: Sequence[Store], projects: Iterable[int | None] = (None,)) -> Iterator[Row]:
    """The header, the tombstones, and then the content of these projects. None means all."""
    yield {"type": "cavemem", "format": FORMAT}
    keys = iter(_tombstones(stores))
    while batch := list(islice(keys, _KEYS_PER_ROW)):
        yield {"type": "forgotten", "keys": [f"{key:x}" for key in batch]}
    for store in stores:
        for project in projects:
            yield from _content(store, project)


def _tombstones(stores: Sequence[Store]) -> list[int]:
    keys = {key for store in stores for key in store.erasure.tombstones()}
    if keys and len(stores) > 1:  # what one store forgot and another holds must not be deleted
        for store in stores:
            for _, living in store.erasure.identities():
                keys.difference_update(living)
    return sorted(keys)


def _content(store: Store, only: int | None) -> Iterator[Row]:
    project_uuids = {}
    for project in sorted(store.projects.every()):
        project_uuids[project.id] = project.uuid
        if only in (None, project.id):
            yield {
                "type": "project",
                "uuid": project.uuid,
                "name": project.name,
                "paths": project.paths,
                "remotes": project.remotes,
            }
    session_projects: dict[int | None, str] = {}
    for session in store.sessions.every(only):
        session_projects[session.key] = project_uuids[session.project]
        yield {
            "type": "session",
            **views.session(session),
            "project": project_uuids[session.project],
            "worktree": session.worktree,
            "seen_at": clock.iso(session.seen_at),
        }
    for record in store.records.stream(only):
        row = _record(store, record)
        if record.project in project_uuids:
            row["project"] = project_uuids[record.project]
        if session_projects.get(record.session_key) not in (None, row.get("project")):
            row["session_project"] = session_projects[record.session_key]
        yield row


def _record(store: Store, record: Record) -> Row:
    row: Row = {
        "type": "observation",
        "id": record.id,
        "uuid": record.uuid,
        "session_id": record.session,
        "kind": record.kind,
        "origin": record.origin,
        "status": record.status,
        "ts": clock.iso(record.ts),
        "content": record.text,
    }
    if record.project == GLOBAL:
        row["global"] = True
    if record.topic:
        row["topic"] = record.topic
    if record.superseded_by:
        successor = store.records.find(record.superseded_by)
        if successor:
            row["superseded_by"] = successor.uuid
    if record.event_key is not None:
        row["event_key"] = f"{record.event_key:x}"
    if record.revised_at:
        row["revised_at"] = clock.iso(record.revised_at)
    for name, value in fields.encode(record.details).items():
        section = "structure" if name in fields.STRUCTURE else "fields"
        row.setdefault(section, {})[name] = value
    return row
