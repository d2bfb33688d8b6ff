"""The store: one connection, its transactions, its spool and its queries."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property

from cavemem.base import clock, files
from cavemem.base.errors import OldFormat, StoreError
from cavemem.base.home import Home
from cavemem.base.light_typing import TYPE_CHECKING, BinaryIO
from cavemem.privacy.gate import Gate
from cavemem.store import locks
from cavemem.store.database import FORMAT, Database, cannot_open
from cavemem.store.index import Index
from cavemem.store.intake import Intake
from cavemem.store.model import Cleared, Filed, Visit
from cavemem.store.projects import Projects
from cavemem.store.records import Records
from cavemem.store.sessions import Sessions

if TYPE_CHECKING:
    from cavemem.store.erasure import Erasure
    from cavemem.store.injections import Injections
    from cavemem.store.jobs import Jobs
    from cavemem.store.knowledge import Knowledge
    from cavemem.store.outbox import Outbox
    from cavemem.store.profiles import Profiles
    from cavemem.store.reports import Reports
    from cavemem.store.retention import Retention
    from cavemem.store.sharing import Sharing
    from cavemem.store.states import States
    from cavemem.store.tombstones import Tombstones
    from cavemem.store.transcripts import Transcripts
    from cavemem.store.variables import Variables
    from cavemem.store.vectors import Vectors

LOCK_WAIT = 15.0  # seconds, for everything but hooks
_HOOK_LOCK_WAIT = 0.15
_CATCH_UP_LOCK_WAIT = 0.3
_MAINTENANCE_WAIT = 45.0
_DRAIN_BATCH = 200  # events in one transaction, so that hooks get the lock in between


class Store:
    """An open store. Its queries are grouped by subject, as in `store.records.find(12)`.

    Every failure is a StoreError. The groups that a capture hook does not need load on first use.
    """

    def __init__(self, home: Home, db: Database, use_lock: BinaryIO | None = None) -> None:
        self.home = home
        self._db = db
        self._use_lock = use_lock
        self.projects = Projects(db)
        self.sessions = Sessions(db)
        self.records = Records(db)
        self.index = Index(db)
        self.intake = Intake(db, home)

    @classmethod
    def open(cls, home: Home) -> "Store":
        """Open or create the store. Upgrade it, and finish an interrupted erasure, if need be."""
        from cavemem.store import backups

        try:
            store = cls._connect(home, LOCK_WAIT, _MAINTENANCE_WAIT)
        except OldFormat:
            from cavemem.store import upgrade

            upgrade.run(home)
            store = cls._connect(home, LOCK_WAIT, _MAINTENANCE_WAIT)
        with suppress(StoreError):  # the next command tries again, and doctor reports it
            store._db.choose_journal()  # the file may have been moved
            store.erasure.resume()
        backups.expire(home.database)
        return store

    @classmethod
    def open_for_hook(cls, home: Home) -> "Store":
        """Open or create the store without any slow work. Raises OldFormat if it needs an upgrade."""
        return cls._connect(home, _HOOK_LOCK_WAIT, maintenance_wait=0)

    @classmethod
    def _connect(cls, home: Home, lock_wait: float, maintenance_wait: float) -> "Store":
        try:
            if not os.path.exists(home.database):
                home.prepare_store_folder()
            use_lock = locks.share(home.database, maintenance_wait)
        except OSError as error:
            raise cannot_open(home.database, error) from error
        try:
            return cls(home, _current_database(home.database, lock_wait), use_lock)
        except BaseException:
            use_lock.close()
            raise

    def close(self) -> None:
        self._db.close()
        if self._use_lock:
            self._use_lock.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def gate(self) -> Gate:
        """The redaction that this store's settings ask for."""
        return Gate(self.home.settings)

    @cached_property
    def erasure(self) -> "Erasure":
        from cavemem.store.erasure import Erasure

        return Erasure(self._db)

    @cached_property
    def injections(self) -> "Injections":
        from cavemem.store.injections import Injections

        return Injections(self._db)

    @cached_property
    def jobs(self) -> "Jobs":
        from cavemem.store.jobs import Jobs

        return Jobs(self._db, self.home)

    @cached_property
    def knowledge(self) -> "Knowledge":
        from cavemem.store.knowledge import Knowledge

        return Knowledge(self._db)

    @cached_property
    def outbox(self) -> "Outbox":
        from cavemem.store.outbox import Outbox

        return Outbox(self._db)

    @cached_property
    def profiles(self) -> "Profiles":
        from cavemem.store.profiles import Profiles

        return Profiles(self._db)

    @cached_property
    def reports(self) -> "Reports":
        from cavemem.store.reports import Reports

        return Reports(self._db)

    @cached_property
    def retention(self) -> "Retention":
        from cavemem.store.retention import Retention

        return Retention(self._db)

    @cached_property
    def sharing(self) -> "Sharing":
        from cavemem.store.sharing import Sharing

        return Sharing(self._db)

    @cached_property
    def states(self) -> "States":
        from cavemem.store.states import States

        return States(self._db)

    @cached_property
    def tombstones(self) -> "Tombstones":
        from cavemem.store.tombstones import Tombstones

        return Tombstones(self._db)

    @cached_property
    def transcripts(self) -> "Transcripts":
        from cavemem.store.transcripts import Transcripts

        return Transcripts(self._db)

    @cached_property
    def variables(self) -> "Variables":
        from cavemem.store.variables import Variables

        return Variables(self._db)

    @cached_property
    def vectors(self) -> "Vectors":
        from cavemem.store.vectors import Vectors

        return Vectors(self._db)

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    def transaction(self) -> AbstractContextManager[None]:
        """A block whose writes are all stored, or none."""
        return self._db.transaction()

    @contextmanager
    def bulk_transaction(self) -> Iterator[None]:
        """A transaction that adds many records. Search finds them only after it."""
        with self.transaction(), Index(self._db).batch():
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        """A block that reads the store as it was at one moment, while hooks go on writing."""
        return self._db.transaction("BEGIN")

    @contextmanager
    def unflushed_transaction(self) -> Iterator[None]:
        """A transaction for bookkeeping that is not worth a flush to disk."""
        self._db.run("PRAGMA synchronous = NORMAL")
        try:
            with self.transaction():
                yield
        finally:
            self._db.run("PRAGMA synchronous = FULL")

    def file(self, visit: Visit, draft: Cleared | None) -> Filed:
        """Inside a transaction: store a captured event. Storing it twice changes nothing."""
        project = self.projects.ensure(visit.place)
        session = self.sessions.touch(project, visit)
        if draft is None or self.records.is_redelivery(session, draft):
            return Filed(project, session, None)
        self.records.drop_echo(session, draft)
        return Filed(project, session, self.intake.add(project, session, draft))

    def drain(self, seconds: float = float("inf")) -> None:
        """Store the events in the spool, oldest first, until the time is up."""
        if not files.names_in(self.home.spool):  # nearly always, so the module need not load
            return
        from cavemem.store import spool

        remaining = spool.waiting(self.home)[::-1]
        deadline = time.monotonic() + seconds
        while remaining and time.monotonic() < deadline:
            with self.transaction():
                stored = self._drain_batch(remaining, deadline)
            for path in stored:  # only now that their events are committed
                with suppress(
                    PermissionError
                ):  # it is open elsewhere; storing it again does no harm
                    files.remove(path)

    def _drain_batch(self, remaining: list[str], deadline: float) -> list[str]:
        from cavemem.store import spool

        stored: list[str] = []
        while remaining and len(stored) < _DRAIN_BATCH:
            path = remaining.pop()
            event = spool.read(path)
            if event:
                if not self.intake.has_forgotten_event(event[0]):
                    self.file(*event)
                stored.append(path)
            if time.monotonic() > deadline:
                break
        return stored

    def catch_up(self) -> None:
        """Drain the spool, unless the store is locked or full. It can be read in either case."""
        if self._db.in_transaction or not files.names_in(self.home.spool):
            return
        with suppress(StoreError), self._db.waiting_at_most(_CATCH_UP_LOCK_WAIT):
            self.drain()

    def request_sync(self) -> None:
        """Wake the worker, with a sync to do if this store belongs to a team."""
        if os.path.exists(self.home.team_file):
            self.jobs.add("sync")
        self.wake_worker()

    def wake_worker(self) -> None:
        """Start the worker if it has something to do."""
        if not self.home.settings["embedding.autoStart"]:
            return
        from cavemem.base import worker_lock

        if worker_lock.is_running(self.home):
            return
        is_member = os.path.exists(self.home.team_file)
        if self.jobs.has_work(clock.now()) or (is_member and self.outbox.has_news()):
            worker_lock.start(self.home)


def _current_database(path: str, wait: float) -> Database:
    db = Database(path, wait)
    try:
        found = db.format()
        if 0 < found < FORMAT:
            raise OldFormat(f"{path} has format {found}, and waits for its upgrade.")
        db.configure()
        if found == 0:
            from cavemem.store import migrations

            db.choose_journal()
            migrations.migrate(db)
    except BaseException:
        db.close()
        raise
    return db
