"""Telling a command that shows an excluded file from one that only mentions such a name."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from glob import iglob
from itertools import islice

from cavemem.base import files, shell
from cavemem.base.shell import Simple
from cavemem.privacy.excluded_files import ExcludedFiles


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MAX_MATCHES = 500  # of a glob, or in a folder
_MAX_PATH = 500
_MAX_STARS = 3
_MAX_NESTING = 2  # as in ssh host "sh -c 'cat file'"
_MAX_PARSED = 100_000  # characters

_PRINTERS = _set(
    "cat head tail less more bat nl tac xxd od hexdump strings base64 diff cmp sort uniq cut tee "
    "type get-content gc set-content add-content"
)
_SEARCHERS = _set("grep egrep fgrep rg ag ack")
_SCRIPTED = _SEARCHERS | _set("sed awk gawk jq yq")  # the first operand is no file
_SILENT = _set(
    "ls stat test [ [[ chmod chown touch rm rmdir mkdir wc du file tree echo printf cd pushd which "
    "realpath basename dirname sha256sum md5sum shasum virtualenv ssh-add gh"
)
_SILENT_GIT = _set(
    "add rm mv commit status check-ignore ls-files restore checkout reset tag branch"
)
_MOVERS = _set("cp mv ln")
_SHOWS_VARIABLES = r"(?:^|[;&|(\n] ?)(?:env|printenv|set|export -p|declare -[px])\s*(?:$|[;&|)\n])"
_SHOWS_A_VARIABLE = r"\b(?:printenv |(?:echo|printf) [^\n;&|]{0,200}\$\{?[A-Za-z])"
_PATTERN_OPTIONS = _set("-e --regexp --expression -f")
_VALUE_OPTIONS = _set("-A -B -C -m -g -t -T -v --glob --iglob --type --include --exclude --arg")
# The program loads or skips the file, or the value is a message.
_QUIET_OPTIONS = _set(
    "--env-file --envfile --exclude --exclude-dir --ignore --key --cert --cacert --ssl-keyfile "
    "--ssl-certfile -keyout -out -m --message --body --title venv"
)
_NAMELESS = r"-[a-zA-Z]*h[a-zA-Z]*|--no-filename|-I"
_SUBSTITUTION = r"\$\(([^()]*)\)|`([^`]*)`"
_LITERAL = r"""(?=['"]([^\s'"\\]{1,500})\\?['"])"""
_ENVIRONMENT_FILE = r"(?i)\.env(?:\.[\w-]+)*|\.(?:netrc|pgpass|git-credentials)|id_[a-z0-9]+"


def is_meant_as_a_file(word: str, cwd: str) -> bool:
    """`event.key` and `.environment` are files only where such a file exists."""
    if "/" in word or "\\" in word or re.fullmatch(_ENVIRONMENT_FILE, word):
        return True
    return os.path.lexists(os.path.join(cwd, word))


def in_command(command: str, cwd: str, exclusions: ExcludedFiles) -> list[str]:
    found = _Reader(command[:_MAX_PARSED], exclusions).files(command[:_MAX_PARSED], cwd, nesting=0)
    return list(dict.fromkeys(found))


def in_argument(argument: str, cwd: str, is_certain: bool, exclusions: ExcludedFiles) -> list[str]:
    path = argument.removeprefix("file://")
    if "://" in path or "\0" in path:
        return []
    if " " in path and not (is_certain or os.path.lexists(os.path.join(cwd, path))):
        return []
    covered = [match for match in _expanded(path, cwd) if exclusions.covers(match, cwd)]
    return [match for match in covered if is_certain or is_meant_as_a_file(match, cwd)]


class _Reader:
    def __init__(self, command: str, exclusions: ExcludedFiles) -> None:
        self._has_xargs = "xargs" in command
        self._shows_variables = bool(re.search(f"{_SHOWS_VARIABLES}|{_SHOWS_A_VARIABLE}", command))
        self._exclusions = exclusions

    def files(self, line: str, cwd: str, nesting: int) -> Iterator[str]:
        commands = shell.parse(line, "")
        for simple in commands:
            folder = os.path.join(cwd, os.path.expanduser(simple.folder))
            for name in (*simple.targets, *simple.sources):
                yield from self._named(name, folder, is_certain=True)
            yield from self._operands(simple, folder, nesting, is_last=simple is commands[-1])
            if nesting < _MAX_NESTING and ("$(" in simple.text or "`" in simple.text):
                for inner in re.finditer(_SUBSTITUTION, simple.text):
                    yield from self.files(inner[1] or inner[2] or "", folder, nesting + 1)
        for before, body in shell.here_documents(line):
            if nesting < _MAX_NESTING and not re.search(r"\b(?:cat|tee|git|gh)\b[^|;&]*$", before):
                yield from self._in_code(body, cwd, nesting)

    def _operands(self, simple: Simple, cwd: str, nesting: int, is_last: bool) -> Iterator[str]:
        program = simple.program.lower()
        if self._is_silent(simple, cwd, is_last):
            return
        if program in _SCRIPTED or simple.words[:2] == ["git", "grep"]:
            yield from self._searched(simple, cwd)
            return
        words = simple.words or ["", *simple.text.split()]  # only variables are set
        unquoted = set(simple.text.split())
        for before, word in zip(words, words[1:], strict=False):  # noqa: RUF007
            if before in _QUIET_OPTIONS or word.partition("=")[0] in _QUIET_OPTIONS:
                continue
            if before == "-i" and program in ("ssh", "scp", "sftp"):
                continue
            yield from self._named(word, cwd, program in _PRINTERS, word in unquoted)
            if nesting < _MAX_NESTING and " " in word:
                yield from self.files(word, cwd, nesting + 1)
        if program == "find":
            yield from self._inside(words[1:2], cwd, self._name_patterns(words))
        elif "(" in simple.text:
            yield from self._literals(simple.text, cwd)

    def _is_silent(self, simple: Simple, cwd: str, is_last: bool) -> bool:
        program, words = simple.program, simple.words
        if simple.then == "|" and self._has_xargs:
            return False
        if program in ("source", "."):
            return not self._shows_variables
        if program in _MOVERS:  # a later command could print the copy
            is_hidden = self._exclusions.covers(words[-1], cwd)
            return is_hidden or (is_last and not words[-1].startswith("/dev/"))
        if program == "find":
            return not any(word.startswith(("-exec", "-ok")) for word in words)
        if program == "git":
            return "".join(words[1:2]) in _SILENT_GIT and not {"-p", "-v"} & set(words)
        return program in _SILENT

    def _searched(self, simple: Simple, cwd: str) -> Iterator[str]:
        """Lines that carry their file's name are dropped later, and the others can stay."""
        words = simple.words[1:] if simple.program == "git" else simple.words
        is_search = words[0].rpartition("/")[2] in _SEARCHERS
        operands = []
        for before, word in zip(words, words[1:], strict=False):  # noqa: RUF007
            is_value = before in _PATTERN_OPTIONS or before in _VALUE_OPTIONS
            if is_search and before == "-v":
                is_value = False
            if word and not (word.startswith("-") or is_value):
                operands.append(word)
        if _PATTERN_OPTIONS.isdisjoint(words) or simple.program in ("jq", "yq"):
            operands = operands[1:]
        is_nameless = any(re.fullmatch(_NAMELESS, word) for word in words)
        for word in operands:
            matches = _expanded(word, cwd)
            if not is_search or is_nameless or len(matches) == 1:
                yield from (path for path in matches if self._exclusions.covers(path, cwd))
        if is_search and is_nameless:
            yield from self._inside(operands or ["."], cwd, [])

    def _inside(self, folders: list[str], cwd: str, patterns: list[str]) -> Iterator[str]:
        """The excluded files directly in these folders."""
        for folder in folders:
            for name in files.names_in(os.path.join(cwd, folder))[:_MAX_MATCHES]:
                is_chosen = not patterns or any(fnmatch(name, pattern) for pattern in patterns)
                if is_chosen and self._exclusions.covers(os.path.join(folder, name), cwd):
                    yield os.path.join(folder, name)

    def _name_patterns(self, words: list[str]) -> list[str]:
        return [words[at + 1] for at, word in enumerate(words[:-1]) if word in ("-name", "-iname")]

    def _in_code(self, code: str, cwd: str, nesting: int) -> Iterator[str]:
        if self._exclusions.may_occur_in(code):
            yield from self._literals(code, cwd)
            yield from self.files(code, cwd, nesting + 1)

    def _literals(self, code: str, cwd: str) -> Iterator[str]:
        for literal in set(re.findall(_LITERAL, code)):
            yield from self._named(literal, cwd)

    def _named(
        self, word: str, cwd: str, is_certain: bool = False, may_be_glob: bool = False
    ) -> Iterator[str]:
        if len(word) > _MAX_PATH or "\0" in word or word.startswith(("http://", "https://")):
            return
        # Such as HEAD:.env, file=@.env and {.env,.env.local}.
        for part in dict.fromkeys([word, *re.split(r"[=:@,{}]", word)]):
            for path in _expanded(part, cwd) if may_be_glob else [part]:
                if not path or not self._exclusions.covers(path, cwd):
                    continue
                if is_certain or is_meant_as_a_file(path, cwd):
                    yield path


def _expanded(word: str, cwd: str) -> list[str]:
    if not ("*" in word or "?" in word) or word.count("*") > _MAX_STARS or "\0" in word:
        return [word]
    matches = iglob(os.path.expanduser(word), root_dir=cwd or None)
    return list(islice(matches, _MAX_MATCHES)) or [word]
