"""Starting a process that outlives a hook."""

import os
import subprocess
import sys
import threading
from functools import partial
from typing import BinaryIO

from cavemem.base import python_path
from cavemem.base.home import Home


def spawn(module: str, home: Home, lock: BinaryIO) -> None:
    """Run a module in the background, with the home and the database as its arguments.

    It inherits the lock, so that racing hooks start only one process, and gets the lock's
    descriptor as a third argument. Windows does not pass locks on; there it takes its own.
    """
    # With this path, -P and our own folder to work in, it imports nothing of the user's repository.
    env = os.environ | {python_path.VARIABLE: os.pathsep.join(python_path.safe_folders())}
    argv = [sys.executable, "-P", "-m", module, home.folder, home.database]
    null = subprocess.DEVNULL
    run = partial(subprocess.Popen, stdin=null, stdout=null, stderr=null, cwd=home.folder, env=env)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        process = run(argv, creationflags=flags)
    else:
        process = run([*argv, str(lock.fileno())], pass_fds=[lock.fileno()], start_new_session=True)
    threading.Thread(target=process.wait, daemon=True).start()  # a server must not collect zombies
