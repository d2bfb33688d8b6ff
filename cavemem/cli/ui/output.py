"""Printing. Stored text and config files may hold anything, so nothing is printed raw."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from textwrap import TextWrapper
from typing import Any

import click

from cavemem.base import clock
from cavemem.base.settings import Settings
from cavemem.base.text import printable

PROSE_WIDTH = 110  # longer lines are hard to read
TIME_HELP = "A date, a time, `today`, `yesterday`, or an age such as 3d."
_LEAST_WIDTH = 30
_ANSWER_ROOM = len(" [y/N]: yes")
_TIE = "\N{BRAILLE PATTERN BLANK}"  # as wide as a space, but no wrapper ends a line at it
_LINE_START = re.compile(r"^\s{0,12}(?:> ?)?(?:[-*] |\d{1,2}\. )?")  # of a quote or a list item


class FilePath(click.Path):
    """A path that may start with `~`, which no shell on Windows expands for a program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)


def short_path(path: str) -> str:
    """On a terminal, the home folder is `~`."""
    home = os.path.join(os.path.expanduser("~"), "")
    if is_terminal() and path.startswith(home):
        return os.path.join("~", path.removeprefix(home))
    return path


def when(iso: str) -> str:
    """A reply's time, for people. On a terminal, a recent one is relative."""
    ms = clock.from_iso(iso)
    return clock.ago(ms) if is_terminal() else clock.short(ms)


def is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def can_ask() -> bool:
    return is_terminal() and sys.stdin is not None and sys.stdin.isatty()


def is_colourful() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def terminal_width() -> int:
    return max(get_terminal_size().columns, _LEAST_WIDTH)


def say(text: str = "", colour: str | None = None) -> None:
    """Prose, which a terminal gets wrapped between words."""
    say_exactly(wrapped(text) if is_terminal() else text, colour)


def say_exactly(text: str, colour: str | None = None) -> None:
    """Something to copy or to compare, which must keep its lines."""
    text = printable(text)
    click.echo(click.style(text, fg=colour) if colour and is_colourful() else text)


def say_markdown(text: str) -> None:
    """What a model is told, as it is, with its headings in colour."""
    for line in text.split("\n"):
        say(line, "cyan" if line.startswith("#") else None)


def warn(text: str, label: str = "Warning") -> None:
    click.echo(fitted(f"{label}: {text}"), err=True)


def confirm(question: str, default: bool = False, abort: bool = False) -> bool:
    """Ask on stderr, so that stdout holds only the result."""
    return click.confirm(fitted(question, _ANSWER_ROOM), default, abort, err=True)


def fitted(message: str, spare: int = 0) -> str:
    """For stderr, which may be a terminal when stdout is not."""
    if sys.stderr is None or not sys.stderr.isatty():
        return printable(message)
    return wrapped(message, spare)


def wrapped(text: str, spare: int = 0) -> str:
    """Lines end between words, but never inside a command or an address to copy."""
    width = min(terminal_width(), PROSE_WIDTH) - spare
    wrapper = TextWrapper(width, tabsize=4, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in printable(text).split("\n"):
        start = _LINE_START.findall(line)[0]
        wrapper.subsequent_indent = re.sub(r"[^>\s]", " ", start)
        lines.append(untied(wrapper.fill(tied(line, width - len(start)))))
    return "\n".join(lines)


def tied(text: str, width: int) -> str:
    """Make one word of each piece of code that can fit on a line."""

    def tie(code: re.Match[str]) -> str:
        return code[0].replace(" ", _TIE) if len(code[0]) < width else code[0]

    return re.sub("`[^`\n]*`", tie, text)


def untied(text: str) -> str:
    return text.replace(_TIE, " ")


def warn_of_settings(settings: Settings) -> None:
    for problem in settings.invalid:
        warn(f"{settings.path}: {problem}; the default is used.")
    for key in settings.unknown:
        warn(f"{settings.path}: unknown key {key!r} is ignored.")


@contextmanager
def progress(label: str, total: int, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal's stderr, with the time left. Yields the function that advances it."""
    done = 0

    def count(_: object) -> str:
        return f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if in_bytes else ""

    steps, hidden = range(total or 1), not sys.stderr.isatty()
    with click.progressbar(
        steps, label=label, file=sys.stderr, hidden=hidden, item_show_func=count, width=0
    ) as bar:

        def advance(step: int) -> None:
            nonlocal done
            done += step
            bar.update(step)

        yield advance
