"""The part of a record that crosses between machines."""

from collections.abc import Callable
from typing import Any

from cavemem.memory import typed

CURSOR = "team cursor "  # and a remote: the note with the snapshot of its last pull

_TEXTS = {"title", "narrative", *(name for kind in typed.SHAPES for name in typed.fields_of(kind))}
_LISTS = {"files", "tags", *typed.LIST_FIELDS}


def portable_fields(fields: object, clean: Callable[[str], str] = str) -> dict[str, Any]:
    """Only known fields of the right shape, since a member can write anything with psql."""
    kept: dict[str, Any] = {}
    for name, value in fields.items() if isinstance(fields, dict) else ():
        if name in _TEXTS and isinstance(value, str):
            kept[name] = clean(value)
        elif name in _LISTS and isinstance(value, list):
            kept[name] = [clean(item) for item in value if isinstance(item, str)]
    return kept
