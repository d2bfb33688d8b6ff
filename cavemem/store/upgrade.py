"""Bringing a store of an older format up to date. This never runs inside a hook."""

import os
import time
from contextlib import closing, suppress

from cavemem.base import files, log, worker_lock
from cavemem.base.errors import StoreError
from cavemem.base.home import Home
from cavemem.base.light_typing import BinaryIO
from cavemem.store import backups, locks
from cavemem.store.core import LOCK_WAIT, Store
from cavemem.store.database import FORMAT, Database, cannot_open
from cavemem.store.tombstones import record_keys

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
            worker_lock.spawn("cavemem.worker.upgrade", home, lock)


def is_due(home: Home) -> bool:
    if not os.path.exists(home.database):
        return False
    with closing(Database(home.database, LOCK_WAIT)) as db:
        return 0 < db.format() < FORMAT


def failure_mark(home: Home) -> str:
    """A file that stops each hook from starting an upgrade that has just failed."""
    return worker_lock.file(home, ".upgrade-failed")


def run(home: Home, lock: BinaryIO | None = None) -> None:
    """Back the store up, migrate it, and store the events that were spooled meanwhile.

    `lock` is the maintenance lock, if the caller holds it. It is released.
    """
    try:
        lock = lock or files.wait_for_lock(locks.maintenance_file(home.database), _WAIT_FOR_ANOTHER)
        with lock, closing(Database(home.database, LOCK_WAIT)) as db:
            found = db.format()
            if found == FORMAT:  # another process was first
                return
            _migrate(home, db, found)
    except OSError as error:
        raise cannot_open(home.database, error) from error
    with Store.open(home) as store:
        store.catch_up()
        if found == 1 and not home.is_project_store():
            _settle_moved_records(store)


def _migrate(home: Home, db: Database, found: int) -> None:
    from cavemem.store import migrations

    worker_lock.ask_to_stop(home)  # it is of the old version, and keeps a new one from starting
    db.configure()
    db.choose_journal()
    _back_up(home, db, backups.of_upgrade(home.database, found))
    migrations.migrate(db)
    # Hooks still spool, so none of them has to wait for this backlog or work it off.
    Store(home, db).catch_up()


def _back_up(home: Home, db: Database, path: str) -> None:
    import shutil  # hooks import this module, to start an upgrade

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


def _settle_moved_records(main: Store) -> None:
    """In format 1, `init` marked the records that it moved as forgotten, and left the marks of
    those that really were forgotten behind. Remove the first, and copy the second."""
    homes = [home for home in main.home.project_stores() if os.path.exists(home.database)]
    for home in homes:
        with suppress(StoreError), Store.open(home) as own, main.transaction():
            for record in own.records.stream():
                main.tombstones.remove(record_keys(record))
    for home in homes:
        with suppress(StoreError), Store.open(home) as own, own.transaction():
            own.tombstones.add(main.tombstones.of_records())
