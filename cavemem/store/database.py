"""The SQLite connection: statements, transactions, and errors turned into cavemem's own."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from cavemem.base import files
from cavemem.base.errors import StoreBusy, StoreDamaged, StoreError

if TYPE_CHECKING:
    import sqlite3
else:  # the package only adds adapters for dates, and their import is a twentieth of a hook's time
    import _sqlite3 as sqlite3

FORMAT = 3  # of the store that this version reads and writes
LOCK_WAIT = 15.0  # seconds, for everything but hooks
OLDEST_SQLITE = (3, 35)  # the first with RETURNING

Values = Sequence[object] | Mapping[str, object]
Row = tuple[Any, ...]

# A damaged schema can make SQLite's own message invalid UTF-8.
_FAILURES = (sqlite3.Error, UnicodeDecodeError)
_PRIMARY_CODE = 0xFF
_JOURNAL_RETRY_SECONDS = 0.005


class Database:
    """An open SQLite file. Every method raises StoreError, never an error of sqlite3."""

    def __init__(self, path: str, wait: float) -> None:
        """Open the file, creating it if need be. `wait` is how long to wait for a lock."""
        check_sqlite()
        self.path = path
        self._wait = wait
        self._offer, self._is_offered = f"{path}.importing", False
        self.unindexed: list[tuple[int, str]] | None = None  # a list during `Index.batch`
        try:
            _create_private(path)
            self._connection = sqlite3.connect(
                path, timeout=wait, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise cannot_open(path, error) from error

    def close(self) -> None:
        self._connection.close()

    def run(self, query: str, values: Values = ()) -> sqlite3.Cursor:
        """Run a statement that changes the store. The cursor tells `rowcount` and `lastrowid`."""
        try:
            return self._connection.execute(query, values)
        except _FAILURES as error:
            raise self._translated(error) from error

    def run_many(self, query: str, rows: Iterable[Values]) -> int:
        """Run a statement once for each row. Returns how many rows it changed."""
        try:
            return self._connection.executemany(query, rows).rowcount
        except _FAILURES as error:
            raise self._translated(error) from error

    def rows(self, query: str, values: Values = ()) -> list[Row]:
        try:
            return self._connection.execute(query, values).fetchall()
        except _FAILURES as error:
            raise self._translated(error) from error

    def stream(self, query: str, values: Values = ()) -> Iterator[Row]:
        """Yield the rows of a result that may be too large to hold."""
        try:
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row  # `yield from` would close the cursor, which fails once the file is closed
        except _FAILURES as error:
            raise self._translated(error) from error

    def column(self, query: str, values: Values = ()) -> list[Any]:
        return [row[0] for row in self.rows(query, values)]

    def value(self, query: str, values: Values = ()) -> Any:
        """The first value of the first row, or None if there is no row."""
        for row in self.stream(query, values):
            return row[0]
        return None

    def exists(self, query: str, values: Values = ()) -> bool:
        return self.value(query, values) is not None

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
        """Take the write lock first, so as to wait for other writers instead of failing midway."""
        if begin != "BEGIN" and not self._is_offered:
            self._ask_for_the_lock()
        self.run(begin)
        try:
            yield
            self.run("COMMIT")
        finally:
            if self.in_transaction:
                self.run("ROLLBACK")

    def offer_lock(self) -> None:
        """For a run of long transactions, whose owner then gives way as soon as `is_lock_wanted`."""
        with suppress(OSError):  # then it never seems to be wanted
            os.close(files.private_opener(self._offer, os.O_CREAT | os.O_WRONLY))
            self._is_offered = True

    def withdraw_offer(self) -> None:
        self._is_offered = False
        self._ask_for_the_lock()

    def is_lock_wanted(self) -> bool:
        return self._is_offered and not self.is_lock_on_offer()

    def is_lock_on_offer(self) -> bool:
        """By any process. The offer of one that was killed stands until the next transaction."""
        return os.path.exists(self._offer)

    def _ask_for_the_lock(self) -> None:
        """SQLite does not tell a writer that another is waiting, so that one removes this file."""
        with suppress(OSError):
            os.remove(self._offer)

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._wait * 1000)}")

    def format(self) -> int:
        """The store's format, or 0 for an empty file. Raises if this version must not touch it."""
        found: int = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise StoreError(
                f"{self.path} was written by a newer cavemem (format {found}; this one reads up "
                f"to {FORMAT}). Upgrade cavemem, and restart it if it is running."
            )
        # One statement, because another process may be creating the store right now.
        foreign = "SELECT 1 FROM sqlite_schema, pragma_user_version WHERE user_version = 0"
        if found == 0 and self.exists(foreign):
            raise StoreError(
                f"{self.path} is another program's database. Give cavemem a path of its own."
            )
        return found

    def configure(self) -> None:
        """Set what lasts only as long as this connection."""
        self.run("PRAGMA synchronous = FULL")
        self.run("PRAGMA secure_delete = ON")
        self.keep_temporary_files_here()

    def keep_temporary_files_here(self) -> None:
        """They hold stored text, and SQLite would put them in a folder that all users share."""
        folder = os.path.dirname(self.path).replace("'", "''")  # a pragma takes no parameter
        with suppress(StoreError, UnicodeError):  # a store that cannot be written can still be read
            self.run(f"PRAGMA temp_store_directory = '{folder}'")

    def choose_journal(self) -> None:
        """Use the WAL, unless the file is on a network. The file remembers the choice."""
        from cavemem.base.mounts import network_mount  # a hook has no use for it

        if network_mount(self.path):
            self._set_journal("DELETE")
        else:
            self._set_journal("WAL")

    def _set_journal(self, mode: str) -> None:
        deadline = time.monotonic() + self._wait
        while True:
            try:
                self.rows(f"PRAGMA journal_mode = {mode}")
                return
            except StoreBusy:  # this statement ignores the busy timeout
                if time.monotonic() > deadline:
                    raise
                time.sleep(_JOURNAL_RETRY_SECONDS)

    def _translated(self, error: Exception) -> StoreError:
        # Errors without a code come from Python's decoding of invalid UTF-8.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & _PRIMARY_CODE
        message = str(error)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return StoreBusy(f"{self.path} is locked by another program. Try again in a moment.")
        if message.startswith(("no such module", "no such function")):
            return StoreError(
                f"This Python's SQLite lacks FTS5 or JSON ({message}). "
                "Install cavemem with another Python, such as one from `uv python install`."
            )
        if message.startswith("Could not decode") or isinstance(error, UnicodeError):
            return StoreDamaged(self.path, "it holds text that is not valid UTF-8")
        # SQLITE_ERROR is a missing table or column, or broken JSON: our queries never change.
        damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
        if code in damage and not isinstance(error, sqlite3.ProgrammingError):
            return StoreDamaged(self.path, message)
        return StoreError(f"{self.path} failed: {message}. `cavemem doctor` says what to do.")


class Queries:
    """A group of queries on one subject."""

    def __init__(self, db: Database) -> None:
        self._db = db


def cannot_open(path: str, error: Exception) -> StoreError:
    return StoreError(f"Cannot open {path}: {error}. `cavemem doctor` says what to do.")


def _create_private(path: str) -> None:
    if not os.path.exists(path):
        files.private_folder(os.path.dirname(path))
        with suppress(FileExistsError):  # SQLite gives the WAL the mode of this file
            os.close(files.private_opener(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))


def check_sqlite() -> None:
    if tuple(map(int, sqlite3.sqlite_version.split("."))) < OLDEST_SQLITE:
        raise StoreError(
            f"cavemem needs SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later, and this Python "
            f"has {sqlite3.sqlite_version}. Install cavemem with another Python, such as one from "
            "`uv python install`."
        )
