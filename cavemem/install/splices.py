"""A journal of text edits, which can be played backwards to get the very bytes back."""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

_CONTEXT = 24


class Splice(NamedTuple):
    at: int
    old: str
    new: str
    before: str  # the text around it, to find it again once the user has moved things
    after: str


def between(old: str, new: str) -> Splice:
    start = _shared(old, new)
    shared = _shared(old[start:][::-1], new[start:][::-1])
    end = len(new) - shared
    return Splice(
        start,
        old[start : len(old) - shared],
        new[start:end],
        new[max(start - _CONTEXT, 0) : start],
        new[end : end + _CONTEXT],
    )


def rewind(text: str, journal: Sequence[Splice]) -> str:
    """A best guess: the caller must check what the result means."""
    for splice in reversed(journal):
        if (at := _locate(text, splice)) is not None:
            text = text[:at] + splice.old + text[at + len(splice.new) :]
    return text


def _locate(text: str, splice: Splice) -> int | None:
    lead = "" if splice.new else splice.before
    needle = splice.new or splice.before + splice.after
    spots = []
    at = text.find(needle)
    while at >= 0:
        spots.append(at + len(lead))
        at = text.find(needle, at + 1)

    def likeness(spot: int) -> tuple[int, int]:
        end = spot + len(splice.new)
        before = _shared(text[max(spot - _CONTEXT, 0) : spot][::-1], splice.before[::-1])
        after = _shared(text[end : end + _CONTEXT], splice.after)
        return before + after, -abs(spot - splice.at)

    return max(spots, key=likeness, default=None)


def _shared(a: str, b: str) -> int:
    """The length of their common start, by halving: configs can be megabytes long."""
    return bisect(range(1, min(len(a), len(b)) + 1), False, key=lambda n: a[:n] != b[:n])
