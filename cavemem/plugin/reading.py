"""Helpers for reading transcripts. Hooks use them too, so they import nothing heavy."""

import json
import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from importlib import import_module
from io import BufferedIOBase
from typing import Any

from cavemem.base import clock, files

MAX_LINE = 64 * 1024 * 1024
_LOCK_WAIT = 0.5  # seconds; hooks read these databases too
_DECODER = json.JSONDecoder(strict=False)
_LIMITS = (
    r"\b429\b|(?:rate|usage|session|your).?limit|limit reached|quota|too many requests|exhausted"
)

StrPath = str | os.PathLike[str]
parse_time = clock.from_value
names_in = files.names_in


def entries(
    path: StrPath, start: int = 0, holding: str = "", lacking: str = ""
) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Yield each object of a JSON lines file with its offset, or None where a line holds none.

    Only lines are read that are `holding` the one text and `lacking` the other. A file that ends in
    `.zst` is unpacked.
    """
    wanted, unwanted = (text.encode("utf-8", "replace") for text in (holding, lacking))
    with _opened(path) as file:
        offset = file.seek(start)
        while line := file.readline(MAX_LINE):
            text = (
                line.removeprefix(BOM_UTF8).decode("utf-8", "replace").strip()
                if wanted in line and not (unwanted and unwanted in line)
                else ""
            )
            while text:  # two writers may have left two objects on one line
                try:
                    entry, end = _DECODER.raw_decode(text)
                except (ValueError, RecursionError):
                    entry, end = None, len(text)
                yield offset, entry if isinstance(entry, dict) else None
                text = text[end:].lstrip()
            offset += len(line)


def _opened(path: StrPath) -> BufferedIOBase:
    if not os.fspath(path).endswith(".zst"):
        return open(path, "rb")
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    unpacked: BufferedIOBase = zstd.open(path)
    return unpacked


def first_entry(path: StrPath) -> dict[str, Any]:
    for _, entry in entries(path):
        return entry or {}
    return {}


def document(path: StrPath) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file is missing or broken."""
    try:
        with open(path, "rb") as file:
            found = json.load(file, strict=False)
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def rows(path: StrPath, query: str, *values: object) -> Iterator[dict[str, Any]]:
    """Stream a query's rows from an IDE's SQLite database. A missing file has none."""
    import sqlite3

    if not os.path.isfile(path):
        return
    name = os.path.abspath(path).replace(os.sep, "/")
    for character in "%?#":
        name = name.replace(character, f"%{ord(character):x}")
    db = sqlite3.connect(f"file:///{name.lstrip('/')}?mode=ro", _LOCK_WAIT, uri=True)
    try:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda data: data.decode(errors="replace")
        yield from map(dict, db.execute(query, values))
    finally:
        db.close()


def folder_of_uri(uri: str) -> str:
    """The path that a `file:` URI names. Any other text is returned as it is."""
    if not uri.startswith("file:"):
        return uri
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(uri)
    path = unquote(parts.path)
    if re.match("/[A-Za-z]:", path):  # a drive, whose colon some editors escape
        return os.path.normpath(path[1].upper() + path[2:])
    if parts.netloc not in ("", "localhost"):  # a share on the network
        return os.path.normpath(f"//{parts.netloc}{path}")
    return path


def stop_reason(error: str) -> str:
    """The text of a `stop` event, from a model service's error."""
    if re.search(_LIMITS, error.lower()):
        return "usage limit"
    return "error"


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
