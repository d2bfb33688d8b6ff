"""Times for people. They are local, and on a terminal the recent ones are relative."""

import time

from cavemem.base import clock
from cavemem.base.text import counted
from cavemem.cli.output import is_terminal

TIME_HELP = "A date, a time, `today`, `yesterday`, or an age such as 3d."
_RELATIVE_DAYS = 7


def ago(iso: str) -> str:
    """Such as `5 minutes ago`. After a week, the date."""
    age = clock.now() - clock.from_iso(iso)
    if not is_terminal() or not -clock.MINUTE < age < _RELATIVE_DAYS * clock.DAY:
        return exactly(iso)
    for unit, length in (("day", clock.DAY), ("hour", clock.HOUR), ("minute", clock.MINUTE)):
        if age >= length:
            return f"{counted(age // length, unit)} ago"
    return "just now"


def exactly(iso: str) -> str:
    return clock.short(clock.from_iso(iso))


def weekday(date: str) -> str:
    return time.strftime("%a", time.strptime(date, "%Y-%m-%d"))
