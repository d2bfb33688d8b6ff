"""Reading a tool's arguments, under the names that the IDEs give them."""

import json
import re
from collections.abc import Iterator, Mapping

from cavemem.base.text import well_formed
from cavemem.plugin.events import inner, string, text_of
from cavemem.privacy.excluded_files import resolved
from cavemem.store.steps import ItemStatus, Plan, PlanItem

_FILE_KEYS = (
    "file_path",
    "filePath",
    "notebook_path",
    "absolute_path",
    "path",
    "target_file",
    "filepath",
)
_FOLDER_KEYS = ("cwd", "workdir", "workingdir", "workingdirectory", "directory", "dir", "dirpath")
_OLD_KEYS = ("old_string", "oldString", "old_str", "before", "oldText", "old_text", "oldStr")
_NEW_KEYS = (
    "new_string",
    "newString",
    "new_str",
    "new_source",
    "after",
    "newText",
    "new_text",
    "newStr",
)
_STATUSES: dict[str, ItemStatus] = {
    "in_progress": "in_progress",
    "in-progress": "in_progress",
    "completed": "completed",
    "done": "completed",
    "cancelled": "cancelled",
    "deleted": "cancelled",
}


def command(arguments: object) -> str:
    if isinstance(arguments, str):
        return arguments
    return string(arguments, "command", "cmd")


def folder(arguments: object, cwd: str) -> str:
    """Where a command runs, if its arguments say so."""
    if isinstance(arguments, Mapping):
        for name, value in arguments.items():
            if (
                value
                and isinstance(value, str)
                and str(name).lower().replace("_", "") in _FOLDER_KEYS
            ):
                return resolved(well_formed(value), cwd)
    return cwd


def written(arguments: object) -> str:
    """All the text that a call may have put into a file, or taken out."""
    return "\n".join(text for name, text in texts(arguments) if "path" not in name)


def patch(arguments: object) -> str:
    text = command(arguments) or string(arguments, "patchText", "patch", "input")
    if text.lstrip().startswith("*** Begin Patch"):
        return text
    return ""


def files(arguments: object) -> list[str]:
    text = patch(arguments)
    if text:
        named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", text)
        return [path.strip() for path in named]
    path = string(arguments, *_FILE_KEYS)
    if path:
        return [path]
    return []


def change(arguments: object) -> str:
    """What a write or an edit put in, and what it took out."""
    text = patch(arguments)
    if text:
        return re.sub(r"\*\*\* (?:Begin|End) Patch\n?", "", text).strip()
    lines = []
    for old, new in replacements(arguments):
        if old:
            lines.append(f"- {old}")
        if new:
            lines.append(f"+ {new}")
    return "\n".join(lines) or string(arguments, "content", "contents", "file_text")


def replacements(arguments: object) -> list[tuple[str, str]]:
    """Each old text, with the new one."""
    edits = _list(arguments, "edits") or [arguments]
    return [(string(edit, *_OLD_KEYS), string(edit, *_NEW_KEYS)) for edit in edits]


def plan(arguments: object) -> Plan:
    partial = isinstance(arguments, Mapping) and arguments.get("merge") is True
    items = []
    for item in _list(arguments, "todos") or _list(arguments, "plan"):
        text, given = (
            string(item, "content", "step", "title", "description"),
            string(item, "status"),
        )
        status = _STATUSES.get(given, "" if partial and not given else "pending")
        if text or partial:
            items.append(PlanItem(text, status, string(item, "id")))
    return Plan(tuple(items), partial)


def answers(arguments: object) -> list[tuple[str, str]]:
    """Each of the agent's questions, with the user's answer."""
    return [
        (str(asked), text_of(said)) for asked, said in inner(arguments, "answers").items() if said
    ]


def texts(arguments: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Every text among the arguments, after its argument's name in small letters."""
    if isinstance(arguments, str):
        yield name, arguments
    elif isinstance(arguments, Mapping):
        for key, value in arguments.items():
            yield from texts(value, str(key).lower())
    elif isinstance(arguments, list):
        for item in arguments:
            yield from texts(item, name)


def as_text(arguments: object) -> str:
    if arguments is None:
        return ""
    if not isinstance(arguments, Mapping):
        return str(arguments)
    pairs = []
    for name, value in arguments.items():
        if not isinstance(value, str):
            value = json.dumps(value, ensure_ascii=False, default=str)
        pairs.append(f"{name}: {value}")
    return " ".join(pairs)


def _list(arguments: object, name: str) -> list[object]:
    if isinstance(arguments, Mapping) and isinstance(arguments.get(name), list):
        return list(arguments[name])
    return []
