"""Remembering the sessions of which something was not captured. No file holds any of their text.

A session that ran while capture was off has a file, named by a digest of its id. A line is the
digest of an event's id, or `on TIME` for a hook that found capture on again. All that a session did
before its last such line stays out of imports, and all of it if the file does not end with one.

A gap is a pause, or something private: a span, or a visit to an excluded project.
Its file holds the time of the session's first such gap.

A session that another program runs in the background has an empty file.
"""

import os
from contextlib import suppress

from cavemem.base import clock, files, ids
from cavemem.base.home import Home

PAUSED, PRIVATE = ".paused", ".private"  # the kinds of gap, as the ends of their files' names
_BACKGROUND = ".background"
_FOLDER = "off"
_ON = "on "


def note_off(home: Home, session: str, event_id: str) -> None:
    files.private_folder(home.path(_FOLDER))
    _append(_path(home, session), ids.slug(event_id) if event_id else "off")


def note_on(home: Home, session: str) -> None:
    if off_until(home, session) == clock.LAST:
        _append(_path(home, session), f"{_ON}{clock.now()}")


def off_until(home: Home, session: str) -> int:
    """The time before which the session's events stay out; 0 for most sessions."""
    lines = _lines(_path(home, session))
    if lines is None:
        return 0
    with suppress(ValueError):
        if lines and lines[-1].startswith(_ON):
            return int(lines[-1].removeprefix(_ON))
    return clock.LAST


def note_gap(home: Home, session: str, kind: str, ts: int) -> None:
    if ts < first_gap(home, session, (kind,)):
        files.write_private(_path(home, session) + kind, str(ts).encode())


def first_gap(home: Home, session: str, kinds: tuple[str, ...] = ("", PAUSED, PRIVATE)) -> int:
    """Since when the conversation holds text that was not captured; `clock.LAST` for most sessions."""
    starts = [clock.LAST]
    for kind in kinds:
        lines = _lines(_path(home, session) + kind)
        if lines is not None:  # the file of a session that was off does not say since when
            starts.append(int(lines[0]) if kind and "".join(lines).isdecimal() else 0)
    return min(starts)


def note_background(home: Home, session: str) -> None:
    if not is_background(home, session):
        files.write_private(_path(home, session) + _BACKGROUND, b"")


def is_background(home: Home, session: str) -> bool:
    return os.path.exists(_path(home, session) + _BACKGROUND)


def exist(home: Home) -> bool:
    """Whether anything of any person's session was ever kept out."""
    return any(not name.endswith(_BACKGROUND) for name in files.names_in(home.path(_FOLDER)))


def event_digests(home: Home) -> set[str]:
    """By these, the copies in a forked session's transcript are recognised."""
    found: set[str] = set()
    for name in files.names_in(home.path(_FOLDER)):
        found.update(_lines(home.path(_FOLDER, name)) or ())
    return found


def _path(home: Home, session: str) -> str:
    return os.path.join(home.path(_FOLDER), ids.slug(session))


def _append(path: str, line: str) -> None:
    with open(path, "ab", opener=files.private_opener) as file:
        file.write(f"{line}\n".encode())


def _lines(path: str) -> list[str] | None:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read().splitlines()
    except FileNotFoundError:
        return None
