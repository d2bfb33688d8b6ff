"""Whether a folder that no longer exists was a worktree of an excluded project."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cavemem.base import files
from cavemem.base.project import Place, locate
from cavemem.privacy import switches

_TRUNKS = ("", "main", "master", "trunk", "develop", "dev", "HEAD")


class RemovedFolders:
    def __init__(self, excluded: list[str], known_folders: Iterable[str]) -> None:
        self._patterns = excluded
        self._known = [*known_folders, *map(os.path.expanduser, excluded)]
        self._excluded_near = cache(self._find_excluded_near)

    def was_excluded(self, gone: Place, branch: str) -> bool:
        """Git forgets a removed worktree, so its remote, its name and its branch have to tell."""
        if not self._patterns:
            return False
        for project in self._excluded_near(os.path.dirname(gone.root)):
            if gone.remote and project.remote:
                if gone.remote == project.remote:
                    return True
            elif _is_named_after(gone, project) or _git_knows(project, gone, branch):
                return True
        return False

    def _find_excluded_near(self, parent: str) -> set[Place]:
        folders = list(self._known)
        for above in (parent, os.path.dirname(parent)):
            folders += [os.path.join(above, name) for name in files.names_in(above)]
        places = {locate(path) for path in folders if os.path.isabs(path) and os.path.isdir(path)}
        return {place for place in places if switches.is_excluded(self._patterns, place)}


def _is_named_after(gone: Place, project: Place) -> bool:
    """Such as `shop-hotfix`, `shop.worktrees/hotfix` or `worktrees/1a2b/shop`."""
    name = project.name.casefold()
    parts = gone.root.casefold().replace("\\", "/").split("/")[-2:]
    return any(f"{part}-".startswith((f"{name}-", f"{name}_", f"{name}.")) for part in parts)


def _git_knows(project: Place, gone: Place, branch: str) -> bool:
    """Whether the repository still lists the worktree, or has the branch that was checked out there."""
    git = Path(project.root, ".git")
    listed = (path.read_text(errors="replace").strip() for path in git.glob("worktrees/*/gitdir"))
    if any(Path(gone.root).is_relative_to(Path(entry).parent) for entry in listed):
        return True
    if branch in _TRUNKS:
        return False
    packed = git / "packed-refs"
    if packed.is_file() and f" refs/heads/{branch}\n" in packed.read_text(errors="replace"):
        return True
    return os.path.isfile(git / "refs" / "heads" / branch)
