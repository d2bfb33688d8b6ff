"""A few named values that belong to the store: the vectors' model, and how far sync has come."""

from cavemem.store.database import Database


def get(db: Database, name: str) -> str:
    row = db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else ""


def put(db: Database, name: str, value: str) -> None:
    if get(db, name) != value:
        db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))
