"""Comparing vectors. This needs numpy, of the `semantic` extra."""

import threading
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cavemem.store import Store
from cavemem.store.vectors import BLOCK, Vector

_RESCORED = 600  # nearest by sign bits, whose exact similarity is then worked out
_CHUNK = 64 * BLOCK  # compared at a time, to stay in the processor's cache


def unit(values: Sequence[float]) -> NDArray[np.float32]:
    array = np.asarray(values, dtype=np.float32)
    return array / np.float32(np.linalg.norm(array) or 1)


def pack(project: int, values: Sequence[float]) -> Vector:
    array = unit(values)
    scaled = np.round(array * (127 / (np.abs(array).max() or 1))).astype(np.int8)
    return Vector(project, scaled.tobytes(), _signs(array).tobytes())


def _signs(array: NDArray[np.float32]) -> NDArray[np.uint64]:
    packed = np.packbits(array > 0).tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), np.uint64)


class _Signs:
    """A store's sign bits in memory: a row per 64 dimensions, a column per record id."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.identity = ""
        self.version = 0
        self.owners: NDArray[np.int32] = np.zeros(0, np.int32)
        self.bits: NDArray[np.uint64] = np.zeros((0, 0), np.uint64)

    def refresh(self, store: Store, words: int) -> None:
        identity = store.vectors.generation()
        if identity != self.identity:
            self.identity, self.version = identity, 0
            self.owners, self.bits = np.zeros(0, np.int32), np.zeros((words, 0), np.uint64)
        count = store.vectors.block_count()
        more = count * BLOCK - len(self.owners)
        if more > 0:
            self.owners = np.pad(self.owners, (0, more))
            self.bits = np.pad(self.bits, ((0, 0), (0, more)))
        for block in store.vectors.blocks_since(self.version, count):
            columns = slice(block.number * BLOCK, (block.number + 1) * BLOCK)
            self.owners[columns] = np.frombuffer(block.owners, "<i4")
            self.bits[:, columns] = np.frombuffer(block.signs, np.uint64).reshape(BLOCK, words).T
            self.version = block.version

    def closest(self, wanted: NDArray[np.uint64], project: int | None) -> list[int]:
        far = 64 * len(wanted) + 1
        distance = np.empty(len(self.owners), np.uint16)
        for start in range(0, len(distance), _CHUNK):
            part = slice(start, start + _CHUNK)
            owners = self.owners[part]
            sums = np.bitwise_count(self.bits[:, part] ^ wanted[:, None]).sum(0, dtype=np.uint16)
            ours = owners > 0 if project is None else (owners == 1) | (owners == project + 1)
            distance[part] = np.where(ours, sums, far)
        within = np.bincount(distance, minlength=far + 1)[:far].cumsum()
        cutoff = min(int(np.searchsorted(within, _RESCORED)), far - 1)
        near = np.flatnonzero(distance <= cutoff)[::-1]
        found: list[int] = near[np.argsort(distance[near], kind="stable")[:_RESCORED]].tolist()
        return found


_loaded: dict[str, _Signs] = {}


class Query:
    """A query's vector, compared with the vectors of one store."""

    def __init__(self, store: Store, values: Sequence[float]) -> None:
        self._store = store
        self._vector = unit(values)
        self._signs = _loaded.setdefault(store.home.database, _Signs())
        self._background = store.vectors.background()

    def candidates(self, project: int | None) -> list[int]:
        """The ids of the records that are roughly nearest."""
        wanted = _signs(self._vector)
        with self._signs.lock:
            self._signs.refresh(self._store, len(wanted))
            return self._signs.closest(wanted, project)

    def similarity(self, ids: Iterable[int]) -> dict[int, float]:
        """For the records that have a vector: near 0 for unrelated text, and 1 for the same."""
        stored = self._store.vectors.values_of(ids)
        if not stored:
            return {}
        matrix = np.frombuffer(b"".join(stored.values()), np.int8).reshape(len(stored), -1)
        floats = matrix.astype(np.float32)
        cosines = (floats * self._vector).sum(1) / np.maximum(np.linalg.norm(floats, axis=1), 1)
        # Some models find all texts alike; on this scale, unrelated ones score near zero in any.
        scaled = (cosines - self._background) / (1 - self._background)
        return dict(zip(stored, scaled.tolist(), strict=True))
