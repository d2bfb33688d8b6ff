"""Of which repository a folder that no longer exists was a worktree."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from cavemem.base import files
from cavemem.base.project import Place, locate
from cavemem.privacy import switches

_TRUNKS = ("", "main", "master", "trunk", "develop", "dev", "HEAD")


class RemovedFolders:
    """Git forgets a removed worktree, so its remote, its place and its branch have to tell."""

    def __init__(self, excluded: list[str], known_folders: Callable[[], Iterable[str]]) -> None:
        self._patterns = excluded
        self._known_folders = known_folders
        self._near = cache(self._find_near)

    def was_excluded(self, gone: Place) -> bool:
        """Any one sign is enough."""
        for project in self._near(os.path.dirname(gone.root)) if self._patterns else ():
            if not switches.is_excluded(self._patterns, project):
                continue
            if gone.remote and project.remote:
                if not set(gone.remotes).isdisjoint(project.remotes):
                    return True
            elif (
                _is_named_after(gone, project)
                or _lists(project, gone)
                or _has_branch(project, gone)
            ):
                return True
        return False

    def owner_of(self, gone: Place) -> Place | None:
        """Here it takes git's own word or two signs, and no other repository may have them too."""
        owners = {
            project.root: project
            for project in self._near(os.path.dirname(gone.root))
            if _lists(project, gone)
            or (_is_in_a_usual_place(gone, project) and _has_branch(project, gone))
        }
        if len({project.address or root for root, project in owners.items()}) != 1:
            return None
        return owners[min(owners)]

    def _find_near(self, parent: str) -> set[Place]:
        folders = [*self._known_folders(), *map(os.path.expanduser, self._patterns)]
        for above in (parent, os.path.dirname(parent)):
            folders += [os.path.join(above, name) for name in files.names_in(above)]
        return {
            locate(path) for path in set(folders) if os.path.isabs(path) and os.path.isdir(path)
        }


def _is_in_a_usual_place(gone: Place, project: Place) -> bool:
    """Beside the checkout, as `shop-login` or `shop.worktrees/login`, or in a tool's folder for
    worktrees, as `.claude-worktrees/shop/login` or `worktrees/1a2b/shop`."""
    parent, name = os.path.split(project.root)
    if gone.root.startswith(tuple(os.path.join(parent, name + mark) for mark in "-_.")):
        return True
    steps = Path(gone.root).parts
    return any(
        ("worktree" in step.lower() or step == "workspaces")
        and name in steps[number + 1 : number + 3]
        for number, step in enumerate(steps)
    )


def _is_named_after(gone: Place, project: Place) -> bool:
    """Such as `shop-hotfix`, `shop.worktrees/hotfix` or `worktrees/1a2b/shop`."""
    name = project.name.casefold()
    parts = gone.root.casefold().replace("\\", "/").split("/")[-2:]
    return any(f"{part}-".startswith((f"{name}-", f"{name}_", f"{name}.")) for part in parts)


def _lists(project: Place, gone: Place) -> bool:
    """Git lists a worktree whose folder was only deleted."""
    entries = Path(project.root, ".git").glob("worktrees/*/gitdir")
    listed = (path.read_text(errors="replace").strip() for path in entries)
    return any(Path(gone.root).is_relative_to(Path(entry).parent) for entry in listed)


def _has_branch(project: Place, gone: Place) -> bool:
    if gone.branch in _TRUNKS:
        return False
    git = Path(project.root, ".git")
    packed = git / "packed-refs"
    if packed.is_file() and f" refs/heads/{gone.branch}\n" in packed.read_text(errors="replace"):
        return True
    return os.path.isfile(git / "refs" / "heads" / gone.branch)
