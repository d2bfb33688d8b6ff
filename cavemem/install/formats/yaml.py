"""YAML. ruamel.yaml parses, locates and renders; its dump would restyle the file, so we splice."""

import io
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, MappingStartEvent, NodeEvent
from ruamel.yaml.nodes import ScalarNode

from cavemem.install.formats import flow
from cavemem.install.formats.base import (
    ParseError,
    cut_lines,
    insert_lines,
    line_end,
    line_number,
    line_start,
)
from cavemem.plugin.configs import Keys


class _Constructor(SafeConstructor):
    """Keeps a program's own tags, such as `!secret`, as data."""

    def tagged(self, node: Any) -> tuple[str, Any]:
        if isinstance(node, ScalarNode):
            return str(node.tag), node.value
        build = self.construct_sequence if node.id == "sequence" else self.construct_mapping
        return str(node.tag), build(node, deep=True)


_Constructor.add_constructor(None, _Constructor.tagged)


class _Node:
    """A value and where it stands. Built from events, as composed nodes hide aliases."""

    def __init__(self, event: Any, events: Iterator[Any]) -> None:
        self.start: int = event.start_mark.index
        self.end: int = event.end_mark.index
        self.name: str | None = getattr(event, "value", None)
        self.alias = isinstance(event, AliasEvent)
        self.flow = bool(getattr(event, "flow_style", False))
        self.opening = self.end - 1  # of a flow collection, past any anchor
        self.children: list[tuple[_Node | None, _Node]] = []
        if self.name is None and not self.alias:
            while not isinstance(inner := next(events), CollectionEndEvent):
                key = _Node(inner, events) if isinstance(event, MappingStartEvent) else None
                self.children.append((key, _Node(next(events) if key else inner, events)))
            self.end = inner.end_mark.index if self.flow else self.children[-1][1].end
            if not self.flow and (key := self.children[-1][0]) and self.children[-1][1].is_blank:
                self.end = key.end

    @property
    def is_blank(self) -> bool:
        return self.start == self.end

    def box(self) -> flow.Box:
        members = []
        for n, (key, value) in enumerate(self.children):
            start, key_end = (key.start, key.end) if key else (value.start, value.start)
            end = key_end if value.is_blank and not self.flow else value.end
            members.append(flow.Member(key.name if key else n, start, key_end, value.start, end))
        return flow.Box(self.opening, self.end - 1, members)

    def child(self, key: object) -> "_Node":
        return self.children[self.box().position(key)][1]


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


def load(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            data = _yaml().load(text)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else line_number(text, getattr(error, "position", 0))
        problem = str(getattr(error, "problem", None) or error)
        raise ParseError(line, problem.partition(" with value")[0].partition("\n")[0]) from None
    return {} if data is None else data


def line_of(text: str, keys: Keys) -> int:
    return line_number(text, _node(text, keys[:-1]).box().member(keys[-1]).start)


def add(text: str, keys: Keys, value: Any) -> Iterator[str]:
    added = {keys[-1]: value} if isinstance(keys[-1], str) else [value]
    if _code(text).split() in ([], ["---"]):
        yield insert_lines(text, len(text), _block(text, added, 0))
        return
    parent = _node(text, keys[:-1])
    if parent.alias:
        source = text[parent.start : parent.end]
        yield f"{text[: parent.start]}{{<<: {source}, {_flow(added)[1:]}{text[parent.end :]}"
    elif parent.flow:
        yield flow.insert(text, _code(text), parent.box(), lambda _: _flow(added)[1:-1], None, " ")
    else:
        members = parent.box().members
        first = _lead(text, members[0])
        lines = _block(text, added, first - line_start(text, first))
        yield insert_lines(text, _past(text, members[-1]), lines)
        yield insert_lines(text, line_end(text, members[-1].end - 1), lines)
        yield insert_lines(text, line_start(text, first), lines)


def replace(text: str, keys: Keys, value: Any) -> Iterator[str]:
    parent = _node(text, keys[:-1])
    member = parent.box().member(keys[-1])
    if parent.child(keys[-1]).is_blank and not parent.flow and isinstance(value, dict | list):
        column = member.start - line_start(text, member.start) + _unit(text)
        yield insert_lines(text, line_end(text, member.start), _block(text, value, column))
    end = len(text[: member.end].rstrip())
    if member.value_start < end:
        yield text[: member.value_start] + _flow(value) + text[end:]
    colon = text.index(":", member.key_end) + 1
    yield f"{text[:colon]} {_flow(value)}{text[max(end, colon) :]}"


def delete(text: str, keys: Keys) -> Iterator[str]:
    parent = _node(text, keys[:-1])
    box = parent.box()
    if parent.flow:
        yield from flow.remove(text, _code(text), box, box.position(keys[-1]))
        return
    member = box.member(keys[-1])
    yield cut_lines(text, line_start(text, _lead(text, member)), _past(text, member))
    for following in box.members[box.position(keys[-1]) + 1 :][:1]:  # it shares a line with a dash
        yield text[: member.start] + text[following.start :]


def rename(text: str, keys: Keys, name: str) -> Iterator[str]:
    member = _node(text, keys[:-1]).box().member(keys[-1])
    yield text[: member.start] + _flow(name) + text[member.key_end :]


def _node(text: str, keys: Keys) -> _Node:
    events = iter(_yaml().parse(text))
    node = _Node(next(event for event in events if isinstance(event, NodeEvent)), events)
    for key in keys:
        node = node.child(key)
    return node


def _lead(text: str, member: flow.Member) -> int:
    """Where a block member starts: at its key, or its dash."""
    return _code(text).rindex("-", 0, member.start) if isinstance(member.key, int) else member.start


def _past(text: str, member: flow.Member) -> int:
    return line_end(text, len(text[: member.end].rstrip()))


def _code(text: str) -> str:
    token = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'|(?<!\S)(#[^\r\n]*)"""
    return re.sub(token, lambda match: " " * len(match[1]) if match[1] else match[0], text)


def _unit(text: str) -> int:
    indented = re.search(r"(?m)^( +)[^\s#-]", text)
    return max(len(indented[1]), 2) if indented else 2


def _flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _block(text: str, value: Any, column: int) -> list[str]:
    yaml = YAML(typ="rt", pure=True)
    yaml.width = 1 << 20
    yaml.indent(mapping=_unit(text))
    stream = io.StringIO()
    yaml.dump(value, stream)
    return [" " * column + line for line in stream.getvalue().rstrip("\n").split("\n")]
