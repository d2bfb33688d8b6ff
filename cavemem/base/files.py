"""Owner-only, durable file operations."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from cavemem.base.errors import CavememError


def private_folder(path: str) -> None:
    """Create the folder and its missing parents, each for its owner alone."""
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) and parent != path:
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
        os.replace(temporary, real)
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
        os.unlink(path)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def try_lock(descriptor: int) -> bool:
    """Take a lock that the system releases when the file is closed or its process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


@contextmanager
def locked(path: str, wait: float = 30) -> Iterator[None]:
    private_folder(os.path.dirname(path))
    deadline = time.monotonic() + wait
    with open(path, "ab", opener=private_opener) as file:
        while not try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise CavememError(f"Another cavemem holds {path}. Try again when it has finished.")
            time.sleep(0.05)
        yield
