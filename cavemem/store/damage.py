"""Finding damage in a store."""

from contextlib import closing

from cavemem.base import clock
from cavemem.base.errors import StoreDamaged
from cavemem.base.home import Home
from cavemem.store import records
from cavemem.store.core import Store
from cavemem.store.database import LOCK_WAIT, Database
from cavemem.store.index import Index

_TABLES_WITH_TEXT = (
    "projects",
    "aliases",
    "checkouts",
    "sessions",
    "records",
    "injections",
    "shared",
    "notes",
    "tasks",
    "stretches",
    "profiles",
)
_PROBED_RECORDS = 5  # at each end of the store


def find(home: Home) -> str:
    """Say what is wrong with the store, if anything. Raises if it merely cannot be opened."""
    try:
        with Store.open(home), closing(Database(home.database, LOCK_WAIT)) as db:
            return _in_pages(db) or _in_values(db) or _in_index(db)
    except StoreDamaged as error:
        return error.reason


def _in_pages(db: Database) -> str:
    verdict: str = db.value("PRAGMA quick_check(1)")
    if verdict == "ok":
        return ""
    return " ".join(verdict.split())


def _in_values(db: Database) -> str:
    """SQLite's own check does not look inside a value."""
    for table in _TABLES_WITH_TEXT:
        for _ in db.stream(f"SELECT * FROM {table}"):  # raises at text that is not UTF-8
            pass
    query = "SELECT id FROM records WHERE NOT json_valid(fields) OR ts NOT BETWEEN 0 AND ?"
    garbled = db.value(query, (clock.LAST,))
    if garbled is not None:
        return f"record {garbled} is garbled"
    return ""


def _in_index(db: Database) -> str:
    try:
        # Reading every posting takes no write lock, unlike the index's own check.
        db.run("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, words, row)")
        db.value("SELECT total(doc) FROM temp.vocabulary")
        for end in ("ASC", "DESC"):
            for record in records.select(db, f"ORDER BY r.id {end} LIMIT {_PROBED_RECORDS}"):
                if not Index(db).holds(record):
                    return f"the text index lacks record {record.id}"
    except StoreDamaged as error:
        return f"the text index is damaged ({error.reason})"
    return ""
