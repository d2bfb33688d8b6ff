"""Finding the worker from outside."""

import contextlib
from pathlib import Path


def workers(box):
    """The process ids of this sandbox's workers."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if f"cavemem.worker\0{box.data}\0".encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found
