"""An observation's fields from raw text: by rules, or from what a model replied."""

import re
from collections.abc import Mapping
from typing import Any

from cavemem.base.text import one_line
from cavemem.context import prose
from cavemem.memory.note_shapes import LIST_FIELDS

# The first kind whose cue occurs wins. Text with no cue is a `change`.
_CUES = {
    "bugfix": ("fix", "bug", "修复"),
    "decision": ("decid", "chose", "decision", "决定"),
    "refactor": ("refactor", "renam", "重构"),
    "feature": ("added", "implement", "新增", "实现"),
    "discovery": ("found", "discover", "turns out", "learned", "发现"),
}
KINDS = (*_CUES, "change")
_PATH = r"(?<![\w/.:-])[\w./-]{0,200}[\w-]{2}\.[a-z]{1,4}\b(?![(/])"
_CONCEPT = r"`([\w.-]{2,40})`"
_SCANNED = 20_000  # characters
_MAX_ITEMS = 20
_MAX_FACTS = 5
_TITLE_WIDTH = 100
_FACT_WIDTH = 200
_MAX_REPLY_TEXT = 4000


def by_rules(raw: str) -> tuple[str, dict[str, Any]]:
    """Return the observation's kind and its fields."""
    start = raw[:_SCANNED]
    kind = _kind(start.lower())
    title, *facts = [sentence.removeprefix("- ") for sentence in prose.sentences(raw)] or [raw]
    files_field = "files_read" if kind in ("discovery", "decision") else "files_modified"
    fields = {
        "title": one_line(title, _TITLE_WIDTH),
        "facts": [one_line(fact, _FACT_WIDTH) for fact in facts[:_MAX_FACTS]],
        "concepts": _matches(_CONCEPT, start),
        files_field: _matches(_PATH, start),
    }
    return kind, {name: value for name, value in fields.items() if value}


def from_reply(reply: Mapping[str, Any]) -> dict[str, Any]:
    """Keep only the fields that have the right shape."""
    fields: dict[str, Any] = {name: text(reply.get(name)) for name in ("title", "narrative")}
    for name in LIST_FIELDS:
        items = reply.get(name)
        if isinstance(items, list):
            fields[name] = [item for item in map(text, items[:_MAX_ITEMS]) if item]
    return {name: value for name, value in fields.items() if value}


def text(value: object) -> str:
    """A model's value as text. It may be a list of sentences, or junk."""
    if isinstance(value, list):
        value = " ".join(item for item in value if isinstance(item, str))
    if not isinstance(value, str):
        return ""
    return value.strip()[:_MAX_REPLY_TEXT]


def _kind(lowered: str) -> str:
    for kind, cues in _CUES.items():
        if any(cue in lowered for cue in cues):
            return kind
    return "change"


def _matches(pattern: str, source: str) -> list[str]:
    return list(dict.fromkeys(re.findall(pattern, source)))[:_MAX_ITEMS]
