"""The checks and repairs of the stores and their spools."""

import os
import shutil
from collections.abc import Iterator

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.mounts import network_mount
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.doctor.wiring import FIX
from cavemem.plugin.ide import Finding
from cavemem.store import Store, damage, salvage, spool
from cavemem.store.database import check_sqlite

_LOW_DISK = 1 << 20  # bytes
_ELSEWHERE = "set CAVEMEM_DB_PATH to a local file and run `cavemem install` again"


def findings(main_home: Home) -> Iterator[Finding]:
    for home in _homes(main_home):
        yield from _database(home)
        yield from _spool(home)
    yield from _stray_spools(main_home)
    marks = spool.loss_marks(main_home)
    if marks:
        yield Finding(
            "lost-events",
            "fail",
            f"{counted(len(marks), 'event')} or more could not be saved, as when the disk is full",
            "Free some space. `cavemem import --history` can bring them back, "
            "and `cavemem doctor --fix` clears this.",
        )


def repair(main_home: Home) -> Iterator[str]:
    """Yields what it has done."""
    for home in _homes(main_home):
        waiting = len(spool.waiting(home))
        if os.path.exists(home.database) and damage.find(home):
            done = salvage.repair(home)
            yield f"Rebuilt the store and its index, with {counted(done.records, 'record')}."
            yield f"The damaged file is kept as {done.kept_as}."
        if spool.waiting(home):
            with Store.open(home) as store:
                store.drain()
        if waiting:
            yield f"Stored {counted(waiting, 'event')} from the spool."
    for path in spool.loss_marks(main_home):
        files.remove(path)


def _homes(main_home: Home) -> list[Home]:
    """The main store, and this project's own if it has one."""
    own = main_home.serving(locate(os.getcwd()))
    if own is main_home:
        return [main_home]
    return [main_home, own]


def _database(home: Home) -> Iterator[Finding]:
    path = existing = home.database
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    folder = os.path.dirname(path) if existing == path else existing
    mount = network_mount(existing)
    if mount:
        detail = f"{path} is on {mount}, where it is slow and may be locked unsafely"
        yield Finding("database", "warn", detail, f"Better {_ELSEWHERE}.")
    if not (os.access(existing, os.W_OK) and os.access(folder, os.W_OK) and os.path.isdir(folder)):
        remedy = f"Make it writable, or {_ELSEWHERE}."
        yield Finding("database", "fail", f"{existing} cannot be written", remedy)
        return
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK:
        detail = f"the disk of {folder} is full: {free // 1024:,} kB are free"
        yield Finding("disk", "fail", detail, "Free some space.")
        return
    try:
        yield _integrity(home)
    except (CavememError, OSError) as error:
        yield Finding("database", "fail", str(error), "Until then, events wait in the spool.")


def _integrity(home: Home) -> Finding:
    path = home.database
    if not os.path.exists(path):
        check_sqlite()
        return Finding("database", "ok", f"{path} will be made by the first event")
    reason = damage.find(home)
    if reason:
        remedy = f"{FIX} It keeps the damaged file."
        return Finding("database", "fail", f"{path} is damaged: {reason}", remedy)
    with Store.open(home) as store:
        try:
            if store.erasure.is_pending():
                store.erasure.wipe()
        except CavememError as error:
            detail = f"forgotten text may still be in the database's files. {error}"
            return Finding("erasure", "fail", detail, "Put that right, then run doctor again.")
    return Finding("database", "ok", f"{path} is sound")


def _spool(home: Home) -> Iterator[Finding]:
    waiting = len(spool.waiting(home))
    if waiting:
        yield Finding("spool", "warn", f"{counted(waiting, 'event')} waiting in {home.spool}", FIX)
    else:
        yield Finding("spool", "ok", "no event is waiting")
    damaged = len(spool.damaged(home))
    if damaged:
        detail = f"{counted(damaged, 'file')} in {home.spool} could not be read"
        remedy = f"Look at the *{spool.DAMAGED} files, then delete them."
        yield Finding("spool", "warn", detail, remedy)


def _stray_spools(main_home: Home) -> Iterator[Finding]:
    known = [home.spool for home in (main_home, *main_home.project_stores())]
    for name in files.names_in(main_home.path("spool")):
        folder = main_home.path("spool", name)
        waiting = len(spool.waiting_in(folder))
        if waiting and folder not in known:
            detail = f"{counted(waiting, 'event')} waiting for another database, in {folder}"
            remedy = f"To store them here, move them to {main_home.spool}."
            yield Finding("spool", "warn", detail, remedy)
