"""Adding and reading records."""

import json
from collections.abc import Iterable, Iterator, Sequence

from cavemem.base.ids import digest
from cavemem.store import index, sharing, vectors
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Cleared, Record

_SELECT = """
SELECT r.id, r.uuid, r.project, r.session, s.id, s.ide, r.kind, r.origin, r.status, r.ts, r.topic,
       r.superseded_by, r.event_key, r.fields, r.text
FROM records r LEFT JOIN sessions s ON s.key = r.session
"""
_INSERT = """
INSERT INTO records
    (uuid, project, session, kind, origin, status, ts, topic, event_key, fields, text, id)
SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12
WHERE NOT EXISTS (SELECT 1 FROM records WHERE uuid = ?1 OR event_key = ?9)
  AND NOT EXISTS (SELECT 1 FROM forgotten WHERE key = ?9 OR key = ?13)
"""


def add(
    db: Database, project: int, session: int | None, draft: Cleared, id_: int | None = None
) -> int | None:
    """Store the record inside a transaction. Returns its id, or None if it is known or forgotten."""
    cursor = db.execute(
        _INSERT,
        (draft.uuid, project, session, draft.kind, draft.origin, draft.status, draft.ts,
         draft.topic, draft.event_key, pack(draft.fields), draft.text, id_, digest(draft.uuid)),
    )  # fmt: skip
    if not cursor.rowcount or cursor.lastrowid is None:
        return None
    index.add(db, project, cursor.lastrowid, draft)
    vectors.enqueue(db, cursor.lastrowid)
    db.execute("UPDATE projects SET records = records + 1 WHERE id = ?", (project,))
    if draft.kind in CAPTURED:
        worked = """UPDATE sessions SET worked_at = max(ifnull(worked_at, 0), ?1),
                    seen_at = max(seen_at, ?1) WHERE key = ?2"""
        db.execute(worked, (draft.ts, session))
    return cursor.lastrowid


def last_id(db: Database) -> int:
    """The highest ever given out."""
    query = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'records'"
    return int(db.execute(query).fetchone()[0])


def supersede(db: Database, old: int, new: int | None) -> None:
    db.execute("UPDATE records SET superseded_by = ? WHERE id = ?", (new, old))


def rewrite(db: Database, old: Record, new: Cleared, spread: bool = True) -> None:
    """New content under the same ids. If the record is shared, `spread` has the change sent."""
    if spread:
        sharing.note_change(db, old.uuid, old.id)
    index.remove(db, old)
    update = "UPDATE records SET kind = ?, status = ?, topic = ?, fields = ?, text = ? WHERE id = ?"
    db.execute(update, (new.kind, new.status, new.topic, pack(new.fields), new.text, old.id))
    index.add(db, old.project, old.id, new)
    if new.text != old.text:
        vectors.enqueue(db, old.id)


def delete(db: Database, record: Record) -> None:
    """What it had superseded passes to its own successor, or is current again."""
    if db.execute("DELETE FROM records WHERE id = ?", (record.id,)).rowcount:
        index.remove(db, record)
        vectors.drop(db, record.id)
        db.execute("UPDATE projects SET records = records - 1 WHERE id = ?", (record.project,))
        heirs = """UPDATE records SET superseded_by = (SELECT id FROM records WHERE id = ?)
                   WHERE superseded_by = ?"""
        db.execute(heirs, (record.superseded_by, record.id))


def pack(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def stream(db: Database, clause: str, values: Sequence[object] = ()) -> Iterator[Record]:
    """`clause` is SQL of ours about the record `r` and its session `s`, never the user's text."""
    for row in db.execute(_SELECT + clause, values):
        yield Record._make((*row[:-2], json.loads(row[-2]) if len(row[-2]) > 2 else {}, row[-1]))


def select(db: Database, clause: str, values: Sequence[object] = ()) -> list[Record]:
    return list(stream(db, clause, values))


def by_ids(db: Database, ids: Iterable[int]) -> list[Record]:
    return select(db, "WHERE r.id IN (SELECT value FROM json_each(?))", (pack(list(ids)),))


def find(db: Database, reference: int | str) -> Record | None:
    """By `12`, `#12`, `mem_12` or UUID."""
    name = str(reference).strip().lower()
    number = name.removeprefix("mem_").removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) < 19:
        return next(iter(by_ids(db, [int(number)])), None)
    return next(iter(select(db, "WHERE r.uuid = ?", (name,))), None)


def has_event(db: Database, key: int) -> bool:
    return db.execute("SELECT 1 FROM records WHERE event_key = ?", (key,)).fetchone() is not None


def latest(db: Database, session: int, kind: str, limit: int) -> list[Record]:
    """The session's last records of a kind, oldest first."""
    clause = "WHERE r.session = ? AND r.kind = ? ORDER BY r.ts DESC, r.id DESC LIMIT ?"
    return select(db, clause, (session, kind, limit))[::-1]


def earliest(db: Database, session: int, kind: str, limit: int) -> list[Record]:
    clause = "WHERE r.session = ? AND r.kind = ? ORDER BY r.ts, r.id LIMIT ?"
    return select(db, clause, (session, kind, limit))


def following(db: Database, record: Record, kind: str, limit: int) -> list[Record]:
    """The next records of a kind in its session."""
    clause = """WHERE r.session = ? AND r.kind = ? AND (r.ts, r.id) > (?, ?)
                ORDER BY r.ts, r.id LIMIT ?"""
    return select(db, clause, (record.session_key, kind, record.ts, record.id, limit))


def answer_to(db: Database, prompt: Record) -> Record | None:
    until = next((later.ts for later in following(db, prompt, "prompt", 1)), float("inf"))
    answers = following(db, prompt, "answer", 5)
    return next((a for a in answers if a.ts <= until and "agent" not in a.fields), None)


def ids_in_order(db: Database, session: str) -> list[int]:
    query = """SELECT id FROM records WHERE session IN (SELECT key FROM sessions WHERE id = ?)
               ORDER BY ts, id"""
    return [row[0] for row in db.execute(query, (session,))]


def count(db: Database, project: int | None = None) -> int:
    """Of a project, or of all; global records count in both."""
    query = """SELECT (SELECT total(records) FROM projects WHERE ?1 IS NULL OR id = ?1)
                    + (SELECT count(*) FROM records WHERE project = 0)"""
    return int(db.execute(query, (project,)).fetchone()[0])
