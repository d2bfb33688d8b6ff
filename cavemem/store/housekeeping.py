"""Choosing records past their retention, and joining projects."""

from cavemem.store import index, knowledge, projects, records, vectors
from cavemem.store.database import Database


def older_than(db: Database, kinds: tuple[str, ...], ts: int) -> list[int]:
    query = "SELECT id FROM records WHERE kind IN (SELECT value FROM json_each(?)) AND ts < ?"
    return [row[0] for row in db.execute(query, (records.pack(kinds), ts))]


def beyond(db: Database, kinds: tuple[str, ...], kept: int) -> list[int]:
    """All but each project's newest; history goes before what stands."""
    query = """SELECT id FROM (
        SELECT id, row_number() OVER (
            PARTITION BY project ORDER BY superseded_by IS NULL DESC, ts DESC, id DESC) AS place
        FROM records WHERE kind IN (SELECT value FROM json_each(?))) WHERE place > ?"""
    return [row[0] for row in db.execute(query, (records.pack(kinds), kept))]


def merge(db: Database, source: int, into: int) -> int:
    """Inside a transaction. Returns how many records moved."""
    twins = """SELECT a.key, b.key FROM sessions a JOIN sessions b USING (id)
               WHERE a.project = ? AND b.project = ?"""
    for old, new in db.execute(twins, (source, into)).fetchall():
        for table in ("records", "injections"):
            db.execute(f"UPDATE {table} SET session = ? WHERE session = ?", (new, old))
        db.execute(
            "UPDATE sessions SET worked_at = (SELECT max(ts) FROM records WHERE session = ?1) WHERE key = ?1",
            (new,),
        )
        db.execute("DELETE FROM sessions WHERE key = ?", (old,))
    topical = []
    for record in records.stream(db, "WHERE r.project = ? ORDER BY r.id", (source,)):
        index.remove(db, record)
        topical += [record.id] if record.topic else []
    for record in records.stream(db, "WHERE r.project = ? ORDER BY r.id", (source,)):
        index.add(db, into, record.id, record)
        vectors.enqueue(db, record.id)  # its block names its project
    moved = db.execute("UPDATE records SET project = ? WHERE project = ?", (into, source)).rowcount
    for table in ("sessions", "aliases"):
        db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", (into, source))
    db.execute("UPDATE projects SET records = records + ? WHERE id = ?", (moved, into))
    projects.delete(db, source)
    for id_ in topical:
        knowledge.settle(db, records.by_ids(db, [id_])[0])
    return moved
