"""What has changed here since it was last sent to the member's mirror.

Triggers fill the table, so no way of changing the store can forget to. They exist only while the
mirror is on.
"""

from typing import Literal, NamedTuple

from cavemem.store.database import Queries

Subject = Literal["record", "session", "tombstone", "dated tombstone"]

_NOTICED = "outbox noticed"  # the variable with the last entry for which a sync was queued
_TRIGGERS: dict[str, tuple[str, Subject, str]] = {
    "outbox_added": ("INSERT ON records", "record", "id"),
    "outbox_changed": ("UPDATE ON records", "record", "id"),
    "outbox_forgotten": ("INSERT ON forgotten", "tombstone", "key"),
    "outbox_dated": ("INSERT ON dated_tombstones", "dated tombstone", "id"),
    "outbox_ended": (
        "UPDATE ON sessions WHEN NEW.ended_at IS NOT OLD.ended_at OR NEW.continues IS NOT OLD.continues",
        "session",
        "key",
    ),
}


class Change(NamedTuple):
    number: int
    subject: Subject
    id: int


class Outbox(Queries):
    def is_open(self) -> bool:
        query = "SELECT 1 FROM sqlite_schema WHERE type = 'trigger' AND name = 'outbox_added'"
        return self._db.exists(query)

    def open(self) -> None:
        """Inside a transaction: queue all that is stored, and from now on each change."""
        self.close()
        for name, (event, subject, column) in _TRIGGERS.items():
            insert = f"INSERT INTO outbox (subject, id) VALUES ('{subject}', NEW.{column})"
            self._db.run(f"CREATE TRIGGER {name} AFTER {event} BEGIN {insert}; END")
        self._db.run("INSERT INTO outbox (subject, id) SELECT 'tombstone', key FROM forgotten")
        self._db.run(
            "INSERT INTO outbox (subject, id) SELECT 'dated tombstone', id FROM dated_tombstones"
        )
        self._db.run(
            "INSERT INTO outbox (subject, id) SELECT 'record', id FROM records ORDER BY id"
        )

    def close(self) -> None:
        """Inside a transaction."""
        for name in _TRIGGERS:
            self._db.run(f"DROP TRIGGER IF EXISTS {name}")
        self._db.run("DELETE FROM outbox")

    def after(self, number: int, limit: int) -> list[Change]:
        query = "SELECT number, subject, id FROM outbox WHERE number > ? ORDER BY number LIMIT ?"
        return [Change(*row) for row in self._db.rows(query, (number, limit))]

    def remove(self, changes: list[Change]) -> None:
        rows = ((change.number,) for change in changes)
        self._db.run_many("DELETE FROM outbox WHERE number = ?", rows)

    def take_back(self, record: int) -> None:
        """In the transaction that stored a record which came from the mirror."""
        delete = """DELETE FROM outbox WHERE number = (SELECT max(number) FROM outbox)
                    AND subject = 'record' AND id = ?"""
        self._db.run(delete, (record,))

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM (SELECT DISTINCT subject, id FROM outbox)"))

    def has_news(self) -> bool:
        query = """SELECT 1 FROM outbox WHERE number >
                   ifnull((SELECT CAST(value AS INTEGER) FROM notes WHERE name = ?), 0)"""
        return self._db.exists(query, (_NOTICED,))

    def mark_noticed(self) -> None:
        self._db.run("REPLACE INTO notes SELECT ?, ifnull(max(number), 0) FROM outbox", (_NOTICED,))
