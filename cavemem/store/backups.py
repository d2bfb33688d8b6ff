"""The copies of a store that upgrades and repairs leave beside it."""

import os
import time
from contextlib import suppress

from cavemem.base import files

SUFFIX = ".bak"
_DAMAGED = ".damaged-"
_KEPT_SECONDS = 14 * 86_400


def of_upgrade(database: str, old_format: int) -> str:
    return f"{database}.v{old_format}{SUFFIX}"


def of_repair(database: str) -> str:
    when = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
    return f"{database}{_DAMAGED}{when}-{os.getpid()}{SUFFIX}"


def every(database: str) -> list[str]:
    """With their journals, and the halves that a killed upgrade left."""
    folder, name = os.path.split(database)
    names = [other for other in files.names_in(folder) if other.startswith(f"{name}.")]
    return [os.path.join(folder, other) for other in names if SUFFIX in other.removeprefix(name)]


def from_upgrades(database: str) -> list[str]:
    """All that these hold was in the store after the upgrade."""
    return [path for path in every(database) if path.startswith(f"{database}.v")]


def from_repairs(database: str) -> list[str]:
    """These damaged files may hold records that the store lacks."""
    return [path for path in every(database) if path.startswith(database + _DAMAGED)]


def expire(database: str) -> None:
    """Delete the upgrades' copies after two weeks."""
    for path in from_upgrades(database):
        with suppress(OSError):  # the next command tries again
            if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                files.remove(path)
