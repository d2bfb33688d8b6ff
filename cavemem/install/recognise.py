"""Knowing our own entries by their command, with or without a receipt."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from cavemem.plugin.configs import Keys

NAME = "cavemem"
HOOK_NAME = "cavemem-hook"
_COMMAND_KEYS = ("command", "cmd", "bash", "powershell")
_NPM_HOOK = re.compile(r"(?:cavemem|index\.js)\S* hook run [\w-]+ --ide ")


def hook_program(handler: Any) -> str:
    """The `cavemem-hook` that this entry runs, if it runs one."""
    for line in _commands(handler):
        for program in (line, _first_word(line)):
            if _stem(program) == HOOK_NAME:
                return program
    return ""


def server_argv(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    command = entry.get("command", entry.get("cmd"))
    args = entry.get("args")
    argv: list[Any] = (
        command
        if isinstance(command, list)
        else [command, *(args if isinstance(args, list) else ())]
    )
    return argv if all(isinstance(word, str) for word in argv) else []


def is_server(entry: Any) -> bool:
    argv = server_argv(entry)
    return bool(argv) and _stem(argv[0]) == NAME and "mcp" in argv


def is_ours(entry: Any) -> bool:
    return bool(hook_program(entry)) or is_server(entry)


def is_predecessor(entry: Any) -> bool:
    """The npm package's hook, or a listed server that has our name: ours takes its place."""
    named = isinstance(entry, dict) and entry.get("name") == NAME and bool(server_argv(entry))
    return named or any(_NPM_HOOK.search(line) for line in _commands(entry))


def in_list(items: Any, predecessors: bool = False) -> Iterator[Keys]:
    """The ways from a list to our entries, which may stand in a group's inner list."""
    for position, item in enumerate(items if isinstance(items, list) else ()):
        if is_ours(item) or (predecessors and is_predecessor(item)):
            yield (position,)
        elif isinstance(item, dict):
            for key, inner in item.items():
                yield from ((position, key, *way) for way in in_list(inner, predecessors))


def _commands(handler: Any) -> list[str]:
    if not isinstance(handler, dict):
        return []
    return [handler[key] for key in _COMMAND_KEYS if isinstance(handler.get(key), str)]


def _first_word(line: str) -> str:
    line = line.removeprefix("try { ").strip()
    if called := re.match(r"& '((?:[^']|'')*)'", line):  # PowerShell
        return called[1].replace("''", "'")
    if re.match(r"[A-Za-z]:\\", line):
        return line.split()[0]
    try:
        return next(iter(shlex.split(line.removeprefix("& "))), "")
    except ValueError:
        return ""


def _stem(program: str) -> str:
    return re.split(r"[\\/]", program)[-1].lower().removesuffix(".exe")
