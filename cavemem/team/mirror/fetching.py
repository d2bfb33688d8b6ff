"""Merging what the member's other machines have sent to the mirror."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from cavemem.base import log
from cavemem.base.project import places_of
from cavemem.store import Store
from cavemem.team import cursor
from cavemem.team.connection import Server, TeamError
from cavemem.team.mirror import switch
from cavemem.team.mirror.sending import Rank
from cavemem.team.mirror.switch import Mirror
from cavemem.transfer import export
from cavemem.transfer.merge import Merger
from cavemem.transfer.sink import Report, Sink
from cavemem.transfer.values import text_in, texts_in

_FETCHED = 100  # rows at a time; each may have a megabyte
_BATCH_CHARACTERS = 2_000_000
_NEW = f"FROM cavemem.mirrored WHERE mirror = %(mirror)s AND {cursor.IS_NEW}"
_LATEST = f"SELECT xid {_NEW} ORDER BY xid DESC LIMIT 1"
_CHANGED = f"""
WITH changed AS MATERIALIZED (SELECT key, project, session {_NEW} AND writer != %(writer)s),
     sessions AS (SELECT project FROM cavemem.mirrored
                  WHERE mirror = %(mirror)s AND key IN (SELECT session FROM changed))
SELECT key, rank, project, format, body FROM cavemem.mirrored
WHERE mirror = %(mirror)s AND key IN (
    SELECT unnest(ARRAY[key, project, session]) FROM changed UNION SELECT project FROM sessions)
ORDER BY rank, ts, arrival
"""


class Parcel(NamedTuple):
    key: int
    rank: int
    project: int | None
    format: int
    body: str


def fetch(store: Store, server: Server, mirror: Mirror) -> Report:
    report = Report()
    with cursor.advancing(store, server, switch.CURSOR) as position:
        values = {"mirror": mirror.id, "writer": mirror.writer, **position.values}
        for (xid,) in server.execute(_LATEST, values).fetchall():
            position.passed(xid)
            batches = _batches(server, values)
            first = next(batches)
            if first:
                _merge(store, chain([first], batches), report)
    for problem in report.problems:
        log.write(store.home, "warn", "mirror", problem)
    return report


def _batches(server: Server, values: dict[str, Any]) -> Iterator[list[Parcel]]:
    batch: list[Parcel] = []
    size = 0
    with server.cursor("mirrored") as rows:
        rows.execute(_CHANGED, values)
        while fetched := rows.fetchmany(_FETCHED):
            batch += map(Parcel._make, fetched)
            size += sum(len(row[-1]) + 1 for row in fetched)
            if size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    yield batch


def _merge(store: Store, batches: Iterator[list[Parcel]], report: Report) -> None:
    kept_out: set[int] = set()  # the keys of projects
    with Sink(store.home, report, mirror=True) as sink:
        merger = Merger(sink)
        merger.take({"type": "cavemem", "format": export.FORMAT})
        for batch in batches:
            for parcel in batch:
                if parcel.format > export.FORMAT:
                    raise TeamError(
                        "Another of your machines has a newer cavemem. Upgrade this one."
                    )
                try:
                    _take(store, merger, parcel, kept_out)
                except (ValueError, RecursionError) as error:
                    report.skip(f"a row of the mirror cannot be read: {error}")
            sink.commit()  # the server may take its time, and hooks need the lock
        merger.finish()


def _take(store: Store, merger: Merger, parcel: Parcel, kept_out: set[int]) -> None:
    if parcel.rank == Rank.TOMBSTONE and not parcel.body:  # a dated one has a row
        merger.take(export.tombstone_row([parcel.key]))
        return
    row = json.loads(parcel.body)
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    if parcel.rank == Rank.PROJECT and not _may_come(store, row):
        kept_out.add(parcel.key)
    elif parcel.project not in kept_out:
        merger.take(row)


def _may_come(store: Store, project: dict[str, Any]) -> bool:
    """The settings may name the project by its path here, which the other machine does not know."""
    paths, remotes = texts_in(project, "paths"), texts_in(project, "remotes")
    here = {store.projects.with_uuid(text_in(project, "uuid"))}
    here |= {store.projects.with_remote(remote) for remote in remotes}
    for known in store.projects.every():
        if known.id in here:
            paths += known.paths
    return switch.may_pass(store, places_of(text_in(project, "name"), paths, remotes))
