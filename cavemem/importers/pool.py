"""Doing jobs in other processes, and getting each one's results in order, as they come.

`concurrent.futures` gives a job's result whole, and loses every job when one process dies. A
transcript can be larger than memory, and its reader may be a stranger's.
"""

import gc
import heapq
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from queue import Empty, Queue
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from cavemem.base.errors import CavememError

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_PROCESSES = 3  # the one writer cannot keep up with more
_CHUNK_BYTES = 200_000
_CHUNKS_AHEAD = 80  # of each process
_PATIENCE_SECONDS = 0.05
_OBJECTS_PER_COLLECTION = 50_000  # few of them are in cycles, and looking for those takes long
_NICENESS = 15  # hooks and the writer go first


class Crashed(CavememError):
    def __init__(self) -> None:
        super().__init__("its reader crashed")


class _Chunk(NamedTuple):
    results: list[Any]
    then: Literal["more", "done", "failed"]


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool(Generic[Job, Result]):
    """Use it in a `with` block. With `remote` None, the jobs are done in this process.

    `remote` is a copy of `local` that can be pickled. `size_of` a result is roughly its bytes.
    `before_waiting` is called when a result is slow to come.
    """

    def __init__(
        self,
        local: Callable[[Job], Iterable[Result]],
        remote: Callable[[Job], Iterable[Result]] | None,
        size_of: Callable[[Result], int],
        before_waiting: Callable[[], object],
    ) -> None:
        self._local, self._remote = local, remote
        self._size_of, self._before_waiting = size_of, before_waiting
        self._processes: list[_Process] = []

    def __enter__(self) -> Self:
        self._thresholds = gc.get_threshold()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        return self

    def __exit__(self, *_: object) -> None:
        gc.set_threshold(*self._thresholds)
        for process in self._processes:
            process.stop()

    def run(self, jobs: Sequence[Job], costs: Sequence[int]) -> Iterator[Iterator[Result]]:
        """Read each job's results to their end before the next. They raise Crashed if it did."""
        if self._remote is None:
            yield from (iter(self._local(job)) for job in jobs)
            return
        while len(self._processes) < min(cores(), _MAX_PROCESSES, len(jobs)):
            self._processes.append(_Process(self._remote, self._size_of))
        places = _shared_out(costs, len(self._processes))

        def hand_out(place: int, start: int) -> None:
            own = [job for job, at in zip(jobs[start:], places[start:], strict=True) if at == place]
            self._processes[place].give(own)

        for place in range(len(self._processes)):
            hand_out(place, 0)
        for number, (job, place) in enumerate(zip(jobs, places, strict=True)):
            yield self._results(job, self._processes[place])
            if self._processes[place].has_died:
                self._processes[place].stop()
                self._processes[place] = _Process(self._remote, self._size_of)
                hand_out(place, number + 1)

    def _results(self, job: Job, process: "_Process") -> Iterator[Result]:
        given, then = 0, "more"
        while then == "more":
            results, then = process.next_chunk(self._before_waiting)
            given += len(results)
            yield from results
        if then == "failed":  # such as on a result that cannot be pickled
            yield from islice(self._local(job), given, None)


def _shared_out(costs: Sequence[int], count: int) -> list[int]:
    """For each job, the process that has least to do before it."""
    loads = [(0, place) for place in range(count)]
    places = []
    for cost in costs:
        load, place = loads[0]
        heapq.heapreplace(loads, (load + cost, place))
        places.append(place)
    return places


class _Process:
    def __init__(self, work: Callable[[Any], Iterable[Any]], size_of: Callable[[Any], int]) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit the store's locks
        jobs, self._jobs = context.Pipe(duplex=False)
        self._results, results = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_serve, args=(work, size_of, jobs, results), daemon=True
        )
        with jobs, results, _fit_for_a_child():
            self._process.start()
        self._chunks: Queue[bytes | None] = Queue(_CHUNKS_AHEAD)
        threading.Thread(target=self._receive, daemon=True).start()
        self._is_ready = self.has_died = False

    def give(self, jobs: list[Any]) -> None:
        with suppress(OSError):  # its death is noticed when a result is due
            self._jobs.send(jobs)

    def next_chunk(self, before_waiting: Callable[[], object]) -> _Chunk:
        while True:
            try:
                data = self._chunks.get(timeout=_PATIENCE_SECONDS)
            except Empty:
                before_waiting()
                continue
            if data is None and not self._is_ready:
                raise CavememError("A process for reading could not start. Run `cavemem doctor`.")
            if data is None:
                self.has_died = True
                raise Crashed
            if self._is_ready:
                chunk: _Chunk = pickle.loads(data)
                return chunk
            self._is_ready = True

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._jobs.close()
        with suppress(Empty):  # so that the thread can end
            while True:
                self._chunks.get_nowait()

    def _receive(self) -> None:
        """The results wait here, not in the process, so that a crash loses none of an earlier job."""
        with self._results, suppress(EOFError, OSError):
            while True:
                self._chunks.put(self._results.recv_bytes())
        self._chunks.put(None)


@contextmanager
def _fit_for_a_child() -> Iterator[None]:
    """It must not import a module from the working directory, nor report Ctrl-C itself."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        os.environ["PYTHONSAFEPATH"] = before
        if not before:
            del os.environ["PYTHONSAFEPATH"]


def _serve(
    work: Callable[[Any], Iterable[Any]], size_of: Callable[[Any], int], jobs: Any, results: Any
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_importer, daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(EOFError, OSError):  # the importer has gone
        results.send_bytes(b"ready")
        while True:
            for job in jobs.recv():
                for data in _chunks(work, size_of, job):
                    results.send_bytes(data)


def _end_with_the_importer() -> None:
    """It may have been killed while a reader hangs."""
    if importer := multiprocessing.parent_process():
        importer.join()
        os._exit(0)


def _chunks(
    work: Callable[[Any], Iterable[Any]], size_of: Callable[[Any], int], job: Any
) -> Iterator[bytes]:
    found, size = [], 0
    try:
        for result in work(job):
            found.append(result)
            size += size_of(result)
            if size > _CHUNK_BYTES:
                yield pickle.dumps(_Chunk(found, "more"))
                found, size = [], 0
        yield pickle.dumps(_Chunk(found, "done"))
    except Exception:
        yield pickle.dumps(_Chunk([], "failed"))
