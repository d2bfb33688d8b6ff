"""Importing the IDEs' transcripts: only what is new, and the current project's latest first."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import cast

from cavemem.base import clock, ids
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.importers import late_sessions, old_records, ordering, preparing
from cavemem.importers.filing import Filer
from cavemem.importers.ordering import Batch, Due
from cavemem.importers.pool import Crashed, Pool
from cavemem.importers.preparing import Entry, Job, Opening, Preparer, Result, Unreadable
from cavemem.plugin.transcripts import Transcript
from cavemem.store import Store
from cavemem.store.database import FORMAT
from cavemem.store.transcripts import Position
from cavemem.transfer.sink import Report, Sink
from cavemem.work import tasks

_CAPTURE_SETTINGS = ("capture.enabled", "capture.excludeProjects", "capture.includeProjects")
_WORTH_PROCESSES = 4_000_000  # bytes; less is read before they would have started
_OPENING_COST = 20_000  # of any transcript, in bytes that take as long

Advance = Callable[[int], object]
Progress = Callable[[int], AbstractContextManager[Advance]]  # it is told the bytes to be read


def read(
    home: Home,
    found: Iterable[tuple[str, Transcript]],
    lister: Callable[[str], Iterable[Transcript]] | None = None,
    strangers: Iterable[str] = (),
    progress: Progress = lambda total: nullcontext(lambda done: None),
) -> Report:
    """`found` pairs each transcript with its IDE's id.

    With a `lister`, which gives an IDE's transcripts in any process, others help to read. The readers
    of `strangers`, the IDEs whose adapters are not ours, then always run there, in case they crash.
    """
    with Sink(home) as sink:
        run = _Import(sink)
        due = {one.job: one for one in run.what_is_new(found)}
        total = sum(one.size for one in due.values())
        is_helped = total > _WORTH_PROCESSES or not {job.ide for job in due}.isdisjoint(strangers)

        def do(job: Job) -> Iterator[Result]:
            return preparing.do(job, due[job._replace(only_opening=False)].transcript)

        remote = Preparer(home, lister) if lister and is_helped else None
        with Pool(do, remote, preparing.size_of, sink.commit) as pool, progress(total) as advance:
            run.read(list(due.values()), pool, advance)
        for store in sink.existing_stores():
            old_records.mend(sink, store)
    return sink.report


class _Import:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._filer = Filer(sink)
        self._destination = self._describe_destination()

    def _describe_destination(self) -> str:
        """Transcripts are read anew when other projects are captured, or a store is new or upgraded."""
        settings = [self._sink.home.settings[key] for key in _CAPTURE_SETTINGS]
        identities = []
        for store in self._sink.every_store():
            if not store.variables["identity"]:
                variables = self._sink.use(store).variables
                variables["identity"] = variables["identity"] or ids.uuid7(clock.now())
            identities.append(store.variables["identity"])
        self._sink.commit()
        return ids.slug(json.dumps([FORMAT, *settings]), *identities)

    def what_is_new(self, found: Iterable[tuple[str, Transcript]]) -> Iterator[Due]:
        positions = self._sink.main_store().transcripts
        listed: Counter[tuple[str, str]] = Counter()
        for ide, transcript in found:
            namesakes = listed[ide, transcript.name]
            listed[ide, transcript.name] += 1
            stamp, offset = positions.position(f"{self._destination} {transcript.name}")
            if not transcript.stamp or stamp != transcript.stamp:
                start = offset if transcript.read_from and offset <= transcript.size else 0
                yield Due(Job(ide, transcript.name, namesakes, start), transcript)

    def read(self, found: list[Due], pool: Pool[Job, Result], advance: Advance) -> None:
        jobs = [due.job._replace(only_opening=True) for due in found]
        opened = []
        for due, results in zip(found, pool.run(jobs, [1] * len(jobs)), strict=True):
            (opening,) = _unless_crashed(results)
            opened.append(due._replace(opening=opening) if isinstance(opening, Opening) else due)
        batches = ordering.batches(opened, locate(os.getcwd()))
        queue = [due for batch in batches for session in batch for due in session]
        coming = pool.run([due.job for due in queue], [due.size + _OPENING_COST for due in queue])
        for batch in batches:
            self._read_batch(batch, coming, advance)

    def _read_batch(
        self, batch: Batch, coming: Iterator[Iterator[Result]], advance: Advance
    ) -> None:
        new: dict[Store, list[int]] = {}
        for session in batch:
            for due in session:
                self._read_transcript(due, next(coming), advance)
            # Here it is done while the other processes read on.
            for store, key in self._filer.touched:
                if store.states.get(key) is None:
                    new.setdefault(store, []).append(key)
                tasks.update(
                    self._sink.use(store), list(filter(None, [store.sessions.by_key(key)]))
                )
            self._filer.touched.clear()
        self._filer.gates.end_batch()
        for store, keys in new.items():
            late_sessions.reconsider_followers(self._sink.use(store), keys)
        self._sink.commit()

    def _read_transcript(self, due: Due, results: Iterator[Result], advance: Advance) -> None:
        entries = cast(Iterator[Entry], _unless_crashed(results))
        offset = self._filer.transcript(due, _counting(due, entries, advance))
        if offset is not None and due.transcript.stamp:
            positions = self._sink.use(self._sink.main_store()).transcripts
            name = f"{self._destination} {due.transcript.name}"
            positions.note(name, Position(due.transcript.stamp, offset))


def _unless_crashed(results: Iterator[Result]) -> Iterator[Result]:
    try:
        yield from results
    except Crashed as error:
        yield Unreadable(str(error))


def _counting(due: Due, entries: Iterator[Entry], advance: Advance) -> Iterator[Entry]:
    """The bar moves within a long transcript too."""
    counted = due.job.start
    for entry in entries:
        if isinstance(entry, int) and counted < entry <= due.transcript.size:
            advance(entry - counted)
            counted = entry
        yield entry
    advance(due.transcript.size - counted)
