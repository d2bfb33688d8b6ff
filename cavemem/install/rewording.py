"""Keeping a command that the user has reworded, as for dotfiles that several machines share."""

import re
from dataclasses import replace
from typing import Any

from cavemem.base import executables
from cavemem.install import data, recognise
from cavemem.install.declaring import Declared
from cavemem.plugin.changes import Entry, ListItem
from cavemem.plugin.configs import Keys
from cavemem.plugin.target import Target

# As shells and IDEs write one: $X, ${X}, ${X:-default}, ${env:X}, {env:X}, $env:X and %X%.
_VARIABLE = re.compile(r"\$?\{(?:env:)?(\w+)(?::-([^{}]*))?\}|\$(?:env:)?(\w+)|%(\w+)%")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "userHome")
_EXPANDED_BY_A_SHELL = re.compile(r'(?:& |(?:/usr/bin/env )?PYTHONPATH=\S* )?(?:~|"?[$%])')
_EXPANDED_BY_AN_IDE = ("${", "{env:")


def respected(declared: Declared, found: Any, target: Target) -> Declared:
    """The change, with the user's command in place of ours if it runs the same thing."""
    edit = declared.edit
    if not (isinstance(edit, Entry | ListItem) and isinstance(found, dict)):
        return declared
    value = edit.value
    if declared.role == "hook":
        value = _with_their_hook(value, found, target, declared.in_shell)
    elif declared.role == "server":
        value = _with_their_server(value, found, target)
    return declared._replace(edit=replace(edit, value=value))


def expanded(word: str, target: Target) -> str:
    """The word with `~` and variables replaced, if it starts with one. We write no such word."""

    def value(variable: re.Match[str]) -> str:
        braced, default, plain, windows = variable.groups("")
        name = braced or plain or windows
        if name in _HOME_VARIABLES:
            return str(target.home)
        return target.env.get(name) or expanded(default, target) or variable[0]

    if word.startswith(("~/", "~\\")):
        return f"{target.home}{word[1:]}"
    if _VARIABLE.match(word):
        return _VARIABLE.sub(value, word)
    return word


def _with_their_hook(item: Any, found: Any, target: Target, in_shell: bool) -> Any:
    theirs = {call.keys: call for call in recognise.calls(found, None)}
    for way in recognise.in_list([item], lambda handler: bool(recognise.calls(handler, None))):
        for ours in recognise.calls(data.dig([item], way), None):
            call = theirs.get(ours.keys)
            if call and _is_equivalent(call, ours, target, in_shell and "args" not in found):
                item = _with(item, (*way[1:], *ours.keys), call.line)
    return item


def _is_equivalent(
    theirs: recognise.Call, ours: recognise.Call, target: Target, in_shell: bool
) -> bool:
    program = expanded(theirs.program, target)
    if tuple(expanded(word, target) for word in theirs.args) != ours.args:
        return False
    if theirs.has_prefix and in_shell:
        return program == ours.program or (program != theirs.program and _runs(program))
    if in_shell:
        return bool(_EXPANDED_BY_A_SHELL.match(theirs.line)) and _runs(program)
    return theirs.line.startswith("~") and _runs(program)


def _with_their_server(entry: Any, found: Any, target: Target) -> Any:
    if not recognise.is_server(found):
        return entry
    program = recognise.server_argv(found)[0]
    if not (program.startswith(_EXPANDED_BY_AN_IDE) and _runs(expanded(program, target))):
        return entry
    for key, value in entry.items():
        if value == target.program:
            return {**entry, key: program}
        if isinstance(value, list) and value[:1] == [target.program]:
            return {**entry, key: [program, *value[1:]]}
    return entry


def _runs(program: str) -> bool:
    return executables.find(program) is not None


def _with(item: Any, keys: Keys, value: str) -> Any:
    return data.changed(item, keys[:-1], lambda box: box.__setitem__(keys[-1], value))
