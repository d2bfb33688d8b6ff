"""Making a record cheap for a model to read. What is stored never changes."""

import re
from math import log

from cavemem.context import terse
from cavemem.context.prose import is_error_line
from cavemem.search.query import MAX_CHARACTERS, terms
from cavemem.store.model import Record

_SHARE = {"lite": 0.3, "full": 0.18, "ultra": 0.1}  # of a long text that may stay
_ROOM = (400, 2400)  # but at least and at most so many characters
_LONG_OUTPUT = 600
_LONG_PROSE = 2000
_MAX_LINE = 600


def record_text(record: Record, level: str | None, query: str = "") -> str:
    text = record.text
    if level is None:
        return text
    if record.kind == "tool_call":
        return shrink(text, query, level) if len(text) > _LONG_OUTPUT else text
    if len(text) > _LONG_PROSE and (query or is_log(text)):
        return shrink(text, query, level)
    return terse.said(text, level)


def is_log(text: str) -> bool:
    """Many lines, few of which are sentences, and no Markdown code block."""
    lines = [line.rstrip() for line in text[:50_000].split("\n") if line.strip()]
    return (
        len(lines) > 20
        and "```" not in text
        and sum(line[-1] in ".!?" for line in lines) < len(lines) / 8
    )


def shrink(text: str, query: str, level: str) -> str:
    """The first line, those that answer the query, errors and the last line, each unchanged."""
    lines = [piece for line in text.split("\n") for piece in _pieces(line)]
    room = min(max(int(len(text) * _SHARE[level]), _ROOM[0]), _ROOM[1])
    answering, ties = _answering(lines, query)
    errors = [n for n in range(len(lines) - 1, -1, -1) if is_error_line(lines[n])]
    last = [n for n in range(len(lines) - 1, -1, -1) if lines[n].strip()][: 1 if answering else 3]
    head = [] if answering else list(range(1, min(4, len(lines))))
    kept = {0, *answering[:1], *errors[:1]}
    seen = {lines[n].strip() for n in kept}
    credit = int(1.5 * room)
    room -= sum(len(lines[n]) for n in kept)
    for n in (*answering, *errors[:4], *last, *head):
        # Any of the lines that match best may be the one that was meant, so they may overdraw.
        if (line := lines[n].strip()) not in seen and len(lines[n]) <= room + (
            credit if n in ties else 0
        ):
            kept.add(n)
            seen.add(line)
            room -= len(lines[n]) + 2
    shown = [
        lines[n] if n in kept else "…" for n in range(len(lines)) if n in kept or n - 1 in kept
    ]
    return "\n".join(shown)


def _pieces(line: str) -> list[str]:
    """A paragraph or a line of JSON is taken a few sentences or words at a time."""
    if len(line) <= _MAX_LINE:
        return [line]
    return re.findall(r".{200,500}?[.!?。](?: |$)|.{200,500} |.{1,500}", line)


def _answering(lines: list[str], query: str) -> tuple[list[int], set[int]]:
    """The lines that hold most of the query, the best first, and those that tie for best."""
    lowered = [line.lower() for line in lines]
    asked = query[:MAX_CHARACTERS].lower()
    scores = [0.0] * len(lines)
    # Words as they were typed, small ones too, break ties between lines with the same terms.
    typed = dict.fromkeys(asked.split()[:20], 0.1)
    for word, weight in (
        typed | {t.root: 1 + typed.get(t.root, 0) for t in terms(query) if not t.bonus}
    ).items():
        holding = [n for n, line in enumerate(lowered) if word in line]
        for n in holding:
            scores[n] += weight * log(1 + len(lines) / len(holding))
    best = max(scores)
    found = sorted(
        (n for n, score in enumerate(scores) if score > best / 2), key=lambda n: -scores[n]
    )
    return found, {n for n in found if scores[n] == best}
