"""Dropping an excluded file's lines from output that covers many files: searches and diffs."""

import json
import re
from collections.abc import Callable
from functools import cache

from cavemem.privacy.excluded_files import ExcludedFiles
from cavemem.privacy.mentions import is_meant_as_a_file

# Whether a line still belongs to the file whose heading came before it.
Belongs = Callable[[str], bool]

_MAX_HEAD = 300  # characters of a line in which a file's name is sought
_MAX_MARKS = 12
_MAX_PATH = 500
_DIFF_HEADINGS = ("diff ", "--- ", "+++ ", "Index: ")
_NEXT_DIFF = ("diff ", "Index: ", "commit ", "==> ")
# Such as `==> a <==` of head, `--- a ---` and `File: a` of Gemini CLI, or a loop's `echo "## $f"`.
_BANNER = r"((?:[=#*>-]{2,9}|# |File:|FILE:) ?)\s*(\S.*?)(?: ?[<=#*-]{2,9})?:?\s*"
# Such as `12:` of ripgrep, `L12:` of Gemini CLI and Qwen Code, and `Line 12:` of OpenCode.
_NUMBERED = r"\s*(?:(?:L|Line )?\d+\s?[:|→\t-]|--+\s*$|$)"
_PATH_KEY = "(?i:(?:abs(?:olute)?|rel(?:ative)?|file)?_?path|file(?:_?name)?|uri)"
_JSON_PATH = rf'\\?"{_PATH_KEY}\\?": ?(?:\{{"text": ?)?\\?"([^"]{{1,500}}?)\\?"'
_WITH_HEADINGS = r"--heading|--pretty|--break|\brg\b[^|;&\n]* -[a-zA-Z]*p|\b(?:ag|ack)\b"


def without_excluded(output: str, cwd: str, command: str, exclusions: ExcludedFiles) -> str:
    return _Filter(cwd, command, exclusions).apply(output)


class _Diff:
    """One file's part of a diff. Without `diff` lines, the next begins at a second `+++`."""

    def __init__(self, has_begun: bool) -> None:
        self._has_begun = has_begun

    def holds(self, line: str) -> bool:
        if not line.startswith("+++ "):
            return not line.startswith(_NEXT_DIFF)
        is_first, self._has_begun = not self._has_begun, True
        return is_first


class _Filter:
    def __init__(self, cwd: str, command: str, exclusions: ExcludedFiles) -> None:
        self._cwd = cwd
        self._command = command
        self._exclusions = exclusions
        self._is_hidden = cache(self._check)

    def apply(self, output: str) -> str:
        return self._as_json(output) or self._by_lines(output)

    def _as_json(self, text: str) -> str:
        """The text without the excluded files' parts. Empty if it is no JSON document."""
        if not text.lstrip().startswith(("{", "[")):
            return ""
        try:
            document = json.loads(text)
            kept = self._in_value(document)
        except (ValueError, RecursionError):
            return ""
        return text if kept == document else json.dumps(kept, ensure_ascii=False)

    def _in_value(self, value: object) -> object:
        if isinstance(value, str):
            is_listing = "\n" in value or ":" in value
            return (
                self.apply(value)
                if is_listing and self._exclusions.may_name_a_file(value)
                else value
            )
        if isinstance(value, list):
            return [self._in_value(item) for item in value]
        if not isinstance(value, dict):
            return value
        for key, item in value.items():
            path = item.get("text") if isinstance(item, dict) else item  # as ripgrep writes it
            if isinstance(path, str) and re.fullmatch(_PATH_KEY, key) and self._is_hidden(path):
                return f"{path}: [excluded]"
        return {
            key: "[excluded]" if self._is_a_hidden_file(key) else self._in_value(item)
            for key, item in value.items()
        }

    def _is_a_hidden_file(self, word: str) -> bool:
        return self._is_hidden(word) and is_meant_as_a_file(word, self._cwd)

    def _by_lines(self, output: str) -> str:
        kept: list[str] = []
        belongs: Belongs | None = None
        for line in output.split("\n"):
            if belongs and belongs(line):
                continue
            belongs = None
            if line.startswith(("{", "[")) and self._exclusions.may_name_a_file(line):
                cleaned = self._as_json(line) or self._torn_json(line)
                if cleaned != line:
                    kept.append(cleaned)
                    continue
            if not self._exclusions.may_name_a_file(line[:_MAX_HEAD]):
                kept.append(line)
                continue
            belongs = self._section(line[:_MAX_HEAD].rstrip("\r"))
            path = self._owner(line[:_MAX_HEAD])
            if not path:
                kept.append(line)
            elif kept[-1:] != [f"{path}: [excluded]"]:
                kept.append(f"{path}: [excluded]")
        return "\n".join(kept)

    def _torn_json(self, line: str) -> str:
        """Its structure cannot be trusted, so all of it goes if it names an excluded file."""
        path = next(filter(self._is_hidden, re.findall(_JSON_PATH, line)), "")
        return f"{path}: [excluded]" if path else line

    def _section(self, line: str) -> Belongs | None:
        """If the line is the heading of an excluded file, how far its section goes."""
        banner = re.fullmatch(_BANNER, line)
        if banner and self._is_printed_by_a_tool(line) and self._is_hidden(banner[2]):
            lead = banner[1]
            if lead.strip() == "#":  # the file's own comments start like that too
                return lambda later: True
            return lambda later: not (later.startswith(lead) and self._is_a_banner(later))
        if line.startswith(_DIFF_HEADINGS):
            sides = re.split(r' "?[ab]/|\t', line)[1:]
            names = [name.strip('"') for name in (*sides, *line.split()[1:])]
            if any(map(self._is_hidden, names)):
                return _Diff(has_begun=line.startswith("+++ ")).holds
            return None
        name = line.strip().removesuffix(":")
        if " " in name.rpartition("/")[2] or ":" in name[2:] or not self._is_hidden(name):
            return None
        if re.search(_WITH_HEADINGS, self._command):
            return lambda later: bool(later.strip())
        return lambda later: re.match(_NUMBERED, later) is not None

    def _is_printed_by_a_tool(self, banner: str) -> bool:
        """A README may have a heading that looks the same."""
        if banner.startswith(("==> ", "File: ")) or banner.endswith(" ---"):
            return True
        return "echo" in self._command or "printf" in self._command

    def _is_a_banner(self, line: str) -> bool:
        banner = re.fullmatch(_BANNER, line[:_MAX_HEAD])
        return banner is not None and not banner[2].startswith(("BEGIN ", "END "))

    def _owner(self, line: str) -> str:
        """The excluded file in `path:match`, `path-7-context` or `commit:path:match`."""
        if line.startswith("{"):
            return ""
        marks = [mark.start() for mark in re.finditer(r"[:-](?=.)", line)][:_MAX_MARKS]
        for start in (0, line.find(":") + 1):
            for end in marks:
                path = line[start:end]
                if " " in path.rpartition("/")[2] or not self._is_hidden(path):
                    continue
                # A search puts no space after the name, as `event.key: value` has.
                if line[end + 1] != " " or is_meant_as_a_file(path, self._cwd):
                    return path
        return ""

    def _check(self, path: str) -> bool:
        exclusions, cwd = self._exclusions, self._cwd
        if not path or "\0" in path or len(path) > _MAX_PATH:
            return False
        path = path.removeprefix("file://")
        return exclusions.covers(path, cwd) or exclusions.in_excluded_project(path, cwd)
