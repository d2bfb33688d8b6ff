"""Starting, finding and stopping a store's background processes.

A worker is identified by a lock that is released when it dies, and is stopped through a file. No
process id is ever trusted, so no other program can be mistaken for it or get its signal.
"""

import os
import sys

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.base.ids import slug
from cavemem.base.light_typing import BinaryIO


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
        spawn("cavemem.worker", home, lock)
    return True


def spawn(module: str, home: Home, lock: BinaryIO) -> None:
    """Run a module in the background, with the home and the database as its arguments.

    It inherits the lock, so that racing hooks start only one process, and gets the lock's
    descriptor as a third argument. Windows does not pass locks on; there it takes its own.
    """
    import subprocess
    import threading

    from cavemem.base import python_path

    # With this path, -P and our own folder to work in, it imports nothing of the user's repository.
    env = os.environ | {python_path.VARIABLE: os.pathsep.join(python_path.safe_folders())}
    argv = [sys.executable, "-P", "-m", module, home.folder, home.database]
    null = subprocess.DEVNULL
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        process = subprocess.Popen(
            argv,
            stdin=null,
            stdout=null,
            stderr=null,
            cwd=home.folder,
            env=env,
            creationflags=flags,
        )
    else:
        process = subprocess.Popen(
            [*argv, str(lock.fileno())],
            stdin=null,
            stdout=null,
            stderr=null,
            cwd=home.folder,
            env=env,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # a server must not collect zombies
