"""JSON, with or without comments and trailing commas.

Comments are blanked out in place; the standard parser then reads and measures the values.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NoReturn

from cavemem.install.formats import flow
from cavemem.install.formats.base import ParseError, indent_at, insert_lines, line_number, newline
from cavemem.plugin.configs import Keys

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+|(?!))*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[\]}}])")
_SPACE = re.compile(r"[\s,:]*")


def _reject(constant: str) -> NoReturn:
    raise json.JSONDecodeError(f"{constant} is not JSON", "", 0)


_DECODER = json.JSONDecoder(parse_constant=_reject)


def _blank(match: re.Match[str]) -> str:
    found = match[1]
    if found is None or (found.startswith("/*") and (len(found) < 4 or not found.endswith("*/"))):
        return match[0]
    return re.sub(r"[^\n]", " ", found)


@lru_cache(maxsize=4)
def _views(text: str) -> tuple[str, str]:
    """The text without comments, and also without trailing commas."""
    code = _COMMENT.sub(_blank, text)
    return code, _TRAILING_COMMA.sub(_blank, code)


def load(text: str) -> Any:
    strict = _views(text)[1]
    try:
        return _DECODER.decode(strict) if strict.strip() else {}
    except json.JSONDecodeError as error:
        raise ParseError(error.lineno, f"{error.msg} (column {error.colno})") from None


def extensions(text: str) -> dict[str, int]:
    """What the text uses beyond strict JSON, each with its first line."""
    code, strict = _views(text)
    return {
        name: line_number(text, next(at for at in range(len(a)) if a[at] != b[at]))
        for name, a, b in (("comments", text, code), ("trailing_commas", code, strict))
        if a != b
    }


def line_of(text: str, keys: Keys) -> int:
    return line_number(text, _box(text, keys[:-1]).member(keys[-1]).start)


def add(text: str, keys: Keys, value: Any) -> Iterator[str]:
    code = _views(text)[0]
    if not code.strip():
        lines = json.dumps({keys[0]: value}, indent=2, ensure_ascii=False).split("\n")
        yield insert_lines(text, len(text), lines)
        return
    style = _Style(text)

    def render(indent: str | None) -> str:
        name = f"{_quote(keys[-1])}:{style.gap}" if isinstance(keys[-1], str) else ""
        return name + style.value(value, indent)

    yield flow.insert(text, code, _box(text, keys[:-1]), render, style.unit, style.gap)


def replace(text: str, keys: Keys, value: Any) -> Iterator[str]:
    member = _box(text, keys[:-1]).member(keys[-1])
    spread = "\n" in text[member.value_start : member.end]
    rendered = _Style(text).value(value, indent_at(text, member.start) if spread else None)
    yield text[: member.value_start] + rendered + text[member.end :]


def delete(text: str, keys: Keys) -> Iterator[str]:
    box = _box(text, keys[:-1])
    for candidate in flow.remove(text, _views(text)[0], box, box.position(keys[-1])):
        yield candidate
        if sum(member.key == keys[-1] for member in box.members) > 1:
            yield from delete(candidate, keys)


def rename(text: str, keys: Keys, name: str) -> Iterator[str]:
    member = _box(text, keys[:-1]).member(keys[-1])
    yield text[: member.start] + _quote(name) + text[member.key_end :]


class _Style:
    """The file's own way of writing."""

    def __init__(self, text: str) -> None:
        code = _views(text)[0]
        members = _box(text, ()).members
        self.newline = newline(text)
        self.unit: str | None = "  "
        self.gap = " "
        if members:
            first = members[0]
            self.unit = (
                indent_at(text, first.start) if "\n" in code[: first.start].lstrip() else None
            )
            self.gap = "" if code[first.value_start - 1] == ":" else " "

    def value(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(
                value, ensure_ascii=False, separators=("," + self.gap, ":" + self.gap)
            )
        unit = "  " if self.unit is None else self.unit
        text = json.dumps(value, ensure_ascii=False, indent=unit, separators=(",", ":" + self.gap))
        return text.replace("\n", self.newline + indent)


def _quote(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _box(text: str, keys: Keys) -> flow.Box:
    strict = _views(text)[1]
    box = _members(strict, _skip(strict, 0))
    for key in keys:
        box = _members(strict, box.member(key).value_start)
    return box


def _members(strict: str, opening: int) -> flow.Box:
    members: list[flow.Member] = []
    at = _skip(strict, opening + 1)
    while strict[at] not in "]}":
        key, key_end = (
            _DECODER.raw_decode(strict, at) if strict[opening] == "{" else (len(members), at)
        )
        value_start = _skip(strict, key_end)
        end = _DECODER.raw_decode(strict, value_start)[1]
        members.append(flow.Member(key, at, key_end, value_start, end))
        at = _skip(strict, end)
    return flow.Box(opening, at, members)


def _skip(strict: str, at: int) -> int:
    match = _SPACE.match(strict, at)
    return match.end() if match else at
