"""Keeping the open repository's code out of our processes, whatever PYTHONPATH says.

An empty or relative entry of PYTHONPATH means the working directory, and tools such as direnv add
the repository by its full path. There are two defences:

- `install` writes a PYTHONPATH of our own into each hook line and server entry.
- A line that colleagues share cannot set a variable in every shell. So `cavemem.pth` calls `clean`
  while Python starts, before it imports `sitecustomize` or runs our launcher.

The path is not yet clean when this module loads, so it imports only what Python has loaded already.
"""

import os
import sys

VARIABLE = "PYTHONPATH"
_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def clean() -> None:
    """Take the repository off this process's path. `cavemem.pth` calls this."""
    # A person who runs a command in a plugin's own checkout may name that checkout in full.
    is_run_by_an_ide = "hook" in os.path.basename(sys.argv[0]) or sys.argv[1:2] in ([], ["mcp"])
    kept = safe_folders() if is_run_by_an_ide else filter(os.path.isabs, _entries())
    unsafe = set(map(os.path.abspath, _entries())) - set(map(os.path.abspath, kept))
    sys.path[:] = [folder for folder in sys.path if folder not in unsafe or _is_needed(folder)]
    for name in ("cavemem", "cavemem.base", __name__):  # the launcher imports them in its own way
        del sys.modules[name]


def safe_folders() -> list[str]:
    """The entries of PYTHONPATH that cannot mean the open repository."""
    # Some IDEs run a hook in a folder of their own, and name the project in a variable.
    named = [value for name, value in os.environ.items() if name.endswith("_PROJECT_DIR")]
    repositories = [
        _repository_of(folder) for folder in (os.curdir, *named) if os.path.isdir(folder)
    ]
    safe = []
    for folder in filter(os.path.isabs, _entries()):
        is_inside = any(_is_inside(folder, root) for root in repositories if root)
        if _is_needed(folder) or not is_inside:
            safe.append(folder)
    return safe


def for_ides() -> str:
    """The PYTHONPATH that `install` writes. It is empty unless a plugin, or cavemem, depends on it."""
    folders = safe_folders()
    if _OUR_FOLDER in map(os.path.abspath, folders) or any(map(_declares_a_plugin, folders)):
        return os.pathsep.join(folders)
    return ""


def _entries() -> list[str]:
    given = os.environ.get(VARIABLE)
    return given.split(os.pathsep) if given else []


def _repository_of(folder: str) -> str:
    """Outside git, the folder itself. The home folder, and any above it, is no repository."""
    home = os.path.expanduser("~")
    start = current = os.path.realpath(folder)
    if _is_inside(home, start):
        return ""
    while not os.path.exists(os.path.join(current, ".git")):
        parent = os.path.dirname(current)
        if parent == current or _is_inside(home, parent):
            return start
        current = parent
    return current


def _is_needed(folder: str) -> bool:
    """Python lists each folder once, so an entry may be its only way to cavemem or to its library."""
    library = os.path.dirname(os.__file__)
    if folder == _OUR_FOLDER or _is_inside(folder, library):
        return True
    return os.path.basename(folder) == "site-packages" and _is_inside(folder, sys.prefix)


def _is_inside(path: str, folder: str) -> bool:
    path, folder = (os.path.normcase(os.path.realpath(one)) for one in (path, folder))
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _declares_a_plugin(folder: str) -> bool:
    from importlib.metadata import distributions

    return any(found.entry_points.select(group="cavemem") for found in distributions(path=[folder]))
