"""Times are epoch milliseconds inside, and ISO 8601 in UTC outside."""

import time
from typing import TYPE_CHECKING

from cavemem.base.errors import CavememError

if TYPE_CHECKING:
    from datetime import UTC, datetime, timedelta
else:  # Python 3.11's `datetime` first builds a whole implementation that it then discards
    from _datetime import UTC, datetime, timedelta

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LAST = 253_402_000_000_000  # the end of the year 9999
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def now() -> int:
    return time.time_ns() // 1_000_000


def moment(ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=ms)


def iso(ms: int) -> str:
    return moment(ms).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def short(ms: int) -> str:
    """To the minute, for people and models."""
    return iso(ms)[:16].replace("T", " ")


def from_iso(text: str) -> int:
    """A time without a zone is UTC. Raises ValueError."""
    parsed = datetime.fromisoformat(text.strip())
    return (parsed.replace(tzinfo=parsed.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


def parse(text: str) -> int:
    """An ISO date or time, or an age such as `3d`."""
    text = text.strip()
    if text[:-1].isdecimal() and text[-1] in _UNITS:
        return max(0, now() - int(text[:-1]) * _UNITS[text[-1]])
    try:
        return from_iso(text)
    except ValueError:
        raise CavememError(
            f"{text!r} is not a time. Write 2026-03-14, 2026-03-14T09:30Z, or an age such as 3d."
        ) from None
