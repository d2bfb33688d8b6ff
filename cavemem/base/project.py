"""Which project a folder belongs to, found by reading `.git` and running nothing."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cavemem.base.remotes import address_of, normalise_remote, repository_at
from cavemem.base.text import well_formed

if sys.platform == "darwin":
    import fcntl

_MAC_MAX_PATH = 1024
_MAX_NAME = 500
_MAX_BRANCH = 200
_SHORT_HASH = 8
_MAX_GIT_FILE = 1_000_000  # bytes
_REFLOG_START = 200


class Place(NamedTuple):
    root: str  # the main checkout, or outside git the folder itself
    worktree: str
    branch: str = ""
    remote: str = ""
    born: int = 0  # tells a repository from a later one at the same path
    address: str = ""  # where its remote really leads; see `remotes.address_of`

    @property
    def remotes(self) -> list[str]:
        """Its remote's names: as it is spelled here, and as others know it."""
        return list(dict.fromkeys(filter(None, [self.remote, repository_at(self.address)])))

    def with_remote(self, url: str) -> "Place":
        return self._replace(remote=normalise_remote(url), address=address_of(url))

    @property
    def name(self) -> str:
        return self.root.replace("\\", "/").rstrip("/").rpartition("/")[2] or self.root


def is_absolute(path: str) -> bool:
    """On this system or another."""
    return os.path.isabs(path) or path[1:2] == ":" or path.startswith(("/", "\\"))


def locate(folder: str) -> Place:
    if not os.path.isabs(folder) and is_absolute(folder):
        return Place(well_formed(folder), well_formed(folder))  # a path of another system
    try:
        start = os.path.realpath(folder)
    except ValueError:  # no file system has such a name
        start = os.path.realpath(well_formed(folder))
    start = _as_the_disk_spells(start)
    home = _as_the_disk_spells(os.path.realpath(os.path.expanduser("~")))
    current = start
    # A home folder kept in git for its dotfiles does not make all below it one project.
    while current != home or current == start:
        git = _git_folder(current)
        if git:
            return _repository(current, git)
        if current == os.path.dirname(current):
            break
        current = os.path.dirname(current)
    return Place(well_formed(start), well_formed(start))


def _as_the_disk_spells(folder: str) -> str:
    """A Mac's disk takes a name in any letter case, and `realpath` keeps the one that was given."""
    if sys.platform == "darwin":
        with suppress(OSError, ValueError):
            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                name = fcntl.fcntl(opened, fcntl.F_GETPATH, bytes(_MAC_MAX_PATH))
            finally:
                os.close(opened)
            return os.fsdecode(name.partition(b"\0")[0])
    return folder


def relative_name(path: str, cwd: str, worktree: str) -> str:
    """From the worktree's root, so that a name means the same file in every checkout."""
    full = os.path.normpath(os.path.join(cwd, well_formed(path)))
    inside = worktree.rstrip(os.sep) + os.sep
    if os.path.isabs(full) and not full.startswith(inside):
        folder, name = os.path.split(full)
        real = os.path.join(_as_the_disk_spells(os.path.realpath(folder)), name)
        if real.startswith(inside):
            full = real
    return full.removeprefix(inside).replace(os.sep, "/")[:_MAX_NAME]


def _git_folder(folder: str) -> str:
    git = os.path.join(folder, ".git")
    if os.path.isdir(git):
        return git
    pointer = _read(git)
    if not pointer.startswith("gitdir:"):
        return ""
    return os.path.realpath(os.path.join(folder, pointer[7:].strip()))


def _repository(worktree: str, git: str) -> Place:
    root, common = worktree, git
    shared = _read(os.path.join(git, "commondir"))
    if shared:
        common = os.path.realpath(os.path.join(git, shared))
        root = common  # a bare repository has no checkout of its own
        if _git_folder(os.path.dirname(common)) == common:  # such as `.git`, or `.bare`
            root = os.path.dirname(common)
    head = _read(os.path.join(git, "HEAD"))
    branch = head[:_SHORT_HASH]
    if head.startswith("ref: "):
        branch = head.removeprefix("ref: refs/heads/")[:_MAX_BRANCH]
    try:  # git writes this file once, when the repository is made
        born = os.stat(os.path.join(common, "description")).st_mtime_ns
    except OSError:
        born = 0
    place = Place(well_formed(root), well_formed(worktree), branch, born=born)
    return place.with_remote(_remote_url(_read(os.path.join(common, "config"))))


def _remote_url(config: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and key.strip().lower() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return urls.get('[remote "origin"]') or next(iter(urls.values()), "")


def _read(path: str, limit: int = _MAX_GIT_FILE) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(limit).decode("utf-8", "replace").strip()
    except (OSError, ValueError):
        return ""


def first_commit(root: str) -> str:
    """The first that this checkout made or was cloned at. A copy of the folder has the same."""
    git = _git_folder(root)
    words = _read(os.path.join(git, "logs", "HEAD"), _REFLOG_START).split() if git else []
    return words[1] if len(words) > 2 else ""


def is_inside(path: str, folder: str) -> bool:
    inside = os.path.join(os.path.normcase(os.path.normpath(folder)), "")
    return os.path.join(os.path.normcase(os.path.normpath(path)), "").startswith(inside)


def remote_at(root: str) -> str:
    """The remote of the repository that is now at this path, if there is one."""
    place = locate(root)
    return place.remote if place.root == root else ""


def places_of(name: str, paths: Sequence[str], remotes: Sequence[str]) -> list[Place]:
    """Each way in which a setting or a pause can name a project."""
    return [
        Place(path, path, remote=remote) for path in paths or [name] for remote in remotes or [""]
    ]
