"""What a command shows, apart from how: lines, prose and tables."""

from collections.abc import Sequence
from typing import NamedTuple

from cavemem.base.text import printable


class Styled(NamedTuple):
    text: str
    style: str  # as rich names it


Span = str | Styled


class Line(NamedTuple):
    spans: Sequence[Span] = ()
    indent: int = 0
    cut: bool = False  # at the terminal's edge, in place of wrapping
    highlight: str = ""  # a pattern


class Prose(NamedTuple):
    """Markdown."""

    text: str
    indent: int = 0


class Table(NamedTuple):
    """The column `flexible` gives way in a narrow terminal: it is wrapped, or else cut."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Span]]
    flexible: int = -1
    cut: bool = False
    numbers: Sequence[int] = ()  # the columns that are aligned on the right
    indent: int = 0


Item = Line | Prose | Table
BLANK = Line()


def name(text: str) -> Styled:
    """An id, or something to type."""
    return Styled(text, "cyan")


def faint(text: str) -> Styled:
    return Styled(text, "dim")


def strong(text: str) -> Styled:
    return Styled(text, "bold")


def spaced(*spans: Span | None, indent: int = 0, cut: bool = False) -> Line:
    """A line of those spans that are not empty, two spaces apart."""
    joined: list[Span] = []
    for span in spans:
        if span and plain(span):
            joined += [span, "  "]
    return Line(joined[:-1], indent, cut)


def plain(span: Span) -> str:
    return printable(span if isinstance(span, str) else span.text)
