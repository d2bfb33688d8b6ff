"""Reading a tool's arguments, under the names that the IDEs give them."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from cavemem.plugin.events import string

_FILE_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path", "target_file")
_OLD_KEYS = ("old_string", "oldString", "old_str", "before")
_NEW_KEYS = ("new_string", "newString", "new_str", "new_source", "after")


def command(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else string(arguments, "command", "cmd")


def patch(arguments: Any) -> str:
    text = command(arguments) or string(arguments, "patchText", "patch", "input")
    return text if text.lstrip().startswith("*** Begin Patch") else ""


def files(arguments: Any) -> list[str]:
    if text := patch(arguments):
        named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", text)
        return [path.strip() for path in named]
    return [path] if (path := string(arguments, *_FILE_KEYS)) else []


def change(arguments: Any) -> str:
    """What a write or an edit put in, and what it took out."""
    if text := patch(arguments):
        return re.sub(r"\*\*\* (?:Begin|End) Patch\n?", "", text).strip()
    edits = arguments.get("edits") if isinstance(arguments, Mapping) else None
    parts = [
        f"{sign} {text}"
        for edit in (edits if isinstance(edits, list) else [arguments])
        for sign, text in (("-", string(edit, *_OLD_KEYS)), ("+", string(edit, *_NEW_KEYS)))
        if text
    ]
    return "\n".join(parts) or string(arguments, "content", "contents", "file_text")


def steps(arguments: Any) -> Iterator[tuple[str, bool]]:
    """The items of a to-do list, each with whether it is still open."""
    items = (
        arguments.get("todos") or arguments.get("plan") if isinstance(arguments, Mapping) else []
    )
    for item in items if isinstance(items, list) else ():
        if text := string(item, "content", "step", "description"):
            yield text, string(item, "status") not in ("completed", "cancelled", "done")


def as_text(arguments: Any) -> str:
    if not isinstance(arguments, Mapping):
        return "" if arguments is None else str(arguments)
    return " ".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
