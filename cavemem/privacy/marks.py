"""Remembering the sessions that ran while capture was off, so that their transcripts stay out.

Each has a file, named by a digest of its id. A line is the digest of an event's id, or `on TIME`
for a hook that found capture on again. All that a session did before its last such line stays out,
and all of it if the file does not end with one. No file holds any text of the session.
"""

import os
from contextlib import suppress

from cavemem.base import clock, files, ids
from cavemem.base.home import Home
from cavemem.privacy.switches import MARKS_FOLDER

_ON = "on "


def note_off(home: Home, session: str, event_id: str) -> None:
    files.private_folder(home.path(MARKS_FOLDER))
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


def event_digests(home: Home) -> set[str]:
    """By these, the copies in a forked session's transcript are recognised."""
    found: set[str] = set()
    for name in files.names_in(home.path(MARKS_FOLDER)):
        found.update(_lines(home.path(MARKS_FOLDER, name)) or ())
    return found


def _path(home: Home, session: str) -> str:
    return os.path.join(home.path(MARKS_FOLDER), ids.slug(session))


def _append(path: str, line: str) -> None:
    with open(path, "ab", opener=files.private_opener) as file:
        file.write(f"{line}\n".encode())


def _lines(path: str) -> list[str] | None:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read().splitlines()
    except FileNotFoundError:
        return None
