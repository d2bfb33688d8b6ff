"""Noticing that the IDE has gone. If it was killed, another of its children may hold our stdin."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 1
_LAUNCHERS = ("cavemem", "cmd")


def waiter() -> Callable[[], None]:
    """Return a function that blocks until the IDE has gone. Call this early, while it is there."""
    if sys.platform == "win32":
        is_gone = _windows_test()
    else:
        parent = os.getppid()

        def is_gone() -> bool:
            return os.getppid() != parent

    def wait() -> None:
        while not is_gone():
            time.sleep(_POLL_SECONDS)

    return wait


if sys.platform == "win32":
    import psutil

    def _windows_test() -> Callable[[], bool]:
        """Windows gives an orphan no new parent, and launchers stand between us and the IDE."""
        chain = []
        with suppress(
            psutil.Error, OSError
        ):  # one that we may not ask about is no launcher of ours
            for ancestor in psutil.Process().parents():
                chain.append(ancestor)
                program = Path("".join(ancestor.cmdline()[:1]))
                if program != Path(sys.executable) and program.stem.lower() not in _LAUNCHERS:
                    break
        return lambda: not all(ancestor.is_running() for ancestor in chain)
