"""Starting, finding and stopping a store's worker.

It is known by a lock that dies with it, and stopped by a file. No process id is ever trusted, so
no other program can be mistaken for it or get its signal.
"""

import os
import sys
from typing import BinaryIO

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.base.ids import slug


def file(home: Home, suffix: str) -> str:
    return home.path("worker", slug(home.database) + suffix)


def acquire(home: Home) -> BinaryIO | None:
    """The open lock file, or None if a worker has it."""
    files.private_folder(home.path("worker"))
    lock = open(file(home, ".lock"), "ab", opener=files.private_opener)  # noqa: SIM115
    if files.try_lock(lock.fileno()):
        return lock
    lock.close()
    return None


def is_running(home: Home) -> bool:
    if not os.path.exists(file(home, ".lock")):
        return False
    if lock := acquire(home):
        lock.close()
    return lock is None


def ask_to_stop(home: Home) -> bool:
    """False if it was not running."""
    if running := is_running(home):
        files.write_private(file(home, ".stop"), b"")
    return running


def start(home: Home) -> bool:
    """False if one runs already. The worker inherits the lock, so racing hooks start only one."""
    if (lock := acquire(home)) is None:
        return False
    import subprocess

    with lock:
        files.remove(file(home, ".stop"))
        # -P, and our own folder to work in: nothing may be imported from the user's repository.
        argv = [sys.executable, "-P", "-m", "cavemem.worker", home.folder, home.database]
        null = subprocess.DEVNULL
        if sys.platform == "win32":  # locks are not inherited there; the worker takes its own
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            worker = subprocess.Popen(
                argv, stdin=null, stdout=null, stderr=null, cwd=home.folder, creationflags=flags
            )
        else:
            worker = subprocess.Popen(
                [*argv, "locked"], stdin=null, stdout=null, stderr=null, cwd=home.folder,
                pass_fds=[lock.fileno()], start_new_session=True,
            )  # fmt: skip
    import threading

    threading.Thread(target=worker.wait, daemon=True).start()  # a server must not collect zombies
    return True
