"""Past sessions, as an adapter finds them on disk."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from cavemem.base import files
from cavemem.plugin.events import Event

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

    @classmethod
    def of_file(cls, path: Path, read: Callable[[Path], Iterable[Entry]]) -> Self:
        if not path.is_file():
            return cls(str(path), 0, lambda: read(path))
        return cls(str(path), path.stat().st_size, lambda: read(path), files.stamp(str(path)))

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
