"""Recognising the files that `privacy.excludePatterns` names, wherever they turn up."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

_SEPARATORS = str.maketrans(dict.fromkeys("\"'`;|&<>()=,:@{}", " "))
_PATH_MARKS = frozenset("/\\~*?")
_MAX_GLOB_MATCHES = 500


class Exclusions:
    """Patterns are globs that match at any depth, as in .gitignore, but whatever the case."""

    def __init__(self, patterns: Iterable[str]) -> None:
        globs = (_normal(os.path.expanduser(pattern)).strip() for pattern in patterns)
        self._globs = [(_literal(glob), glob) for glob in globs if glob]

    def covers(self, path: str, cwd: str = "") -> bool:
        full = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
        return self._matches(full) or (
            os.path.islink(full) and self._matches(os.path.realpath(full))
        )

    def named_in(self, command: str, cwd: str) -> list[str]:
        """The excluded files that a command or a tool's arguments mention."""
        if not self._globs:
            return []
        words = command.translate(_SEPARATORS).split()
        if "'" in command or '"' in command:  # a quoted name may hold spaces, or be split by quotes
            words += command.split('"')[1::2] + command.split("'")[1::2]
            words += command.replace("'", "").replace('"', "").translate(_SEPARATORS).split()
        folders = [cwd, *(os.path.join(cwd, b) for a, b in pairwise(words) if a == "cd")][:8]
        candidates = dict.fromkeys(word for word in words if 0 < len(word) < 500)
        is_suspect = self.may_occur_in(" ".join([*candidates, *folders]))
        found = []
        for word in candidates:
            for folder in folders:
                if is_suspect or _may_lead_elsewhere(word, folder):
                    found += [path for path in _expand(word, folder) if self.covers(path, folder)]
        return list(dict.fromkeys(found))

    def may_occur_in(self, text: str) -> bool:
        """A quick test that most text fails."""
        lowered = _normal(text)
        return any(literal in lowered for literal, _ in self._globs)

    def filter_output(self, output: str, cwd: str) -> str:
        """Drop what a search or a diff over many files shows of an excluded one."""
        if not self.may_occur_in(output):
            return output
        kept = []
        hidden_until: tuple[str, ...] = ()
        for line in output.split("\n"):
            if hidden_until and not (line or "\n").startswith(hidden_until):
                continue
            hidden_until = ()
            if line.startswith(("diff ", "==> ", "+++ ")) and self.named_in(line, cwd):
                hidden_until = ("diff ", "==> ", "commit ")
            elif path := self._prefix(line, cwd):
                line = f"{path}: [excluded]"
            kept.append(line)
        return "\n".join(kept)

    def _prefix(self, line: str, cwd: str) -> str:
        """The excluded file in grep's `path:match` or `path-7-context`."""
        start = line[:300]
        if self.may_occur_in(start):
            for mark in re.finditer(r"[:-](?=.)", start):
                path = start[: mark.start()].strip()
                if " " not in os.path.basename(path) and self._matches(os.path.join(cwd, path)):
                    return path
        return ""

    def _matches(self, path: str) -> bool:
        path = _normal(path)
        suspects = [glob for literal, glob in self._globs if literal in path]
        return any(re.search(_regex(glob), path) for glob in suspects)


def _may_lead_elsewhere(word: str, folder: str) -> bool:
    """Whether the word may stand for a file of another name."""
    if ".." in folder or not _PATH_MARKS.isdisjoint(word) or word in (".", ".."):
        return True
    return os.path.islink(f"{folder or '.'}/{word}")


def _normal(path: str) -> str:
    return path.replace("\\", "/").lower()


def _literal(glob: str) -> str:
    """Text that every match holds, to spare compiling the pattern."""
    plain = glob.partition("[")[0]
    return max(plain.replace("?", "*").replace("/", "*").split("*"), key=len)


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
    return f"(?:^|/){pattern}(?:/|$)"


def _expand(word: str, cwd: str) -> Iterator[str]:
    yield word
    if ("*" in word or "?" in word) and word.count("*") < 4:
        from glob import iglob

        yield from islice(iglob(os.path.expanduser(word), root_dir=cwd or None), _MAX_GLOB_MATCHES)
