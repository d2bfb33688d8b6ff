"""What each format provides, and what they share."""

from collections.abc import Iterator
from typing import Any, Protocol

from cavemem.plugin.configs import Keys


class ParseError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


class Format(Protocol):
    """An edit yields candidate texts, the best first. The caller takes the first that parses to
    the intended data, so a layout that fools the editor can cause a refusal but no damage."""

    def load(self, text: str) -> Any: ...

    def line_of(self, text: str, keys: Keys) -> int: ...

    def add(self, text: str, keys: Keys, value: Any) -> Iterator[str]:
        """A new key in an existing map, or a new last position in an existing list."""

    def replace(self, text: str, keys: Keys, value: Any) -> Iterator[str]: ...

    def delete(self, text: str, keys: Keys) -> Iterator[str]: ...

    def rename(self, text: str, keys: Keys, name: str) -> Iterator[str]: ...


def newline(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    """Just past the line's break."""
    return text.find("\n", at) + 1 or len(text)


def line_number(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def indent_at(text: str, at: int) -> str:
    line = text[line_start(text, at) : at + 1]
    return line[: len(line) - len(line.lstrip(" \t"))]


def insert_lines(text: str, at: int, lines: list[str]) -> str:
    """Whole lines at a line's start or the text's end. A missing final break stays missing."""
    end = newline(text)
    if at and text[at - 1] != "\n":
        return text[:at] + "".join(end + line for line in lines) + text[at:]
    return text[:at] + "".join(line + end for line in lines) + text[at:]


def cut_lines(text: str, start: int, end: int) -> str:
    """The inverse of `insert_lines`."""
    if end == len(text) and not text.endswith("\n"):
        return text[:start].removesuffix("\n").removesuffix("\r")
    return text[:start] + text[end:]
