"""Vectors, which are derived and all of one model, and the queue of records that lack one.

Each is kept as int8, for exact scores. Its sign bits are also kept in a block of 1,024 consecutive
record ids, so that a million can be loaded and compared in milliseconds.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cavemem.base import clock, ids
from cavemem.store.database import Database
from cavemem.store.fields import pack
from cavemem.store.variables import Variables

BLOCK = 1024
_OWNER = struct.Struct("<i")  # a project's id plus one; zero marks an empty slot


class Vector(NamedTuple):
    project: int
    values: bytes
    signs: bytes


class Block(NamedTuple):
    version: int
    number: int
    owners: bytes
    signs: bytes


class Vectors:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._variables = Variables(db)

    def model(self) -> str:
        """The name of the model that made the vectors; empty if there are none."""
        return self._variables["model"]

    def generation(self) -> str:
        """A name that changes whenever all vectors are dropped."""
        return self._variables["generation"]

    def background(self) -> float:
        """How alike the model finds texts that are unrelated."""
        return float(self._variables["background"] or 0)

    def start_over(self, model: str, background: float) -> None:
        """Inside a transaction: drop every vector, and queue every record."""
        for table in ("vectors", "vector_blocks", "unembedded"):
            self._db.run(f"DELETE FROM {table}")
        self._db.run("INSERT INTO unembedded (id) SELECT id FROM records")
        self._variables["model"] = model
        self._variables["background"] = str(background)
        self._variables["generation"] = ids.uuid7(clock.now())

    def waiting(self, limit: int) -> list[int]:
        """The records that lack a vector. The newest come first, as they will be asked for first."""
        query = "SELECT id FROM unembedded WHERE NOT refused ORDER BY id DESC LIMIT ?"
        return self._db.column(query, (limit,))

    def set_aside(self, record: int) -> None:
        self._db.run("UPDATE unembedded SET refused = 1 WHERE id = ?", (record,))

    def backlog(self) -> tuple[int, int]:
        """How many records wait, and how many were set aside."""
        ((queued, refused),) = self._db.rows("SELECT count(*), total(refused) FROM unembedded")
        return queued - int(refused), int(refused)

    def put(self, found: Mapping[int, Vector]) -> None:
        """Inside a transaction. A record that was forgotten in the meantime gets no vector."""
        kept: dict[int, Vector | None] = {}
        for id_, vector in found.items():
            if self._db.run("DELETE FROM unembedded WHERE id = ?", (id_,)).rowcount:
                self._db.run("REPLACE INTO vectors VALUES (?, ?)", (id_, vector.values))
                kept[id_] = vector
        for number in {id_ // BLOCK for id_ in kept}:
            slots = {id_ % BLOCK: vector for id_, vector in kept.items() if id_ // BLOCK == number}
            self._write_block(number, slots)

    def drop(self, record: int) -> None:
        self._db.run("DELETE FROM unembedded WHERE id = ?", (record,))
        if self._db.run("DELETE FROM vectors WHERE id = ?", (record,)).rowcount:
            self._write_block(record // BLOCK, {record % BLOCK: None})

    def values_of(self, records: Iterable[int]) -> dict[int, bytes]:
        query = "SELECT id, vector FROM vectors WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(query, (pack(list(records)),)))

    def block_count(self) -> int:
        return int(self._db.value("SELECT ifnull(max(block) + 1, 0) FROM vector_blocks"))

    def blocks_since(self, version: int, count: int) -> Iterator[Block]:
        """Those of the first `count` blocks that were written after a version."""
        query = """SELECT version, block, owners, signs FROM vector_blocks
                   WHERE version > ? AND block < ? ORDER BY version"""
        return map(Block._make, self._db.stream(query, (version, count)))

    def _write_block(self, number: int, slots: Mapping[int, Vector | None]) -> None:
        stored = self._db.rows("SELECT owners, signs FROM vector_blocks WHERE block = ?", (number,))
        if stored:
            owners, signs = map(bytearray, stored[0])
            width = len(signs) // BLOCK
        else:
            width = max((len(vector.signs) for vector in slots.values() if vector), default=0)
            owners, signs = bytearray(BLOCK * _OWNER.size), bytearray(BLOCK * width)
        for slot, vector in slots.items():
            owner, bits = 0, bytes(width)
            if vector:
                owner, bits = vector.project + 1, vector.signs
            _OWNER.pack_into(owners, slot * _OWNER.size, owner)
            signs[slot * width : (slot + 1) * width] = bits
        # Each write gets a new version, by which a running server knows what to load again.
        self._db.run("REPLACE INTO vector_blocks VALUES (NULL, ?, ?, ?)", (number, owners, signs))
