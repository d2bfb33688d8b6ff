"""Keeping other processes out of a store while it is upgraded or repaired.

SQLite's own lock cannot do this: a process that waits for it has the file open already, and after
a repair would write to the file that was replaced. So there are two lock files beside the database.
Each open store shares the *use* lock. An upgrade or a repair holds the *maintenance* lock, which
stops new users, and a repair then waits until it can have the use lock alone.
"""

import time
from typing import BinaryIO

from cavemem.base import files
from cavemem.base.errors import StoreBusy

_POLL_SECONDS = 0.05


def use_file(database: str) -> str:
    return f"{database}.use.lock"


def maintenance_file(database: str) -> str:
    return f"{database}.maintenance.lock"


def share(database: str, wait: float) -> BinaryIO:
    """Return the use lock, which must stay open for as long as the database does."""
    deadline = time.monotonic() + wait
    while True:
        lock = files.try_lock(use_file(database), shared=True)
        if lock and not files.is_locked(maintenance_file(database)):
            return lock
        if lock:
            lock.close()
        if time.monotonic() >= deadline:
            raise StoreBusy(f"{database} is being upgraded or repaired. Try again in a moment.")
        time.sleep(_POLL_SECONDS)
