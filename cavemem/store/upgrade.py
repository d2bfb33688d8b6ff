"""Bringing a store of an older format up to date. This never runs inside a hook."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import BinaryIO

from cavemem.base import files, log, worker_lock
from cavemem.base.background import spawn
from cavemem.base.home import Home
from cavemem.store import backups, locks, migrations
from cavemem.store.database import FORMAT, LOCK_WAIT, Database, cannot_open

_WAIT_FOR_ANOTHER = 600.0  # seconds
_RETRY_AFTER = 300.0
_ROOM_FACTOR = 1.5  # the copy, and the migration's own writes


def start_in_background(home: Home) -> None:
    """Start a process that upgrades the store and exits, even if the worker is switched off."""
    with suppress(FileNotFoundError):
        if abs(time.time() - os.path.getmtime(failure_mark(home))) < _RETRY_AFTER:
            return
    lock = files.try_lock(locks.maintenance_file(home.database))
    if lock:
        with lock:
            spawn("cavemem.worker.upgrade", home, lock)


def is_due(home: Home) -> bool:
    if not os.path.exists(home.database):
        return False
    with closing(Database(home.database, LOCK_WAIT)) as db:
        return 0 < db.format() < FORMAT


def failure_mark(home: Home) -> str:
    """A file that stops each hook from starting an upgrade that has just failed."""
    return worker_lock.file(home, ".upgrade-failed")


@contextmanager
def migrated(home: Home, lock: BinaryIO | None = None) -> Iterator[tuple[Database, int]]:
    """Back the store up and migrate it. Yields the database, and the format that it had.

    `lock` is the maintenance lock, if the caller holds it. It is released after the block.
    """
    try:
        lock = lock or files.wait_for_lock(locks.maintenance_file(home.database), _WAIT_FOR_ANOTHER)
        with lock, closing(Database(home.database, LOCK_WAIT)) as db:
            found = db.format()
            if found != FORMAT:  # else another process was first
                worker_lock.ask_to_stop(home)  # it is old, and keeps a new one from starting
                db.configure()
                db.choose_journal()
                _back_up(home, db, backups.of_upgrade(home.database, found))
                migrations.migrate(db)
            yield db, found
    except OSError as error:
        raise cannot_open(home.database, error) from error


def _back_up(home: Home, db: Database, path: str) -> None:
    for leftover in backups.from_upgrades(home.database):
        if leftover.endswith((".tmp", ".tmp-journal")):  # of an upgrade that was killed
            files.remove(leftover)
    free = shutil.disk_usage(os.path.dirname(path)).free
    if free < _ROOM_FACTOR * os.path.getsize(home.database):
        # A migration is one transaction, so it is safe without a copy.
        log.write(home, "warn", "upgrade", "the disk has no room for a backup of the old store")
        return
    temporary = f"{path}.tmp"
    os.close(files.private_opener(temporary, os.O_CREAT | os.O_WRONLY))
    try:
        db.run("VACUUM INTO ?", (temporary,))
        files.replace(temporary, path)
    finally:
        files.remove(temporary)
