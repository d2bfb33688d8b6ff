"""TOML. tomlkit renders what is new; it cannot give back the old bytes, so we splice."""

import re
from collections.abc import Iterator
from typing import Any

import tomli  # unlike tomllib before Python 3.15, it reads TOML 1.1
import tomlkit

from cavemem.install.formats import flow
from cavemem.install.formats.base import (
    ParseError,
    cut_lines,
    indent_at,
    insert_lines,
    line_number,
    line_start,
)
from cavemem.install.formats.toml_layout import Layout, key_parts
from cavemem.plugin.configs import Keys


def load(text: str) -> Any:
    try:  # NaN stays text, since it would make a document differ from itself
        return tomli.loads(text, parse_float=lambda s: s if "nan" in s else float(s))
    except tomli.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        line = re.search(r"line (\d+)", place)
        raise ParseError(int(line[1]) if line else line_number(text, len(text)), problem) from None


def line_of(text: str, keys: Keys) -> int:
    layout = Layout(text)
    inline = layout.inline(keys)
    return line_number(text, inline[1].start if inline else layout.under(keys)[0].start)


def add(text: str, keys: Keys, value: Any) -> Iterator[str]:
    layout = Layout(text)
    if inline := layout.inline(keys[:-1]):
        _, member, rest = inline
        added = _value(value) if isinstance(keys[-1], int) else _pair((*rest, keys[-1]), value)
        yield flow.insert(text, layout.code, layout.box(member), lambda _: added, None, " ")
        return
    siblings = layout.under(keys[:-1])
    if isinstance(value, dict):
        lines = _table(keys, value)
        yield insert_lines(text, len(text), lines if text.strip() else lines[1:])
        if siblings:  # inside an array of tables, the place decides which one it joins
            yield insert_lines(text, siblings[-1].end, lines)
    if beside := [found for found in siblings if len(found.table) < len(keys)]:
        last = beside[-1]
        indent = indent_at(text, last.pair.start) if last.pair else ""
        yield insert_lines(text, last.end, [indent + _pair(keys[len(last.table) :], value)])
    elif len(keys) == 1:
        yield insert_lines(text, _top(layout), [_pair(keys, value)])
    else:
        yield insert_lines(
            text, len(text), ["", f"[{_dotted(keys[:-1])}]", _pair(keys[-1:], value)]
        )


def replace(text: str, keys: Keys, value: Any) -> Iterator[str]:
    inline = Layout(text).inline(keys)
    if inline and not inline[2]:
        yield text[: inline[1].value_start] + _value(value) + text[inline[1].end :]
    else:
        for without in delete(text, keys):
            yield from add(without, keys, value)


def delete(text: str, keys: Keys) -> Iterator[str]:
    layout = Layout(text)
    if inline := layout.inline(keys):
        box, member, rest = inline
        if rest:  # spread over dotted keys inside an inline table: take them one at a time
            box = layout.box(member)
            ways = [m.key if isinstance(m.key, tuple) else () for m in box.members]
            spread = [n for n, way in enumerate(ways) if way[: len(rest)] == rest]
            for candidate in flow.remove(text, layout.code, box, spread[-1]):
                yield from delete(candidate, keys) if spread[1:] else [candidate]
            return
        if box:
            yield from flow.remove(text, layout.code, box, box.members.index(member))
            return
    for found in reversed(layout.under(keys)):
        start = found.start
        if found.pair is None and start and not text[line_start(text, start - 1) : start].strip():
            start = line_start(text, start - 1)  # the blank line before a table goes with it
        text = cut_lines(text, start, min(found.end, len(text)))
    yield text


def rename(text: str, keys: Keys, name: str) -> Iterator[str]:
    layout = Layout(text)
    spans = []  # each written key that holds the name, and how many names follow it there
    for found in layout.under(keys):
        if found.pair is None or len(found.table) < len(keys):
            end = found.pair.key_end if found.pair else found.end
            behind = sum(isinstance(key, str) for key in found.keys[len(keys) :])
            spans.append((found.start, end, behind))
    if not spans and (inline := layout.inline(keys)):
        spans.append((inline[1].start, inline[1].key_end, 0))
    for start, end, behind in reversed(spans):
        part = key_parts(layout.code[start:end])[-1 - behind]
        text = text[: start + part.start()] + _dotted((name,)) + text[start + part.end() :]
    yield text


def _top(layout: Layout) -> int:
    """Before the first table and the comments that belong to it, but after a `#:schema` line."""
    text = layout.text
    if not layout.statements:
        return len(text)
    at = layout.statements[0].start
    while at and re.match(r"\s*#(?!:)", text[line_start(text, at - 1) : at]):
        at = line_start(text, at - 1)
    return at


def _table(keys: Keys, value: dict[str, Any]) -> list[str]:
    if isinstance(keys[-1], int):
        return ["", f"[[{_dotted(keys)}]]", *(_pair((k,), v) for k, v in value.items())]
    if value and all(isinstance(inner, dict) for inner in value.values()):
        return [line for key, inner in value.items() for line in _table((*keys, key), inner)]
    return ["", f"[{_dotted(keys)}]", *(_pair((k,), v) for k, v in value.items())]


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys if isinstance(key, str))


def _pair(keys: Keys, value: Any) -> str:
    return f"{_dotted(keys)} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair((k,), v) for k, v in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return str(tomlkit.item(value).as_string())
