"""Owner-only, durable file operations."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from cavemem.base.errors import CavememError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_LOCK_POLL_SECONDS = 0.05
_IN_USE_SECONDS = 1.0
_LOCK_SLOTS = 256  # bytes of a lock file on Windows


def patiently(action: Callable[..., Any], *paths: str | os.PathLike[str]) -> Any:
    """Call `action` on the paths. On Windows, wait while another program has one of them open.

    Virus scanners, indexers and editors open files for a moment, and keep others out meanwhile.
    """
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return action(*paths)
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                reason = "Another program has it open, or you may not change it"
                raise PermissionError(error.errno, reason, os.fspath(paths[-1])) from None
        time.sleep(_LOCK_POLL_SECONDS)


def read(path: str | os.PathLike[str]) -> bytes:
    content: bytes = patiently(_read, path)
    return content


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def replace(source: str | os.PathLike[str], destination: str | os.PathLike[str]) -> None:
    patiently(os.replace, source, destination)


def private_folder(path: str) -> None:
    """Create the folder and its missing parents, each for its owner alone."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent and parent != path:
            private_folder(parent)
        with suppress(FileExistsError):
            os.mkdir(path, 0o700)


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_private(path: str, data: bytes) -> None:
    private_folder(os.path.dirname(os.path.realpath(path)))
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """Replace the file whole or not at all, through a symlink if it is one."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        with open(path, "wb") as file:
            yield file
        return
    real = os.path.realpath(path)
    temporary = f"{real}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "wb", opener=private_opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace(temporary, real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        remove(temporary)
    sync_folder(os.path.dirname(real))


def sync_folder(path: str) -> None:
    """Make a rename durable. Windows and some file systems cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        patiently(os.unlink, path)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def try_lock(path: str, shared: bool = False) -> BinaryIO | None:
    """Open and lock a file, or return None if another process holds it.

    The system releases the lock when the file is closed or its process dies.
    """
    private_folder(os.path.dirname(path))
    file = open(path, "a+b", buffering=0, opener=private_opener)  # noqa: SIM115
    try:
        _lock(file.fileno(), shared)
    except (BlockingIOError, PermissionError):
        file.close()
        return None
    return file


def _lock(descriptor: int, shared: bool) -> None:
    if sys.platform == "win32":
        # `locking` has no shared mode. So a sharer locks any one byte, and an owner all of them.
        for slot in range(_LOCK_SLOTS if shared else 1):
            os.lseek(descriptor, slot, os.SEEK_SET)
            with suppress(OSError):  # EACCES, or under Wine no error number at all
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1 if shared else _LOCK_SLOTS)
                return
        raise BlockingIOError
    else:  # noqa: RET506 (mypy skips only a whole branch of a test of the platform)
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)


def is_locked(path: str) -> bool:
    """Whether a process holds the file's exclusive lock."""
    if not os.path.exists(path):
        return False
    # A shared lock, so that two who ask at once do not see each other.
    lock = try_lock(path, shared=True)
    if lock is None:
        return True
    lock.close()
    return False


def wait_for_lock(path: str, wait: float = 30) -> BinaryIO:
    """Return the locked file, for a `with` block."""
    deadline = time.monotonic() + wait
    while True:
        lock = try_lock(path)
        if lock:
            return lock
        if time.monotonic() > deadline:
            raise CavememError(f"Another cavemem holds {path}. Try again when it has finished.")
        time.sleep(_LOCK_POLL_SECONDS)


def stamp(path: str) -> str:
    """Changes when the file does, or its write-ahead log if it is a database. Empty if missing."""
    parts = []
    for name in (path, f"{path}-wal"):
        try:
            status = os.stat(name)
        except (OSError, ValueError):
            break
        parts.append(f"{status.st_size} {status.st_mtime_ns}")
    return " ".join(parts)
