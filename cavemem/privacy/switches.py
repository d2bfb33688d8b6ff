"""Whether cavemem is switched on for a project."""

import os

from cavemem.base.project import Place
from cavemem.base.settings import Settings

DISABLE_VARIABLE = "CAVEMEM_DISABLE"


def disabled_by_environment() -> bool:
    return os.environ.get(DISABLE_VARIABLE, "").lower() not in ("", "0", "false", "no")


def serves(settings: Settings, place: Place) -> bool:
    if is_listed(settings["capture.excludeProjects"], place):
        return False
    return settings["capture.enabled"] or is_listed(settings["capture.includeProjects"], place)


def is_listed(patterns: list[str], place: Place) -> bool:
    if not patterns:
        return False
    from fnmatch import fnmatch

    for pattern in filter(None, patterns):
        folder = os.path.expanduser(pattern)
        folder = os.path.realpath(folder) if os.path.isabs(folder) else folder
        for path in (place.root, place.worktree):
            if (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep) or fnmatch(path, folder):
                return True
        if fnmatch(place.name, pattern) or (place.remote and fnmatch(place.remote, pattern)):
            return True
    return False
