"""What the shell offers for an argument. None of these may fail, or create a store."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
from click.shell_completion import CompletionItem

from cavemem.base.errors import CavememError
from cavemem.base.setting_specs import SPECS
from cavemem.base.text import one_line, printable
from cavemem.memory import paging
from cavemem.memory.facade import Memory
from cavemem.plugin.installed import installed
from cavemem.store.model import KINDS, WRITTEN

_OFFERED = 30
_ABOUT_WIDTH = 50
# The shell inserts a completion as it is, so a stored name must be one plain word.
_PLAIN = r"[\w.@-]+"


def ides(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return _starting_with(start, list(installed().adapters))


def settings(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return _starting_with(start, list(SPECS))


def kinds(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return _starting_with(start, list(KINDS if ctx.command.name == "search" else WRITTEN))


def notes(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    found = _stored(lambda memory: memory.notes([], paging.page(_OFFERED)).items)
    return _described(start, {str(note["id"]): note["content"] for note in found})


def sessions(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    found = _stored(lambda memory: memory.sessions(_OFFERED))
    return _described(start, {session["id"]: session["title"] for session in found})


def tasks(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    return _described(start, {task["id"]: task["title"] for task in _stored(Memory.tasks)})


def projects(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return _starting_with(start, [project["name"] for project in _stored(Memory.projects)])


def _stored(read: Callable[[Memory], list[Any]]) -> list[Any]:
    with suppress(CavememError, OSError), Memory() as memory:
        if memory.has_store:
            return read(memory)
    return []


def _described(start: str, about: dict[str, str]) -> list[CompletionItem]:
    """zsh and fish show the description beside each name."""
    return [
        CompletionItem(name, help=printable(one_line(about[name], _ABOUT_WIDTH)) or None)
        for name in _starting_with(start, list(about))
    ]


def _starting_with(start: str, names: list[str]) -> list[str]:
    return [name for name in names if name.startswith(start) and re.fullmatch(_PLAIN, name)]
