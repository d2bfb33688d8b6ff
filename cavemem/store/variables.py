"""A few named values that belong to the store, such as the vectors' model and the sync's position."""

from cavemem.store.database import Queries

# The records up to this id were stored by an older version, and may be duplicates or notices.
UNCHECKED = "unchecked up to"


class Variables(Queries):
    def __getitem__(self, name: str) -> str:
        """The value, or an empty string if it was never set."""
        return str(self._db.value("SELECT value FROM notes WHERE name = ?", (name,)) or "")

    def __setitem__(self, name: str, value: str) -> None:
        if self[name] != value:  # an unchanged value needs no write lock
            self._db.run("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def replace(self, name: str, old: str, new: str) -> bool:
        """Set the value only if no other process has changed it."""
        update = "UPDATE notes SET value = ? WHERE name = ? AND value = ?"
        return bool(self._db.run(update, (new, name, old)).rowcount)
