"""Finding our own entries in a config by their command, with or without a receipt."""

import re
import shlex
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple

from cavemem.plugin.configs import Keys
from cavemem.plugin.target import ENV_PROGRAM

NAME = "cavemem"
HOOK_NAME = "cavemem-hook"
_CACHED_LINES = 1024
_COMMAND_KEYS = ("command", "cmd", "bash", "powershell")
_NPM_HOOK = re.compile(r"(?:cavemem|index\.js)\S* hook run [\w-]+ --ide ")
_PREFIX = re.compile(r"(?:exec|(?:/usr/bin/)?env|\w+=.*)\Z", re.DOTALL)
_OUR_PREFIX = re.compile(r"/usr/bin/env|PYTHONPATH=.*", re.DOTALL)
_AFTER_ARGUMENTS = re.compile(r"\d?[<>]|[|&;}]")
_OPENING = r'\A(?:try \{ |cmd /d /c if exist (?:"[^"]*"|\S+) )'
_WINDOWS_LINE = re.compile(r'& |"?(?:[A-Za-z]:\\|%\w+%|\$env:)')
_WINDOWS_WORD = re.compile(r"""'((?:[^']|'')*)'|"([^"]*)"|(\S+)""")


class Call(NamedTuple):
    """A command line that runs `cavemem-hook`."""

    keys: Keys  # the way to the line, from its handler
    line: str
    program: str
    args: tuple[str, ...]
    has_prefix: bool = False  # of the user's, such as `env NAME=value`

    @property
    def event(self) -> str:
        return "".join(self.args[1:2])


def calls(handler: Any, names: Collection[str] | None = _COMMAND_KEYS) -> list[Call]:
    """The handler's lines that run our hook, under keys of these names, or of any."""
    if isinstance(handler, str):
        return list(_call((), handler, None))
    found: list[Call] = []
    for keys, line in _lines(handler):
        if names is None or keys[-1] in names:
            found += _call(keys, line, handler.get("args"))
    return found


def own_calls(item: Any) -> list[Call]:
    """The lines in a value that we wrote ourselves, whatever their keys."""
    for way in in_list([item], lambda handler: bool(calls(handler, None))):
        handler: Any = [item]
        for key in way:
            handler = handler[key]
        return calls(handler, None)
    return []


def matcher(keys: Keys, item: Any) -> Callable[[Any], bool] | None:
    """A test for what stands in our item's place in the list at `keys`.

    None if the item runs nothing of ours, and is known only by its value.
    """
    if is_server(item):
        return is_server
    ours = own_calls(item)
    if not (ours and isinstance(item, dict)):
        return None
    names = [*_COMMAND_KEYS, *(str(call.keys[-1]) for call in ours)]
    event = shared_list_event(keys, item)

    def matches(found: Any) -> bool:
        theirs = calls(found, names) if isinstance(found, dict) else []
        return any(not event or call.event == event for call in theirs)

    return matches


def shared_list_event(keys: Keys, item: Any) -> str:
    """A hook's event, unless its list is named after that and so holds no other hook of ours."""
    for call in own_calls(item):
        if call.event != keys[-1]:
            return call.event
    return ""


def in_list(items: Any, matches: Callable[[Any], bool]) -> Iterator[Keys]:
    """The ways from a list to the entries that match, which may be in a group's inner list."""
    if not isinstance(items, list):
        return
    for position, item in enumerate(items):
        if matches(item):
            yield (position,)
        elif isinstance(item, dict):
            for key, inner in item.items():
                yield from ((position, key, *way) for way in in_list(inner, matches))


def server_argv(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    argv = entry.get("command", entry.get("cmd"))
    if not isinstance(argv, list):
        args = entry.get("args")
        argv = [argv, *args] if isinstance(args, list) else [argv]
    return argv if all(isinstance(word, str) for word in argv) else []


def is_server(entry: Any) -> bool:
    argv = server_argv(entry)
    return bool(argv) and _stem(argv[0]) == NAME and "mcp" in argv


def is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and (bool(calls(entry)) or is_server(entry))


def is_predecessor(entry: Any) -> bool:
    """The npm package's hook, or a listed server that has our name: ours takes its place."""
    if isinstance(entry, dict) and entry.get("name") == NAME and server_argv(entry):
        return not calls(entry)
    return any(keys[-1] in _COMMAND_KEYS and _NPM_HOOK.search(line) for keys, line in _lines(entry))


def _lines(handler: Any) -> Iterator[tuple[Keys, str]]:
    if not isinstance(handler, dict):
        return
    for key, value in handler.items():
        if isinstance(value, str):
            yield (key,), value
        else:
            yield from (((key, *keys), line) for keys, line in _lines(value))


def _call(keys: Keys, line: str, args: object) -> Iterator[Call]:
    if line == ENV_PROGRAM and isinstance(args, list):  # its arguments set a variable, then name us
        for call in _call(keys, shlex.join(map(str, args)), None):
            yield call._replace(line=line)
    if HOOK_NAME not in line.lower():
        return
    if _stem(line) == HOOK_NAME:  # a bare program, whose arguments are listed beside it
        yield Call(keys, line, line, tuple(map(str, args)) if isinstance(args, list) else ())
        return
    words = _words(line)
    command = list(dropwhile(_PREFIX.match, words))
    if command and _stem(command[0]) == HOOK_NAME:
        arguments = takewhile(lambda word: not _AFTER_ARGUMENTS.match(word), command[1:])
        has_prefix = not all(map(_OUR_PREFIX.fullmatch, words[: -len(command)]))
        yield Call(keys, line, command[0], tuple(arguments), has_prefix)


@lru_cache(maxsize=_CACHED_LINES)  # a plan compares each line with every other
def _words(line: str) -> tuple[str, ...]:
    line = re.sub(_OPENING, "", line).strip()
    if _WINDOWS_LINE.match(line):  # where a backslash escapes nothing
        found = _WINDOWS_WORD.findall(line.removeprefix("& "))
        return tuple(single.replace("''", "'") + double + bare for single, double, bare in found)
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return ()


@lru_cache(maxsize=_CACHED_LINES)
def _stem(program: str) -> str:
    return re.split(r"[\\/]", program)[-1].lower().removesuffix(".exe")
