"""Making a record cheap for a model to read. What is stored never changes."""

import re
from math import log

from cavemem.base.text import is_error_line
from cavemem.search import terse
from cavemem.search.query import MAX_CHARACTERS, terms
from cavemem.store.model import Record

_SHARE = {"lite": 0.3, "full": 0.18, "ultra": 0.1}  # of a long text that may stay
_ROOM = (400, 2400)  # but at least and at most so many characters
_LONG_OUTPUT = 600
_LONG_PROSE = 2000
_MAX_LINE = 600
_LOG_LINES = 20
_LOG_SAMPLE = 50_000  # characters
_SENTENCE_SHARE = 1 / 8  # of a log's lines, at most
_OVERDRAFT = 1.5  # of the room, for lines that tie as the best match
_ERROR_LINES = 4
_EDGE_LINES = 3  # kept from each end when no line answers the query
_TYPED_WORDS = 20
_TYPED_WEIGHT = 0.1


def record_text(record: Record, level: str | None, query: str = "") -> str:
    text = record.text
    if level is None:
        return text
    if record.kind == "tool_call" and len(text) <= _LONG_OUTPUT:
        return text
    if record.kind == "tool_call":
        return shrink(text, query, level)
    if len(text) > _LONG_PROSE and (query or is_log(text)):
        return shrink(text, query, level)
    return terse.said(text, level)


def is_log(text: str) -> bool:
    """Many lines, few of which are sentences, and no Markdown code block."""
    lines = [line.rstrip() for line in text[:_LOG_SAMPLE].split("\n") if line.strip()]
    if len(lines) <= _LOG_LINES or "```" in text:
        return False
    return sum(line[-1] in ".!?" for line in lines) < _SENTENCE_SHARE * len(lines)


def shrink(text: str, query: str, level: str) -> str:
    """The first line, those that answer the query, errors and the last line, each unchanged."""
    lines = [piece for line in text.split("\n") for piece in _pieces(line)]
    least, most = _ROOM
    kept = _chosen(lines, query, min(max(int(len(text) * _SHARE[level]), least), most))
    shown = []
    for n, line in enumerate(lines):
        if n in kept:
            shown.append(line)
        elif n - 1 in kept:
            shown.append("…")
    return "\n".join(shown)


def _chosen(lines: list[str], query: str, room: int) -> set[int]:
    answering, ties = _answering(lines, query)
    backwards = range(len(lines))[::-1]
    errors = [n for n in backwards if is_error_line(lines[n])]
    filled = [n for n in backwards if lines[n].strip()]
    edges = filled[:1]
    if not answering:
        edges = [*filled[:_EDGE_LINES], *range(len(lines))[1 : 1 + _EDGE_LINES]]
    kept = {0, *answering[:1], *errors[:1]}
    seen = {lines[n].strip() for n in kept}
    overdraft = int(_OVERDRAFT * room)
    room -= sum(len(lines[n]) for n in kept)
    for n in (*answering, *errors[:_ERROR_LINES], *edges):
        allowed = room
        if n in ties:  # any of the lines that match best may be the one that was meant
            allowed += overdraft
        if lines[n].strip() not in seen and len(lines[n]) <= allowed:
            kept.add(n)
            seen.add(lines[n].strip())
            room -= len(lines[n]) + len("\n…")
    return kept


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
    weights = dict.fromkeys(asked.split()[:_TYPED_WORDS], _TYPED_WEIGHT)
    roots = dict.fromkeys(term.root for term in terms(query) if not term.bonus)
    for root in roots:
        weights[root] = 1 + weights.get(root, 0)
    for word, weight in weights.items():
        holding = [n for n, line in enumerate(lowered) if word in line]
        for n in holding:
            scores[n] += weight * log(1 + len(lines) / len(holding))
    best = max(scores)
    found = [n for n, score in enumerate(scores) if score > best / 2]
    found.sort(key=lambda n: -scores[n])
    return found, {n for n in found if scores[n] == best}
