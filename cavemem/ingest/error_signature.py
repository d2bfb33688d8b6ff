"""Recognising an error again, whatever its process ids, times, line numbers and temporary paths."""

import re

from cavemem.base.ids import slug
from cavemem.base.text import is_error_line

_VARYING_PARTS = (
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|run/user)/[^\s:'\")]*|\\temp\\[^\s:'\")]*",
    r"\d{4}[-/]\d\d[-/]\d\d(?:t|\b)|\d\d?:\d\d:\d\d[\d.,]*z?",  # dates and times
    r"(?<![\w.])\d[\d.]{0,12} ?(?:[mµnu]?s|secs?|seconds?|m)\b",  # durations
    r"\b(?:lines?|col|column|pid|process|thread|worker|job|gw)[ :=#(]{0,3}\d+",
    r"(?<=\.)[a-z]{1,5}[:(]\d+(?:[:,]\d+)?",  # a position in a file
    r"\[\d+\]|==\d+==|\(\w{0,8}:\d+\)|^\d+ \|",
    r"\b0x[\da-f]+|\b[\da-f][\da-f-]{11,40}\b|\b\d{5,}\b",  # addresses, hashes, ports and ids
)
_VARYING = "|".join(_VARYING_PARTS)
_TALLY = r"\b\d+ (?:failed|passed|errors?|failing|tests?|problems?)\b"
_ERROR_LINES = 8
_LAST_LINES = 3  # these stand in where no line looks like an error
_MAX_LINE = 400


def signature(output: str, worktree: str, certain: bool) -> str:
    """Empty if the output says nothing, or shows no error and the failure is not `certain`."""
    if worktree:
        output = output.replace(worktree, "")
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    chosen = _error_lines(lines)
    if not chosen and certain:
        chosen = lines[-_LAST_LINES:]
    chosen = [line[:_MAX_LINE].lower() for line in chosen]
    telling = [line for line in chosen if not re.search(_TALLY, line)] or chosen
    steady = {" ".join(re.sub(_VARYING, "", line).strip("=_- ").split()) for line in telling}
    if not any(steady):
        return ""
    return slug(*sorted(steady))


def _error_lines(lines: list[str]) -> list[str]:
    """The last error lines, each with the line after it, which often says what sets it apart."""
    marked = [n for n, line in enumerate(lines) if is_error_line(line) or line.startswith("E ")]
    chosen = []
    for n in marked[-_ERROR_LINES:]:
        chosen += lines[n : n + 2]
    return chosen
