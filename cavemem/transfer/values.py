"""Reading the values of a row strictly. A ValueError names what is wrong."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cavemem.base import clock


def time_in(row: Mapping[str, Any], name: str) -> int | None:
    """A time from epoch milliseconds, epoch seconds or ISO 8601."""
    value = row.get(name)
    if value is None or value == "":
        return None
    ms = clock.from_value(value)
    if ms is None:
        raise ValueError(f"{name} is not a time in epoch milliseconds or ISO 8601")
    return ms


def text_in(row: Mapping[str, Any], name: str, required: bool = False) -> str:
    value = row.get(name)
    if isinstance(value, dict | list | bool):
        raise ValueError(f"{name} is not text")
    if required and value in (None, ""):
        raise ValueError(f"{name} is missing")
    if value is None:
        return ""
    return str(value)


def map_in(row: Mapping[str, Any], name: str) -> dict[str, Any]:
    """An object, which may be written as JSON text. Any other value is put under `value`."""
    value = row.get(name)
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        return value
    if value:
        return {"value": value}
    return {}


def texts_in(row: Mapping[str, Any], name: str) -> list[str]:
    """A list, which may be written as JSON text, or a single text."""
    value = row.get(name)
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    if not isinstance(value, list):
        value = [value]
    return [str(item) for item in value if item]
