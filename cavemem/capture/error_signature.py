"""Knowing an error again, whatever its process ids, times, line numbers and temporary paths."""

import re

from cavemem.base.ids import slug
from cavemem.context.prose import is_error_line

_VARYING = "|".join((
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|run/user)/[^\s:'\")]*|\\temp\\[^\s:'\")]*",
    r"\d{4}[-/]\d\d[-/]\d\d(?:t|\b)|\d\d?:\d\d:\d\d[\d.,]*z?",  # dates and times
    r"(?<![\w.])\d[\d.]{0,12} ?(?:[mµnu]?s|secs?|seconds?|m)\b",  # durations
    r"\b(?:lines?|col|column|pid|process|thread|worker|job|gw)[ :=#(]{0,3}\d+",
    r"(?<=\.)[a-z]{1,5}[:(]\d+(?:[:,]\d+)?",  # a position in a file
    r"\[\d+\]|==\d+==|\(\w{0,8}:\d+\)|^\d+ \|",
    r"\b0x[\da-f]+|\b[\da-f][\da-f-]{11,40}\b|\b\d{5,}\b",  # addresses, hashes, ports and ids
))  # fmt: skip
_TALLY = r"\b\d+ (?:failed|passed|errors?|failing|tests?|problems?)\b"
_LINES = 8


def signature(output: str, worktree: str, certain: bool) -> str:
    """Empty if the output says nothing, or shows no error and the failure is not `certain`."""
    lines = [
        line for line in map(str.strip, output.replace(worktree or "\0", "").split("\n")) if line
    ]
    marked = [n for n, line in enumerate(lines) if is_error_line(line) or line.startswith("E ")]
    if not (marked or certain):
        return ""
    # The line after an error often holds what sets it apart.
    chosen = (
        sorted({n + step for n in marked[-_LINES:] for step in (0, 1)}) or range(len(lines))[-3:]
    )
    telling = [lines[n][:400].lower() for n in chosen if n < len(lines)]
    telling = [line for line in telling if not re.search(_TALLY, line)] or telling
    steady = {" ".join(re.sub(_VARYING, "", line).strip("=_- ").split()) for line in telling}
    return slug(*sorted(steady)) if any(steady) else ""
