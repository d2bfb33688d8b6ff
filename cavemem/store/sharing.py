"""Which records are on the team's server, and which of them have changes that wait to be sent."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cavemem.store import records
from cavemem.store.database import Queries
from cavemem.store.fields import pack
from cavemem.store.model import WRITTEN, Record

SCANNED = "team scanned"  # the variable that says up to which id the sharing rule has looked
_SELECT = "SELECT uuid, remote, mine, changes FROM shared"


class Link(NamedTuple):
    uuid: str
    remote: str
    mine: bool
    changes: int


class Sharing(Queries):
    def link(self, uuid: str, remote: str, mine: bool, changes: int) -> None:
        """The link keeps the record's id, by which it can be withdrawn after it has been pruned."""
        insert = """INSERT OR IGNORE INTO shared (uuid, remote, mine, changes, record)
                    VALUES (?1, ?2, ?3, ?4, (SELECT id FROM records WHERE uuid = ?1))"""
        self._db.run(insert, (uuid, remote, mine, changes))

    def pruned(self, reference: str) -> Link | None:
        """The link of one's own shared record that is no longer stored here, by its id or its UUID."""
        name = reference.strip().lower()
        query = f"""{_SELECT} WHERE mine AND (uuid = ? OR CAST(record AS TEXT) = ?)
                    AND uuid NOT IN (SELECT uuid FROM records)"""
        for row in self._db.rows(query, (name, name.removeprefix("mem_").removeprefix("#"))):
            return Link(*row)
        return None

    def set_aside(self, link: Link, problem: str) -> None:
        """The server refuses the record. Its next change is tried again."""
        self.mark_sent(link)
        self._db.run("UPDATE shared SET problem = ? WHERE uuid = ?", (problem, link.uuid))

    def problems(self) -> list[tuple[int, str]]:
        """Each record that was set aside and has not been replaced since, and why."""
        query = """SELECT id, problem FROM shared INDEXED BY shared_set_aside JOIN records USING (uuid)
                   WHERE problem IS NOT NULL AND superseded_by IS NULL ORDER BY id"""
        return self._db.rows(query)

    def link_of(self, uuid: str) -> Link | None:
        for row in self._db.rows(f"{_SELECT} WHERE uuid = ?", (uuid,)):
            return Link(*row)
        return None

    def has_links(self, project: int) -> bool:
        query = "SELECT 1 FROM shared JOIN records USING (uuid) WHERE project = ?"
        return self._db.exists(query, (project,))

    def note_change_of(self, uuid: str) -> None:
        self._db.run("UPDATE shared SET changes = changes + 1 WHERE uuid = ?", (uuid,))

    def note_change(self, record: Record) -> None:
        self.note_change_of(record.uuid)
        # If the change confirmed it, the sharing rule must look at it again.
        rescan = "UPDATE notes SET value = min(CAST(value AS INTEGER), ?) WHERE name = ?"
        self._db.run(rescan, (record.id - 1, SCANNED))

    def candidates(self, projects: Iterable[int], after: int) -> Iterator[Record]:
        """The confirmed knowledge of these projects that was written here, after a record's id."""
        # The unary plus keeps SQLite from preferring an index to the range of ids.
        clause = """WHERE r.id > ? AND +r.project IN (SELECT value FROM json_each(?))
                    AND r.origin != 'team' AND r.status = 'confirmed'
                    AND +r.kind IN (SELECT value FROM json_each(?))"""
        return records.stream(self._db, clause, (after, pack(list(projects)), pack(WRITTEN)))

    def own_tasks(self) -> list[Record]:
        """The hand-offs that this member has shared."""
        clause = """WHERE r.id IN (SELECT id FROM records WHERE session IS NULL AND kind = 'summary')
                    AND r.uuid IN (SELECT uuid FROM shared WHERE mine)"""
        return [record for record in records.select(self._db, clause) if record.is_shared_task]

    def received(self) -> list[int]:
        """The ids of the records that came from colleagues."""
        return self._db.column("SELECT id FROM records WHERE origin = 'team'")

    def waiting(self, after: str, limit: int) -> list[Link]:
        query = f"{_SELECT} WHERE changes > 0 AND uuid > ? ORDER BY uuid LIMIT ?"
        return [Link(*row) for row in self._db.rows(query, (after, limit))]

    def count_waiting(self) -> int:
        return int(self._db.value("SELECT count(*) FROM shared WHERE changes > 0"))

    def mark_sent(self, sent: Link) -> None:
        """A change that was made in the meantime still waits."""
        update = "UPDATE shared SET changes = max(changes - ?, 0), problem = NULL WHERE uuid = ?"
        self._db.run(update, (sent.changes, sent.uuid))

    def unlink_all(self) -> None:
        self._db.run("DELETE FROM shared")
        self._db.run("DELETE FROM notes WHERE name LIKE 'team %'")
