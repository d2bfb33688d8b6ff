"""Whether cavemem is switched on: for this process, for a project, and at a time."""

import os
import sys

from cavemem.base.project import Place
from cavemem.base.settings import Settings
from cavemem.base.text import composed, folded

DISABLE_VARIABLE = "CAVEMEM_DISABLE"
PAUSES_FILE = "pauses.json"
_IGNORES_CASE = sys.platform in ("darwin", "win32")


def disabled_by_environment() -> bool:
    return os.environ.get(DISABLE_VARIABLE, "").strip().lower() not in ("", "0", "false", "no")


def serves(settings: Settings, place: Place) -> bool:
    if is_excluded(settings["capture.excludeProjects"], place):
        return False
    return settings["capture.enabled"] or is_listed(settings["capture.includeProjects"], place)


def is_excluded(patterns: list[str], place: Place) -> bool:
    """A doubt counts against capture: letter case is ignored, and a plain folder's parents count."""
    if not patterns:
        return False
    names = [place.name]
    if place.remote:
        names.append(place.remote.rpartition("/")[2])
    if not os.path.exists(os.path.join(place.worktree, ".git")):
        below_home = place.root.removeprefix(os.path.expanduser("~"))
        names += below_home.replace("\\", "/").split("/")
    return _matches(patterns, place, names, ignores_case=True)


def is_listed(patterns: list[str], place: Place) -> bool:
    return bool(patterns) and _matches(patterns, place, [place.name], _IGNORES_CASE)


def _matches(patterns: list[str], place: Place, names: list[str], ignores_case: bool) -> bool:
    def normal(text: str) -> str:
        text = text.replace("\\", "/")
        return folded(text) if ignores_case else composed(text)

    paths = [normal(place.root), normal(place.worktree)]
    names = [normal(name) for name in (*names, *place.remotes) if name]
    for pattern in filter(None, patterns):
        from fnmatch import fnmatchcase

        folder = os.path.expanduser(pattern)
        folder = normal(os.path.realpath(folder) if os.path.isabs(folder) else folder).rstrip("/")
        if any(f"{path}/".startswith(f"{folder}/") or fnmatchcase(path, folder) for path in paths):
            return True
        if any(fnmatchcase(name, normal(pattern).rstrip("/")) for name in names):
            return True
    return False
