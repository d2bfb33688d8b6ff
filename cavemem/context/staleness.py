"""Noticing that the files which a record names have changed since."""

import os
from collections.abc import Iterable
from typing import Any

from cavemem.base.ids import blake2b
from cavemem.base.project import relative_name
from cavemem.privacy.excluded import Exclusions
from cavemem.store.model import Record

_MAX_BYTES = 1 << 21  # of a larger file, the start and the size stand for it


def snapshot(paths: Iterable[str], cwd: str, worktree: str, excluded: Exclusions) -> dict[str, Any]:
    """The fields that let a record know. An excluded file is not even read."""
    names = list(dict.fromkeys(_name(path, cwd, worktree) for path in paths))
    readable = (name for name in names if not excluded.covers(name, worktree))
    hashes = [[name, found] for name in readable if (found := _hash(os.path.join(worktree, name)))]
    return {key: value for key, value in (("files", names), ("hashes", hashes)) if value}


def is_stale(record: Record, worktree: str) -> bool:
    hashes = record.fields.get("hashes", ()) if worktree else ()
    return any(_hash(os.path.join(worktree, name)) != known for name, known in hashes)


def _name(path: str, cwd: str, worktree: str) -> str:
    """A relative path starts at the working directory, or else at the repository's root."""
    inside = (os.path.realpath(cwd) + os.sep).startswith(worktree + os.sep)
    start = cwd if inside and os.path.exists(os.path.join(cwd, path)) else worktree
    return relative_name(path, start, worktree)


def _hash(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            content = file.read(_MAX_BYTES) + str(file.seek(0, os.SEEK_END)).encode()
    except (OSError, ValueError):
        return ""
    return blake2b(content, digest_size=8).hexdigest()
