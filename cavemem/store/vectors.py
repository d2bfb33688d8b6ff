"""Vectors, which are derived and all of one model, and the queue of records that lack one.

Each is kept as int8, for exact scores. Its sign bits also stand in a block of 1,024 consecutive
record ids, so that a million can be loaded and compared in milliseconds.
"""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from cavemem.store import notes
from cavemem.store.database import Database

BLOCK = 1024
_OWNER = struct.Struct("<i")  # a project's id plus one; zero marks an empty slot


class Vector(NamedTuple):
    project: int
    values: bytes
    signs: bytes


def start_over(db: Database, model: str, background: float) -> None:
    """Inside a transaction: drop every vector, and queue every record."""
    for table in ("vectors", "vector_blocks", "unembedded"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO unembedded (id) SELECT id FROM records")
    notes.put(db, "model", model)
    notes.put(db, "background", str(background))


def enqueue(db: Database, record: int) -> None:
    db.execute("REPLACE INTO unembedded (id) VALUES (?)", (record,))


def waiting(db: Database, limit: int) -> list[int]:
    """The newest first: they are the ones that will be asked for."""
    query = "SELECT id FROM unembedded WHERE NOT refused ORDER BY id DESC LIMIT ?"
    return [row[0] for row in db.execute(query, (limit,))]


def set_aside(db: Database, record: int) -> None:
    db.execute("UPDATE unembedded SET refused = 1 WHERE id = ?", (record,))


def backlog(db: Database) -> tuple[int, int]:
    """How many wait, and how many were set aside."""
    queued, refused = db.execute("SELECT count(*), total(refused) FROM unembedded").fetchone()
    return queued - int(refused), int(refused)


def put(db: Database, found: Mapping[int, Vector]) -> None:
    """Inside a transaction. A record that was forgotten meanwhile gets none."""
    kept: dict[int, Vector | None] = {}
    for id_, vector in found.items():
        if db.execute("DELETE FROM unembedded WHERE id = ?", (id_,)).rowcount:
            db.execute("REPLACE INTO vectors VALUES (?, ?)", (id_, vector.values))
            kept[id_] = vector
    _write_slots(db, kept)


def drop(db: Database, record: int) -> None:
    db.execute("DELETE FROM unembedded WHERE id = ?", (record,))
    if db.execute("DELETE FROM vectors WHERE id = ?", (record,)).rowcount:
        _write_slots(db, {record: None})


def _write_slots(db: Database, slots: Mapping[int, Vector | None]) -> None:
    for number in {id_ // BLOCK for id_ in slots}:
        here = {id_ % BLOCK: vector for id_, vector in slots.items() if id_ // BLOCK == number}
        row = db.execute(
            "SELECT owners, signs FROM vector_blocks WHERE block = ?", (number,)
        ).fetchone()
        width = (
            len(row[1]) // BLOCK if row else max(len(v.signs) if v else 0 for v in here.values())
        )
        owners, signs = map(bytearray, row or (BLOCK * _OWNER.size, BLOCK * width))
        for slot, vector in here.items():
            _OWNER.pack_into(owners, slot * _OWNER.size, vector.project + 1 if vector else 0)
            signs[slot * width : (slot + 1) * width] = vector.signs if vector else bytes(width)
        # Each write gets a new version, by which a running server knows what to load again.
        db.execute("REPLACE INTO vector_blocks VALUES (NULL, ?, ?, ?)", (number, owners, signs))
