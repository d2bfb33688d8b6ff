"""Comma-separated members between brackets: JSON, TOML's inline values, YAML's flow style.

`code` is the text with its comments blanked out, so offsets hold in both.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cavemem.install.formats.base import indent_at, newline


class Member(NamedTuple):
    key: object
    start: int
    key_end: int
    value_start: int
    end: int


class Box(NamedTuple):
    open: int
    close: int
    members: list[Member]

    def position(self, key: object) -> int:
        """Of duplicate keys the last counts. Raises ValueError."""
        return max(n for n, member in enumerate(self.members) if member.key == key)

    def member(self, key: object) -> Member:
        return self.members[self.position(key)]


# Writes a member, given the indent of its line, or None if it shares a line.
Render = Callable[[str | None], str]


def insert(text: str, code: str, box: Box, render: Render, unit: str | None, gap: str) -> str:
    """Add a last member. An empty box is opened up by `unit`, unless that is None."""
    end = newline(text)
    at = len(text[: box.close].rstrip(" \t\r\n"))  # after any comment
    if not box.members:
        if unit is None and at == box.open + 1:
            return text[:at] + render(None) + text[at:]
        outer = indent_at(text, box.open)
        inner = outer + (unit or "  ")
        closing = "" if "\n" in text[at : box.close] else end + outer
        return text[:at] + end + inner + render(inner) + closing + text[at:]
    last = box.members[-1]
    if text[text.rfind("\n", 0, last.start) + 1 : last.start].strip():
        return f"{text[: last.end]},{gap}{render(None)}{text[last.end :]}"
    inner = indent_at(text, last.start)
    before, after = ("", ",") if "," in code[last.end : box.close] else (",", "")
    added = end + inner + render(inner) + after
    return text[: last.end] + before + text[last.end : at] + added + text[at:]


def remove(text: str, code: str, box: Box, position: int) -> Iterator[str]:
    member = box.members[position]
    following = box.members[position + 1 :]
    comma = code.find(",", member.end, following[0].start if following else box.close)
    head, tail = text[: member.start], text[member.end :]
    if comma >= 0:
        tail = text[member.end : comma].lstrip(" ") + text[comma + 1 :]
    elif position:
        comma = code.rfind(",", 0, member.start)
        head = text[:comma] + text[comma + 1 : member.start]
    bare = head.rstrip(" \t\r\n")
    if len(bare) == box.open + 1 and tail.lstrip()[:1] in ("}", "]"):
        yield bare + tail.lstrip()
    rest = tail.lstrip(" \t")
    if rest[:1] in ("\r", "\n", "}", "]") or (position and "\n" not in head[len(bare) :]):
        yield bare + tail
    yield head + rest
