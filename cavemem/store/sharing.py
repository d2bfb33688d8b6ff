"""Which records are on the team's server, and which of them have changes that wait."""

from typing import NamedTuple

from cavemem.store.database import Database

SCANNED = "team scanned"  # the note that says up to which id the sharing rule has looked


class Link(NamedTuple):
    uuid: str
    remote: str
    mine: bool
    changes: int


def link(db: Database, uuid: str, remote: str, mine: bool, changes: int) -> None:
    db.execute("INSERT OR IGNORE INTO shared VALUES (?, ?, ?, ?)", (uuid, remote, mine, changes))


def link_of(db: Database, uuid: str) -> Link | None:
    row = db.execute("SELECT * FROM shared WHERE uuid = ?", (uuid,)).fetchone()
    return Link(*row) if row else None


def note_change(db: Database, uuid: str, id_: int) -> None:
    db.execute("UPDATE shared SET changes = changes + 1 WHERE uuid = ?", (uuid,))
    # Once confirmed, the rule may want it after all.
    rescan = "UPDATE notes SET value = min(CAST(value AS INTEGER), ?) WHERE name = ?"
    db.execute(rescan, (id_ - 1, SCANNED))


def waiting(db: Database, after: str, limit: int) -> list[Link]:
    query = "SELECT * FROM shared WHERE changes > 0 AND uuid > ? ORDER BY uuid LIMIT ?"
    return [Link(*row) for row in db.execute(query, (after, limit))]


def count_waiting(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM shared WHERE changes > 0").fetchone()[0])


def mark_sent(db: Database, sent: Link) -> None:
    """A change that was made meanwhile still waits."""
    db.execute(
        "UPDATE shared SET changes = max(changes - ?, 0) WHERE uuid = ?", (sent.changes, sent.uuid)
    )


def unlink_all(db: Database) -> None:
    db.execute("DELETE FROM shared")
    db.execute("DELETE FROM notes WHERE name LIKE 'team %'")
