"""Reading other programs' values strictly: a ValueError names what is wrong."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cavemem.base import clock

_SECONDS_UNTIL = 10**11  # as milliseconds this is 1973, as seconds the year 5138


def time_in(row: Mapping[str, Any], name: str) -> int | None:
    """Epoch milliseconds or seconds, or ISO 8601."""
    value = row.get(name)
    if value is None or value == "":
        return None
    with suppress(ValueError, TypeError, OverflowError):
        if isinstance(value, str) and not value.strip().replace(".", "", 1).isdecimal():
            ms = clock.from_iso(value)
        else:
            ms = int(float(value) * (1000 if 10**9 <= float(value) < _SECONDS_UNTIL else 1))
        if 0 <= ms <= clock.LAST and not isinstance(value, bool):
            return ms
    raise ValueError(f"{name} is not a time in epoch milliseconds or ISO 8601")


def text_in(row: Mapping[str, Any], name: str, required: bool = False) -> str:
    value = row.get(name)
    if isinstance(value, dict | list | bool):
        raise ValueError(f"{name} is not text")
    if required and value in (None, ""):
        raise ValueError(f"{name} is missing")
    return "" if value is None else str(value)


def map_in(row: Mapping[str, Any], name: str) -> dict[str, Any]:
    """An object, or one written as JSON text."""
    value = row.get(name)
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {"value": value} if value else {}


def texts_in(row: Mapping[str, Any], name: str) -> list[str]:
    """A list, one written as JSON text, or a single text."""
    value = row.get(name)
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
