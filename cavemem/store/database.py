"""Opening the database, and transactions."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeAlias

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.mounts import network_mount
from cavemem.store.migrations import STEPS

if TYPE_CHECKING:
    import sqlite3
else:  # the package only adds adapters for dates, and their import is a twentieth of a hook's time
    import _sqlite3 as sqlite3

Database: TypeAlias = sqlite3.Connection
LockOrDiskError: TypeAlias = sqlite3.OperationalError
BACKUP_SUFFIX = ".bak"


def connect(path: str, wait: float = 15) -> Database:
    """Open the store, creating or migrating it. `wait` is how long to wait for a lock."""
    if not os.path.exists(path):
        files.private_folder(os.path.dirname(path))
        with suppress(FileExistsError):  # SQLite gives the WAL the mode of this file
            os.close(files.private_opener(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    db = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    try:
        version = _version(db, path)
        _set_journal(db, "DELETE" if network_mount(path) else "WAL", wait)
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")
        if version < len(STEPS):
            if version:
                _back_up(db, f"{path}.v{version}{BACKUP_SUFFIX}")
            _migrate(db, path)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Takes the write lock first, so that it waits for other writers instead of failing midway."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def is_busy(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def _version(db: Database, path: str) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(STEPS):
        raise CavememError(
            f"{path} was written by a newer cavemem (format {version}; this one reads up to "
            f"{len(STEPS)}). Upgrade cavemem."
        )
    alone = "SELECT 1 FROM sqlite_schema, pragma_user_version WHERE user_version = 0"
    if version == 0 and db.execute(alone).fetchone():
        raise CavememError(f"{path} is another program's database. Give cavemem a path of its own.")
    return version


def _set_journal(db: Database, mode: str, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:
        try:
            db.execute(f"PRAGMA journal_mode = {mode}")
            return
        except sqlite3.OperationalError as error:  # this switch ignores the busy timeout
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _back_up(db: Database, path: str) -> None:
    if not os.path.exists(path):
        temporary = f"{path}.{os.getpid()}.tmp"
        os.close(files.private_opener(temporary, os.O_CREAT | os.O_TRUNC | os.O_WRONLY))
        try:
            db.execute("VACUUM INTO ?", (temporary,))
            os.replace(temporary, path)
        finally:
            for left in [temporary, *copies(path.rpartition(".")[0])]:  # also by a killed process
                if left.endswith(".tmp") and (left == temporary or os.path.exists(path)):
                    files.remove(left)


def copies(path: str) -> list[str]:
    """The backups beside a database."""
    folder, name = os.path.split(path)
    names = (other for other in files.names_in(folder) if other.startswith(f"{name}."))
    return [os.path.join(folder, other) for other in names if BACKUP_SUFFIX in other]


def _migrate(db: Database, path: str) -> None:
    with transaction(db):
        for step in STEPS[_version(db, path) :]:  # another process may have been first
            for statement in step.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(STEPS)}")
