"""Records written on purpose: which of them stand, and what supersedes what."""

from cavemem.store import records
from cavemem.store.database import Database
from cavemem.store.model import Cleared, Record

_CURRENT = "r.superseded_by IS NULL AND r.status = 'confirmed'"


def standing(db: Database, project: int, kinds: tuple[str, ...], limit: int) -> list[Record]:
    """Of the project and global, the newest first."""
    # The inner query stops early for each kind; one sort over all of them would read every row.
    inner = f"""SELECT id FROM records r WHERE project = owner.value AND kind = wanted.value
                AND {_CURRENT} ORDER BY ts DESC, id DESC LIMIT ?3"""
    query = f"""SELECT found.id FROM json_each(?1) owner, json_each(?2) wanted, records found
                WHERE found.id IN ({inner})"""
    found = db.execute(query, (records.pack(list({0, project})), records.pack(kinds), limit))
    ordered = sorted(records.by_ids(db, (row[0] for row in found)), key=lambda r: (r.ts, r.id))
    return ordered[::-1][:limit]


def rivals(db: Database, project: int, record: Record | Cleared) -> list[Record]:
    """What stands on the same topic. A question and an answer do not replace each other."""
    clause = f"""WHERE r.project = ? AND r.topic = ? COLLATE NOCASE AND {_CURRENT}
                 AND r.uuid != ? AND (r.kind = 'question') = ?"""
    return records.select(
        db, clause, (project, record.topic, record.uuid, record.kind == "question")
    )


def settle(db: Database, record: Record) -> list[int]:
    """Let the newest confirmed record on the topic supersede the rest. Returns those."""
    if record.status != "confirmed" or record.superseded_by:
        return []
    *older, newest = sorted(
        [record, *rivals(db, record.project, record)], key=lambda r: (r.ts, r.id)
    )
    for old in older:
        records.supersede(db, old.id, newest.id)
    return [old.id for old in older]


def resettle(db: Database, record: Record) -> None:
    """Work its topic's supersession out anew, from times and UUIDs alone, so that stores which
    got the same records in different orders agree."""
    clause = """WHERE r.project = ? AND r.topic = ? COLLATE NOCASE AND r.status != 'pending'
                AND (r.kind = 'question') = ? ORDER BY r.ts DESC, r.uuid DESC"""
    values = (record.project, record.topic, record.kind == "question")
    newer = None
    for found in records.select(db, clause, values) if record.topic else ():
        if found.superseded_by != newer:
            records.supersede(db, found.id, newer)
        newer = found.id


def with_resolution(text: str, resolution: str | None) -> str:
    return f"{text}\nResolution: {resolution}" if resolution else text


def without_resolution(record: Record) -> str:
    return record.text.removesuffix(with_resolution("", record.fields.get("resolution")))


def twin(db: Database, project: int, draft: Cleared) -> Record | None:
    """The same thing, said recently and still in force."""
    clause = """WHERE r.id IN (SELECT id FROM records WHERE project = ? AND kind = ?
                               ORDER BY ts DESC LIMIT 500)
                AND r.text = ? AND r.topic IS ? AND r.status IN ('confirmed', ?)
                AND r.superseded_by IS NULL"""
    found = records.select(db, clause, (project, draft.kind, draft.text, draft.topic, draft.status))
    return next((record for record in found if record.fields == draft.fields), None)


def current(db: Database, record: Record) -> Record:
    """The record that stands in its place today."""
    seen = {record.id}
    while record.superseded_by and record.superseded_by not in seen:
        seen.add(record.superseded_by)
        record = records.find(db, record.superseded_by) or record
    return record
