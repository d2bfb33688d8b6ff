"""The store: one connection, its transactions, its spool and its queries."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from cavemem.base import clock, files, worker_lock
from cavemem.base.errors import OldFormat, StoreError
from cavemem.base.home import Home
from cavemem.privacy.gate import Gate
from cavemem.store import locks, spool
from cavemem.store.database import FORMAT, LOCK_WAIT, Database, cannot_open
from cavemem.store.index import Index
from cavemem.store.intake import Intake
from cavemem.store.model import Cleared, Filed, Visit
from cavemem.store.projects import Projects
from cavemem.store.records import Records
from cavemem.store.sessions import Sessions
from cavemem.store.tombstones import Tombstones, record_keys

if TYPE_CHECKING:
    from cavemem.store.checkouts import Checkouts
    from cavemem.store.erasure import Erasure
    from cavemem.store.injections import Injections
    from cavemem.store.jobs import Jobs
    from cavemem.store.knowledge import Knowledge
    from cavemem.store.learning import Learning
    from cavemem.store.listings import Listings
    from cavemem.store.neighbours import Neighbours
    from cavemem.store.outbox import Outbox
    from cavemem.store.postings import Postings
    from cavemem.store.profiles import Profiles
    from cavemem.store.regrouping import Regrouping
    from cavemem.store.reports import Reports
    from cavemem.store.retention import Retention
    from cavemem.store.revisions import Revisions
    from cavemem.store.sharing import Sharing
    from cavemem.store.states import States
    from cavemem.store.tasks import Tasks
    from cavemem.store.transcripts import Transcripts
    from cavemem.store.variables import Variables
    from cavemem.store.vectors import Vectors

_HOOK_LOCK_WAIT = 0.15
_CATCH_UP_LOCK_WAIT = 0.3
_MAINTENANCE_WAIT = 45.0
_BULK_CACHE_KIB = 32_000
_DRAIN_BATCH = 200  # events in one transaction, so that hooks get the lock in between


class Store:
    """An open store. Its queries are grouped by subject, as in `store.records.find(12)`.

    Every failure is a StoreError.
    """

    # These load on first use, which spares a capture hook about 4 ms.
    checkouts: "Checkouts"
    erasure: "Erasure"
    injections: "Injections"
    knowledge: "Knowledge"
    learning: "Learning"
    listings: "Listings"
    neighbours: "Neighbours"
    outbox: "Outbox"
    postings: "Postings"
    profiles: "Profiles"
    regrouping: "Regrouping"
    reports: "Reports"
    retention: "Retention"
    revisions: "Revisions"
    sharing: "Sharing"
    states: "States"
    tasks: "Tasks"
    transcripts: "Transcripts"
    variables: "Variables"
    vectors: "Vectors"

    def __init__(self, home: Home, db: Database, use_lock: BinaryIO | None = None) -> None:
        self.home = home
        self._db = db
        self._use_lock = use_lock
        self.projects = Projects(db)
        self.sessions = Sessions(db)
        self.records = Records(db)
        self.index = Index(db)
        self.tombstones = Tombstones(db)
        self.intake = Intake(db, home)

    @classmethod
    def open(cls, home: Home) -> "Store":
        """Open or create the store. Upgrade it, and finish an interrupted erasure, if need be."""
        try:
            store = cls._connect(home, LOCK_WAIT, _MAINTENANCE_WAIT)
        except OldFormat:
            cls.upgrade(home)
            store = cls._connect(home, LOCK_WAIT, _MAINTENANCE_WAIT)
        with suppress(StoreError):  # the next command tries again, and doctor reports it
            store._db.choose_journal()  # the file may have been moved
            store.erasure.resume()
        store.expire_backups()
        return store

    def expire_backups(self) -> None:
        from cavemem.store import backups  # most hooks have no use for it

        backups.expire(self.home.database)

    @classmethod
    def upgrade(cls, home: Home, lock: BinaryIO | None = None) -> None:
        """Migrate the store, and store the events that were spooled meanwhile."""
        from cavemem.store import upgrade

        with upgrade.migrated(home, lock) as (db, found):
            if found == FORMAT:
                return
            # Hooks still spool, so none of them has to wait for this backlog or work it off.
            cls(home, db).catch_up()
        with cls.open(home) as store:
            store.catch_up()
            if found == 1 and not home.is_project_store():
                _settle_moved_records(store)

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
    def jobs(self) -> "Jobs":
        from cavemem.store.jobs import Jobs  # while the worker runs, a capture hook does without

        return Jobs(self._db, self.home)

    @cached_property
    def gate(self) -> Gate:
        """The redaction that this store's settings ask for."""
        return Gate(self.home.settings)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Load a group of queries: `store.vectors` is `Vectors` in `store/vectors.py`."""
            if name not in Store.__annotations__:
                raise AttributeError(name)
            module = __import__(
                f"cavemem.store.{name}", fromlist=["*"]
            )  # importlib costs a hook 0.3 ms
            group = getattr(module, name.title())(self._db)
            setattr(self, name, group)
            return group

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    def transaction(self) -> AbstractContextManager[None]:
        """A block whose writes are all stored, or none."""
        return self._db.transaction()

    @contextmanager
    def bulk_transaction(self) -> Iterator[None]:
        """A transaction that adds many records. Search finds them only after it."""
        self._db.run(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        with self.transaction(), Index(self._db).batch():
            yield

    @contextmanager
    def importing(self) -> Iterator[None]:
        """For a run of bulk transactions. End it when `is_lock_wanted`, and drain the spool in it."""
        self._db.offer_lock()
        try:
            yield
        finally:
            self._db.withdraw_offer()

    def is_importing(self) -> bool:
        """Whether any process is."""
        return self._db.is_lock_on_offer()

    def is_lock_wanted(self) -> bool:
        """Whether another process has asked to write during this import."""
        return self._db.is_lock_wanted()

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
        known = self.projects.unchanged(visit.place)
        if known is None or visit.phase == "end" or not self.sessions.named(visit.session):
            checkout = self.checkouts.ensure(visit.place)
            known = checkout.project, checkout.id
        project = known[0]
        session = self.sessions.touch(project, visit, checkout=known[1])
        if draft is None or self.records.is_redelivery(session, draft):
            return Filed(project, session, None)
        if echo := self.records.echo_of(session, draft):
            self.erasure.replace(echo)  # another machine may have it by now
        return Filed(project, session, self.intake.add(project, session, draft))

    def drain(self, seconds: float = float("inf")) -> None:
        """Store the events in the spool, oldest first, until the time is up."""
        remaining = spool.waiting(self.home)[::-1]
        deadline = time.monotonic() + seconds
        while remaining and time.monotonic() < deadline:
            with self.transaction():
                stored = self._drain_batch(remaining, deadline)
            for path in stored:  # only now that their events are committed
                # If it is open elsewhere it stays, and storing it again does no harm.
                with suppress(PermissionError):
                    files.remove(path)

    def _drain_batch(self, remaining: list[str], deadline: float) -> list[str]:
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
