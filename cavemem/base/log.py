"""A small log of JSON lines; `logging` costs a hook too much to import.

Callers pass no text of the user's, or mask it first.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from cavemem.base import clock, files
from cavemem.base.home import Home

MAX_BYTES = 1_000_000  # then the file becomes the one older generation
_LEVELS = ("debug", "info", "warn", "error")


def path(home: Home) -> str:
    return home.path("logs", "cavemem.log")


def write(home: Home, level: str, source: str, message: str) -> None:
    if _LEVELS.index(level) < _LEVELS.index(home.settings["logLevel"]):
        return
    entry = {"ts": clock.iso(clock.now()), "level": level, "source": source, "message": message}
    try:
        files.private_folder(os.path.dirname(path(home)))
        with open(path(home), "ab", opener=files.private_opener) as file:
            file.write(json.dumps(entry).encode() + b"\n")
            full = file.tell() > MAX_BYTES
        if full:
            with suppress(
                PermissionError
            ):  # on Windows, while it is being read; the next write does it
                os.replace(path(home), path(home) + ".1")
    except OSError as error:
        with suppress(OSError, ValueError):
            print(f"cavemem: {message!a} (cannot log: {error!a})", file=sys.stderr, flush=True)


def read(home: Home) -> list[dict[str, Any]]:
    """Both generations, oldest first, without lines that a crash has torn."""
    entries = []
    for name in (path(home) + ".1", path(home)):
        with suppress(OSError), open(name, "rb") as file:
            for line in file:
                with suppress(ValueError, TypeError, KeyError):
                    entry = json.loads(line)
                    entries.append({k: str(entry[k]) for k in ("ts", "level", "source", "message")})
    return entries
