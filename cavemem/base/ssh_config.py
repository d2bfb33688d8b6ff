"""What the user's SSH config says of a host."""

import os
from fnmatch import fnmatchcase

from cavemem.base import files

_MAX_INCLUDE_DEPTH = 4


def options_of(host: str, config: str, depth: int = 0) -> dict[str, str]:
    """As in OpenSSH, the first value that applies to the host counts."""
    try:
        lines = files.read(config).decode("utf-8-sig", "replace").splitlines()
    except OSError:
        return {}
    options: dict[str, str] = {}
    applies = True
    for line in lines:
        key, *values = line.partition("#")[0].replace("=", " ").replace('"', "").split() or [""]
        key = key.lower()
        if key in ("host", "match"):
            hits = [one for one in values if fnmatchcase(host, one.removeprefix("!").lower())]
            applies = key == "host" and bool(hits) and not any(one[0] == "!" for one in hits)
        elif applies and key == "include" and depth < _MAX_INCLUDE_DEPTH:
            for path in _included(values):
                options = options_of(host, path, depth + 1) | options
        elif applies and values:
            options.setdefault(key, values[0])
    return options


def _included(patterns: list[str]) -> list[str]:
    found = []
    for pattern in map(os.path.expanduser, patterns):
        folder, last = os.path.split(os.path.join(os.path.expanduser("~/.ssh"), pattern))
        names = [name for name in files.names_in(folder) if fnmatchcase(name, last)]
        found += [os.path.join(folder, name) for name in names]
    return found
