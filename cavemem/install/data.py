"""Parsed config data, read and changed by key path without touching the original."""

from collections.abc import Callable
from typing import Any

from cavemem.plugin.configs import Keys

MISSING: Any = object()


def dig(data: Any, keys: Keys) -> Any:
    for key in keys:
        in_list = isinstance(data, list) and isinstance(key, int) and 0 <= key < len(data)
        if not (in_list or (isinstance(data, dict) and key in data)):
            return MISSING
        data = data[key]
    return data


def changed(data: Any, keys: Keys, change: Callable[[Any], object]) -> Any:
    """A copy in which `change` has been applied to the container at `keys`."""
    copy = data.copy()
    if keys:
        copy[keys[0]] = changed(data[keys[0]], keys[1:], change)
    else:
        change(copy)
    return copy


def is_empty(value: Any) -> bool:
    return value is None or value is MISSING or value in ({}, [])


def pruned(data: Any) -> Any:
    if isinstance(data, dict):
        return {k: inner for k, v in data.items() if not is_empty(inner := pruned(v))}
    return [pruned(item) for item in data] if isinstance(data, list) else data


def same(a: Any, b: Any) -> bool:
    """Equal but for empty containers: TOML and YAML cannot always tell them from absence."""
    return bool(a == b or pruned(a) == pruned(b))


def contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(contains(whole.get(key, MISSING), value) for key, value in part.items())
    return bool(whole == part)
