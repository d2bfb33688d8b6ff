"""Forgetting for good."""

from cavemem.base.ids import digest
from cavemem.store import records, sharing
from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Draft, Record


def content_key(session: str | None, content: Draft | Record) -> int:
    """Knows an event again when it comes by another way, such as a transcript. A tool call counts
    by what was asked, since the two ways may word its outcome differently."""
    text = content.text[: content.fields.get("output_at")].partition("\n[failed")[0]
    return digest("content", session or "", content.kind, " ".join(text.split()))


def forget(db: Database, record: Record) -> None:
    """Delete it, and keep only digests, by which an import knows not to bring it back."""
    records.delete(db, record)
    sharing.note_change(db, record.uuid, record.id)
    keys = [digest(record.uuid), record.event_key]
    if record.kind in CAPTURED:  # a fork's transcript repeats it at its time, in another session
        keys += [content_key(record.session, record), content_key(str(record.ts), record)]
    db.executemany(
        "INSERT OR IGNORE INTO forgotten VALUES (?)", [(k,) for k in keys if k is not None]
    )


def was_forgotten(db: Database, session: str, draft: Draft) -> bool:
    keys = content_key(session, draft), content_key(str(draft.ts), draft)
    return db.execute("SELECT 1 FROM forgotten WHERE key IN (?, ?)", keys).fetchone() is not None


def uuid_was_forgotten(db: Database, uuid: str) -> bool:
    return (
        db.execute("SELECT 1 FROM forgotten WHERE key = ?", (digest(uuid),)).fetchone() is not None
    )


def wipe(db: Database) -> bool:
    """Get deleted text out of the files' bytes. False if a reader keeps the WAL from emptying.

    The index keeps a deleted row's words until its segments are merged, and `secure_delete`
    misses the copies that rebalancing leaves in a page's free space.
    """
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
