"""Which files are excluded: by a pattern, or by being in an excluded project."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from cavemem.base.project import locate
from cavemem.base.setting_specs import SECRET_FILES
from cavemem.base.settings import Settings
from cavemem.base.text import folded
from cavemem.privacy import switches

_SEPARATORS = str.maketrans(dict.fromkeys("\"'`;|&<>()=,:@{}", " "))
MAX_PATH = 500
_CACHED_FOLDERS = 1024
_ENV_GLOBS = (".env*", ".env", "*.env")
_IN_A_VIRTUAL_ENVIRONMENT = frozenset(["bin", "scripts", "lib", "lib64", "include", "pyvenv.cfg"])


class ExcludedFiles:
    """Patterns are globs that match at any depth, as in .gitignore, but whatever the case."""

    def __init__(self, patterns: Iterable[str], projects: Iterable[str] = ()) -> None:
        globs = (_normal(os.path.expanduser(pattern)).strip() for pattern in patterns)
        self._globs = [(_literal(glob), glob) for glob in globs if glob]
        self._literals = {literal for literal, _ in self._globs}
        self._projects = list(projects)
        self.has_projects = bool(self._projects)
        self._is_excluded_folder = lru_cache(_CACHED_FOLDERS)(self._locate_and_check)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        built_in = (
            one for one in SECRET_FILES if one not in settings["privacy.dropBuiltInPatterns"]
        )
        patterns = dict.fromkeys([*built_in, *settings["privacy.excludePatterns"]])
        return cls(patterns, settings["capture.excludeProjects"])

    def covers(self, path: str, cwd: str = "") -> bool:
        """Whether a pattern names the file, or the file that it links to."""
        full = resolved(path, cwd)
        if self._matches(full, cwd):
            return True
        return os.path.islink(full) and self._matches(os.path.realpath(full), cwd)

    def in_excluded_project(self, path: str, cwd: str) -> bool:
        if not self._projects or len(path) > MAX_PATH:
            return False
        full = resolved(path, cwd)
        if os.path.islink(full):
            full = os.path.realpath(full)
        if not os.path.isabs(full) or not (os.path.exists(full) or "/" in _normal(path)):
            return False
        return self._is_excluded_folder(full if os.path.isdir(full) else os.path.dirname(full))

    def reaches_excluded_project(self, text: str, cwd: str) -> bool:
        """Whether a command or an argument names anything in one."""
        if not self._projects:
            return False
        return any(self.in_excluded_project(word, cwd) for word in possible_paths(text))

    def may_occur_in(self, text: str) -> bool:
        """A quick test that most text fails."""
        lowered = _normal(text)
        for literal in self._literals:  # noqa: SIM110, as this runs for each line of an output
            if literal in lowered:
                return True
        return False

    def may_name_a_file(self, line: str) -> bool:
        return self.may_occur_in(line) or (bool(self._projects) and "/" in _normal(line))

    def _matches(self, path: str, cwd: str) -> bool:
        normal = _normal(path)
        for literal, glob in self._globs:
            if literal not in normal:
                continue
            for match in re.finditer(_regex(glob), normal):
                if not _is_a_namesake(glob, normal[: match.end()], path, cwd):
                    return True
        return False

    def _locate_and_check(self, folder: str) -> bool:
        return switches.is_excluded(self._projects, locate(folder))


def _is_a_namesake(glob: str, matched: str, path: str, cwd: str) -> bool:
    """Whether a pattern that is meant for files has matched a folder, such as `~/.envs`."""
    inside = _normal(path)[len(matched) :].split("/")[1:]
    if not (inside or os.path.isdir(path)):
        return False
    name = glob.rpartition("/")[2]
    if name in _ENV_GLOBS and (not inside or not _IN_A_VIRTUAL_ENVIRONMENT.isdisjoint(inside)):
        return True
    is_for_files = name.startswith((".", "*.")) and "*" in name
    return is_for_files and not (cwd and matched.startswith(_normal(locate(cwd).worktree) + "/"))


def resolved(path: str, cwd: str) -> str:
    if os.name == "nt":  # Git Bash writes a drive as /c/
        path = re.sub(r"\A/([A-Za-z])/", r"\1:/", path)
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path.replace("$HOME/", "~/"))))


def possible_paths(text: str) -> set[str]:
    words = text.translate(_SEPARATORS).split()
    words += text.split('"')[1::2] + text.split("'")[1::2]  # a quoted name may hold spaces
    words += [word.replace("\0", " ") for word in text.replace("\\ ", "\0").split() if "\0" in word]
    return {word for word in words if 0 < len(word) < MAX_PATH and "\0" not in word}


def _normal(path: str) -> str:
    return folded(path.replace("\\", "/"))


def _literal(glob: str) -> str:
    """Text that every match holds, to spare compiling the pattern."""
    plain = glob.partition("[")[0]
    return max(plain.replace("?", "*").replace("/", "*").split("*"), key=len)


@lru_cache
def _regex(glob: str) -> str:
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    body = glob.removeprefix("./").removeprefix("**/").strip("/")
    parts = re.findall(r"\*\*/|\*\*|\[!?\w[\w-]*\]|.", body)
    pattern = "".join(
        wild.get(part) or (part.replace("[!", "[^") if len(part) > 1 else re.escape(part))
        for part in parts
    )
    try:
        re.compile(pattern)
    except re.error:  # a backward range such as [z-a]
        pattern = re.escape(body)
    return f"(?:^|/){pattern}(?=/|$)"
