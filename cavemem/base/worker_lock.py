"""Starting, finding and stopping a store's background processes.

A worker is identified by a lock that is released when it dies, and is stopped through a file. No
process id is ever trusted, so no other program can be mistaken for it or get its signal.
"""

from typing import BinaryIO

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.base.ids import slug


def file(home: Home, suffix: str) -> str:
    return home.path("worker", slug(home.database) + suffix)


def acquire(home: Home) -> BinaryIO | None:
    """Return the open lock file, or None if a worker holds it."""
    return files.try_lock(file(home, ".lock"))


def is_running(home: Home) -> bool:
    return files.is_locked(file(home, ".lock"))


def ask_to_stop(home: Home) -> bool:
    """Return False if no worker was running."""
    if not is_running(home):
        return False
    files.write_private(file(home, ".stop"), b"")
    return True


def start(home: Home) -> bool:
    """Return False if a worker is running already."""
    lock = acquire(home)
    if lock is None:
        return False
    with lock:
        files.remove(file(home, ".stop"))
        from cavemem.base.background import spawn

        spawn("cavemem.worker", home, lock)
    return True
