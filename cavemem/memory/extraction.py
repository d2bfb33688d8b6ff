"""An observation's fields from raw text: by rules, or from what a model replied."""

import re
from collections.abc import Mapping
from typing import Any

from cavemem.base.text import one_line
from cavemem.context import prose
from cavemem.memory.typed import LIST_FIELDS

# The first kind whose cue occurs wins.
KINDS = {
    "bugfix": ("fix", "bug", "修复"),
    "decision": ("decid", "chose", "decision", "决定"),
    "refactor": ("refactor", "renam", "重构"),
    "feature": ("added", "implement", "新增", "实现"),
    "discovery": ("found", "discover", "turns out", "learned", "发现"),
    "change": ("",),
}
_PATH = r"(?<![\w/.:-])[\w./-]{0,200}[\w-]{2}\.[a-z]{1,4}\b(?![(/])"
_MAX_ITEMS = 20


def by_rules(raw: str) -> tuple[str, dict[str, Any]]:
    said = [sentence.removeprefix("- ") for sentence in prose.sentences(raw)]
    start = raw[:20_000]
    kind = next(kind for kind, cues in KINDS.items() if any(cue in start.lower() for cue in cues))
    paths = list(dict.fromkeys(re.findall(_PATH, start)))[:_MAX_ITEMS]
    fields = {
        "title": one_line(said[0] if said else raw, 100),
        "facts": [one_line(sentence, 200) for sentence in said[1:6]],
        "concepts": list(dict.fromkeys(re.findall(r"`([\w.-]{2,40})`", start)))[:_MAX_ITEMS],
        "files_read" if kind in ("discovery", "decision") else "files_modified": paths,
    }
    return kind, {name: value for name, value in fields.items() if value}


def from_reply(reply: Mapping[str, Any]) -> dict[str, Any]:
    """Only fields of the right shape."""
    fields: dict[str, Any] = {name: text(reply.get(name)) for name in ("title", "narrative")}
    for name in LIST_FIELDS:
        if isinstance(items := reply.get(name), list):
            fields[name] = [item for item in map(text, items[:_MAX_ITEMS]) if item]
    return {name: value for name, value in fields.items() if value}


def text(value: object) -> str:
    if isinstance(value, list):
        value = " ".join(item for item in value if isinstance(item, str))
    return value.strip()[:4000] if isinstance(value, str) else ""
