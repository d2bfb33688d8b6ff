"""Times are epoch milliseconds inside, ISO 8601 in UTC in JSON, and local in what people type and read."""

import time

from cavemem.base.errors import CavememError
from cavemem.base.text import counted

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LAST = 253_402_000_000_000  # the end of the year 9999
_SECONDS_IN_A_DAY = 86_400
_SECONDS_IN_400_YEARS = 146_097 * _SECONDS_IN_A_DAY
# Numbers in this range are seconds: the years 2001 to 5138. As milliseconds they end in 1973.
_SECONDS_FROM, _SECONDS_UNTIL = 10**9, 10**11
_DAYS_AGO = {"today": 0, "yesterday": 1}
_MAX_DIGITS = 12
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def now() -> int:
    return time.time_ns() // 1_000_000


def clamp(ts: int) -> int:
    """Return a time that can be stored and shown. One that is too large is read as microseconds
    or nanoseconds."""
    while ts > LAST:
        ts //= 1000
    return max(ts, 0)


def iso(ms: int) -> str:
    seconds, rest = divmod(ms, 1000)
    # Windows converts only the years from 1970 to 3000. The calendar repeats every 400 years.
    cycles, seconds = divmod(seconds, _SECONDS_IN_400_YEARS)
    parts = time.gmtime(seconds)
    year = parts.tm_year + 400 * cycles
    return f"{year:04d}{time.strftime('-%m-%dT%H:%M:%S', parts)}.{rest:03d}Z"


def day(ms: int) -> str:
    """The local date."""
    return short(ms).partition(" ")[0]


def short(ms: int) -> str:
    """The local time to the minute, for people and models."""
    local = min(ms + local_offset(ms), LAST)
    return iso(local).rpartition(":")[0].replace("T", " ")


def zone(ms: int) -> str:
    """Such as `UTC-07:00`, for a reader who may be elsewhere."""
    offset = local_offset(ms) // MINUTE
    if not offset:
        return "UTC"
    hours, minutes = divmod(abs(offset), 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours:02d}:{minutes:02d}"


def local_offset(ms: int) -> int:
    """How far this machine's clocks were ahead of UTC at that time."""
    seconds = min(max(ms // 1000, _SECONDS_IN_A_DAY), _SECONDS_IN_400_YEARS)  # Windows needs that
    return time.localtime(seconds).tm_gmtoff * 1000


def from_iso(text: str, local: bool = False) -> int:
    """A time without a zone is UTC, or else local. Raises ValueError."""
    from datetime import UTC, datetime  # 1.8 ms, and most hooks parse no time

    parsed = datetime.fromisoformat(text.strip())
    has_zone = parsed.tzinfo is not None
    if not has_zone:
        parsed = parsed.replace(tzinfo=UTC)
    elapsed = parsed - datetime(1970, 1, 1, 0, 0, 0, 0, UTC)
    ms = elapsed.days * DAY + elapsed.seconds * 1000 + elapsed.microseconds // 1000
    if local and not has_zone:
        return ms - local_offset(ms - local_offset(ms))
    return ms


def from_value(value: object) -> int | None:
    """The time in another program's data: ISO 8601, epoch milliseconds or epoch seconds."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        if isinstance(value, str) and not value.strip().replace(".", "", 1).isdecimal():
            ms = from_iso(value)
        else:
            number = float(value)
            ms = int(number * 1000 if _SECONDS_FROM <= number < _SECONDS_UNTIL else number)
    except (ValueError, OverflowError):
        return None
    return ms if 0 <= ms <= LAST else None


def ago(ms: int) -> str:
    """Such as `5 minutes ago`. After a week, the local time."""
    age = now() - ms
    if not -MINUTE < age < _UNITS["w"]:
        return short(ms)
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        if age >= length:
            return f"{counted(age // length, unit)} ago"
    return "just now"


def duration(text: str) -> int:
    """Such as `45m`, `2h` or `1h30m`."""
    parts = text.lower().replace(" ", "")
    for unit in _UNITS:
        parts = parts.replace(unit, f"{unit} ")
    total = 0
    for part in parts.split():
        if not (part[:-1].isdecimal() and len(part) < _MAX_DIGITS and part[-1] in _UNITS):
            total = 0
            break
        total += int(part[:-1]) * _UNITS[part[-1]]
    if not total:
        raise CavememError(f"{text[:40]!r} is not a length of time. Write 45m, 2h, 1d or 1h30m.")
    return total


def parse(text: str) -> int:
    """What someone typed: an ISO date or time, `today`, `yesterday`, or an age such as `3d`."""
    text = text.strip()
    if text.lower() in _DAYS_AGO:
        noon = from_iso(day(now()), local=True) + DAY // 2  # a day may have 23 or 25 hours
        return from_iso(day(noon - _DAYS_AGO[text.lower()] * DAY), local=True)
    if text[:-1].isdecimal() and text[-1] in _UNITS:
        return max(0, now() - int(text[:-1]) * _UNITS[text[-1]])
    try:
        return from_iso(text, local=True)
    except ValueError:
        raise CavememError(
            f"{text!r} is not a time. Write 2026-03-14, 2026-03-14T09:30Z, or an age such as 3d."
        ) from None
