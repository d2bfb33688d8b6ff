"""Past sessions, as an adapter finds them on disk."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from cavemem.base import files
from cavemem.plugin.events import Event

_LISTING = os.R_OK | os.X_OK
Entry = Event | int | None  # an event, an offset, or something broken


@dataclass(frozen=True)
class Transcript:
    """`read` streams the events that hooks would have given, with the same ids, each with its
    `ts`. It yields None for each broken or unknown entry, which is counted and skipped."""

    name: str
    size: int  # in bytes, roughly; for progress
    read: Callable[[], Iterable[Entry]]
    stamp: str = ""  # changes when the transcript does; while it stays, nothing is read again
    read_from: Callable[[int], Iterable[Entry]] | None = None  # see `of_growing_file`
    changed_at: int | None = None  # epoch milliseconds; it spares doctor reading old transcripts

    @classmethod
    def unreadable(cls, path: Path | str, error: Exception) -> Self:
        """For a file or database whose sessions cannot be listed. Import names it, and goes on."""

        def read() -> Iterable[Entry]:
            raise error

        return cls(str(path), 0, read)

    @classmethod
    def of_file(cls, path: Path, read: Callable[[Path], Iterable[Entry]]) -> Self:
        if not path.is_file():
            return cls(str(path), 0, lambda: read(path))
        status, stamp = path.stat(), files.stamp(str(path))
        changed_at = status.st_mtime_ns // 1_000_000
        return cls(str(path), status.st_size, lambda: read(path), stamp, changed_at=changed_at)

    @classmethod
    def of_growing_file(cls, path: Path, read: Callable[[Path, int], Iterable[Entry]]) -> Self:
        """For a file that is only appended to. `read` takes the offset at which to start, and also
        yields each offset at which a later call may start."""
        whole = cls.of_file(path, lambda _: read(path, 0))
        return replace(whole, read_from=partial(read, path))

    @classmethod
    def of_rows(cls, name: str, size: int, read: Callable[[int], Iterable[Entry]]) -> Self:
        """For a session in a database, whose size grows. `read` takes the row at which to start."""
        return cls(name, int(size), partial(read, 0), str(int(size)))


def paths_in(folder: Path, pattern: str) -> list[Path]:
    """The paths that match a glob, and the folders on the way to them that cannot be listed.

    Reading such a folder fails, and so import names it.
    """
    steps = pattern.split("/")
    on_the_way = [folder]
    for depth, step in enumerate(steps[:-1], 1):
        on_the_way += folder.glob("/".join([*steps[:depth], *["*"] * (step == "**")]))
    locked = [path for path in on_the_way if os.path.isdir(path) and not os.access(path, _LISTING)]
    return sorted({*folder.glob(pattern), *locked})
