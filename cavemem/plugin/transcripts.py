"""Past sessions, as an adapter finds them on disk."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cavemem.base import clock
from cavemem.plugin.events import Event

MAX_LINE = 64 * 1024 * 1024


@dataclass(frozen=True)
class Transcript:
    """`read` streams the events that hooks would have given, with the same ids, each with its
    `ts`. It yields None for each broken or unknown entry, which is counted and skipped."""

    name: str
    size: int  # in bytes, roughly; for progress
    read: Callable[[], Iterable[Event | None]]

    @classmethod
    def of_file(cls, path: Path, read: Callable[[Path], Iterable[Event | None]]) -> "Transcript":
        return cls(str(path), path.stat().st_size if path.is_file() else 0, lambda: read(path))


def json_lines(path: Path) -> Iterator[dict[str, Any] | None]:
    """The object on each line, or None where there is none."""
    with path.open("rb") as file:
        while line := file.readline(MAX_LINE):
            if line.strip():
                try:
                    entry = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
                except (ValueError, RecursionError):
                    entry = None
                yield entry if isinstance(entry, dict) else None


def parse_time(value: object) -> int | None:
    """Epoch milliseconds, from those or ISO 8601."""
    try:
        ms = clock.from_iso(value) if isinstance(value, str) else value
    except (ValueError, OverflowError):
        return None
    return ms if type(ms) is int and 0 <= ms < clock.LAST else None
