"""Noticing that the files which a record names have changed since it was made."""

import os
from collections.abc import Iterable

from cavemem.base.ids import blake2b
from cavemem.base.project import relative_name
from cavemem.privacy.excluded import Exclusions
from cavemem.store.model import Record

_MAX_BYTES = 1 << 21  # of a larger file, only the start and the size are hashed


def names(paths: Iterable[str], cwd: str, worktree: str) -> tuple[str, ...]:
    """Name each path from the worktree's root. It may be given from there, or from `cwd`."""
    inside = (os.path.realpath(cwd) + os.sep).startswith(worktree + os.sep)
    found = []
    for path in paths:
        start = worktree
        if inside and os.path.exists(os.path.join(cwd, path)):
            start = cwd
        found.append(relative_name(path, start, worktree))
    return tuple(dict.fromkeys(found))


def hashes(files: Iterable[str], worktree: str, excluded: Exclusions) -> dict[str, str]:
    """Hash the files as they are now. An excluded file is not even read."""
    found = {}
    for name in files:
        if not excluded.covers(name, worktree):
            found[name] = _hash(os.path.join(worktree, name))
    return {name: value for name, value in found.items() if value}


def is_stale(record: Record, worktree: str) -> bool:
    if not worktree:
        return False
    known = record.details.hashes
    return any(_hash(os.path.join(worktree, name)) != known[name] for name in known)


def _hash(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            content = file.read(_MAX_BYTES) + str(file.seek(0, os.SEEK_END)).encode()
    except (OSError, ValueError):
        return ""
    return blake2b(content, digest_size=8).hexdigest()
