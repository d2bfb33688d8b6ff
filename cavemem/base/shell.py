"""Reading a shell command line: which programs it ran, where, and which files they wrote.

This is no shell. It understands quotes, here-documents, operators, redirections and `cd`.
"""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

_TOKEN = (
    r"""(?P<operator>&&|\|\||\|&?|;|\n|[()])|(?P<redirect>\d?>>?&?|&>>?|<<?<?)|(?P<background>&)"""
    r"""|(?P<comment>#[^\n]*)|(?P<word>(?:\\.|\$\([^()]*\)|"(?:\\.|[^"\\])*"|'[^']*'|[^\s|&;()<>\\])+)"""
)
_HERE_DOCUMENT = r"""(?ms)<<-?\s?['"\\]?(\w+)['"]?([^\n]*)\n(.*?)(?:^\s*\1$|\Z)"""
_WRAPPERS = frozenset("time env sudo nice command exec do then else ! { timeout".split())
_LOOKING = frozenset(
    """ls cat head tail grep rg find fd which pwd wc echo printf sed awk tree stat file diff nl cd
    sleep test [ ps type sort uniq cut jq true export for done if fi tr xargs tee""".split()
)
_LOOKING_GIT = ("status", "diff", "log", "show", "branch", "grep", "rev-parse", "blame", "remote")
_READERS = ("cat", "head", "tail", "nl", "sed", "bat")
_FORMATTERS = {"gofmt": "-w", "goimports": "-w", "prettier": "--write"}
_IN_PLACE = r"-[a-zA-Z]*i|--in-place"
_NOT_SOURCE = (".log", ".out", ".tmp")


class Simple(NamedTuple):
    """One program's run."""

    words: list[str]  # without quotes, leading variables and redirections
    text: str  # as it was typed, without redirections
    folder: str  # relative to the worktree, or absolute
    targets: list[str]  # of its redirections
    then: str  # the operator after it
    sources: list[str]  # the files that are redirected to its input

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    def only_looks(self) -> bool:
        if self.written():
            return False
        if self.program == "git":
            return "".join(self.words[1:2]) in _LOOKING_GIT
        return self.program in _LOOKING or not self.words

    def written(self) -> list[str]:
        """The files that it certainly wrote."""
        names = list(self.targets)
        program = self.program
        if program in ("sed", "perl") and any(re.match(_IN_PLACE, word) for word in self.words[1:]):
            names += self._operands()[1:]
        elif program in ("tee", "touch") or _FORMATTERS.get(program) in self.words:
            names += self._operands()
        if not names:
            return []
        return self._paths(name for name in names if not name.endswith(_NOT_SOURCE))

    def removed(self) -> list[str]:
        is_git = self.words[:2] in (["git", "rm"], ["git", "mv"]) and "--cached" not in self.words
        verb, operands = (
            (self.words[1], self._operands()[1:]) if is_git else (self.program, self._operands())
        )
        return self._paths({"rm": operands, "mv": operands[:-1]}.get(verb, ()))

    def read(self) -> list[str]:
        if self.program not in _READERS or self.written():
            return []
        return self._paths(name for name in self._operands() if "." in name.lstrip("."))

    def _operands(self) -> list[str]:
        return [word for word in self.words[1:] if word and not word.startswith("-")]

    def _paths(self, names: Iterable[str]) -> list[str]:
        plain = (name for name in names if re.fullmatch(r"[\w./@+\[\] -]*[\w\]]", name))
        paths = (posixpath.normpath(posixpath.join(self.folder, name)) for name in plain)
        # After `cd $tmp`, the folder is not known.
        return [path for path in paths if "$" not in path]


def parse(line: str, folder: str) -> list[Simple]:
    if "<<" in line:
        line = re.sub(_HERE_DOCUMENT, r"\2", line)
    found = []
    typed: list[str] = []
    targets: list[str] = []
    sources: list[str] = []
    redirect = ""
    outer_folders = []
    for token in re.finditer(_TOKEN, line.replace("\\\n", " ") + "\n"):
        if token["redirect"]:
            redirect = token["redirect"]
        elif token["word"] and redirect:
            if redirect in (">", ">>", "1>"):
                targets.append(_unquoted(token["word"]))
            elif redirect == "<":
                sources.append(_unquoted(token["word"]))
            redirect = ""
        elif token["word"]:
            typed.append(token["word"])
        elif not token["comment"]:
            words = _program_words(typed)
            simple = Simple(words, " ".join(typed), folder, targets, token[0], sources)
            if simple.program in ("cd", "pushd") and simple.words[1:]:
                folder = posixpath.normpath(posixpath.join(folder, simple.words[1]))
            if typed or sources:
                found.append(simple)
            elif found and found[-1].then == ")":  # the operator belongs to the whole group
                found[-1] = found[-1]._replace(then=token[0])
            if token[0] == "(":
                outer_folders.append(folder)
            elif token[0] == ")" and outer_folders:
                folder = outer_folders.pop()
            typed, targets, sources, redirect = [], [], [], ""
    return found


def here_documents(line: str) -> list[tuple[str, str]]:
    """Each one's text, after the start of the line that opens it."""
    found = []
    for match in re.finditer(_HERE_DOCUMENT, line) if "<<" in line else ():
        found.append((line[line.rfind("\n", 0, match.start()) + 1 : match.start()], match[3]))
    return found


def _program_words(typed: list[str]) -> list[str]:
    words = [_unquoted(word) for word in typed]
    while words:
        name, assigns, _ = words[0].partition("=")
        is_duration = words[0].rstrip("smh").isdigit()  # of `timeout`
        if not (words[0] in _WRAPPERS or is_duration or (assigns and name.isidentifier())):
            break
        del words[0]
    return words


def _unquoted(word: str) -> str:
    return word.replace('"', "").replace("'", "").replace("\\ ", " ")
