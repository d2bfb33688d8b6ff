"""Where an adapter's changes enter: each is checked, and reduced to an edit with a role."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cavemem.install import skill
from cavemem.plugin.changes import (
    Approval,
    Block,
    Default,
    Entry,
    Hook,
    ListItem,
    Move,
    OwnFile,
    Remove,
    Server,
)
from cavemem.plugin.configs import Configs, Json, Toml, Yaml
from cavemem.plugin.host import Adapter
from cavemem.plugin.target import Target

Edit = Entry | ListItem | Default | OwnFile | Block | Remove
Role = Literal["hook", "server", "approval", "skill", "other"]


class Declared(NamedTuple):
    edit: Edit
    role: Role = "other"
    events: tuple[str, ...] = ()  # of a hook
    in_shell: bool = True

    @property
    def path(self) -> Path:
        if isinstance(self.edit, OwnFile | Block):
            return self.edit.path
        return self.edit.file.path

    @property
    def runs_us(self) -> bool:
        return self.role in ("hook", "server")


def changes(adapter: Adapter, target: Target, configs: Configs) -> Iterator[Declared]:
    """Raises PluginError, which names the plugin, if a change is not valid."""
    for hook in ("cavemem_register_mcp", "cavemem_register_hooks"):
        for change in adapter.plugin.stream(hook, target=target, configs=configs):
            with adapter.plugin.blamed(f"in {hook}"):
                declared = _reduced(change)
            if target.trust or not isinstance(change, Approval) or change.is_carried_over:
                yield declared
    if adapter.ide.skills:
        with adapter.plugin.blamed("to name its folder of skills"):
            folder = _path(adapter.ide.skills(target))
        yield Declared(skill.file_in(folder), "skill")


def corrections(
    adapter: Adapter, target: Target, before: Configs, after: Configs
) -> Iterator[Move | Remove]:
    hook = "cavemem_after_uninstall"
    for change in adapter.plugin.stream(hook, target=target, before=before, after=after):
        with adapter.plugin.blamed(f"in {hook}"):
            if not isinstance(change, Move | Remove):
                raise TypeError(f"{change!r} is neither a Move nor a Remove")
            _check_place(change)
        yield change


def _reduced(change: object) -> Declared:
    match change:
        case Server(file, keys, value, defaults, listed=True):
            return Declared(_checked(ListItem(file, keys, {**_map(value), **defaults})), "server")
        case Server(file, keys, value, defaults):
            return Declared(_checked(Entry(file, keys, value, defaults)), "server")
        case Hook(file, keys, event, handler, group):
            item = _map(handler) if group is None else {**_map(group), "hooks": [handler]}
            events = (_text(event),)
            return Declared(_checked(ListItem(file, keys, item)), "hook", events, change.in_shell)
        case Approval(Entry() | ListItem() | Default() as edit):
            return Declared(_checked(edit), "approval")
        case OwnFile(path, text, events):
            _path(path)
            _text(text).encode()
            if isinstance(events, str):
                raise TypeError(f"the events {events!r} are not a tuple of names")
            return Declared(change, "hook" if events else "other", tuple(map(_text, events)))
        case Block(path, text, comment):
            _path(path)
            _text(text).encode()
            if "{}" not in _text(comment):
                raise ValueError(f"the comment {comment!r} has no {{}}")
            return Declared(change)
        case Entry() | ListItem() | Default() | Remove():
            return Declared(_checked(change))
    raise TypeError(f"{change!r} is not a Change")


def _checked(edit: Entry | ListItem | Default | Remove) -> Entry | ListItem | Default | Remove:
    """The edit with plain lists and dicts, as a parsed file has them."""
    _check_place(edit)
    keys, has_null = tuple(edit.keys), not isinstance(edit.file, Toml)
    if isinstance(edit, Remove):
        return replace(edit, keys=keys)
    if isinstance(edit, Entry):
        value, defaults = (_plain(_map(one), has_null) for one in (edit.value, edit.defaults))
        return replace(edit, keys=keys, value=value, defaults=defaults)
    return replace(edit, keys=keys, value=_plain(edit.value, has_null))


def _check_place(change: Entry | ListItem | Default | Remove | Move) -> None:
    if not isinstance(change.file, Json | Toml | Yaml):
        raise TypeError(f"the file {change.file!r} is not a Json, Toml or Yaml")
    _path(change.file.path)
    keys = change.keys
    if not (isinstance(keys, tuple | list) and keys and all(type(k) in (str, int) for k in keys)):
        raise TypeError(f"the keys {keys!r} are not a tuple of names")


def _plain(value: object, has_null: bool) -> Any:
    if isinstance(value, Mapping):
        return {_text(key): _plain(inner, has_null) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner, has_null) for inner in value]
    if isinstance(value, str | int | float) or (value is None and has_null):
        json.dumps(value, allow_nan=False)
        return value
    raise TypeError(f"the config cannot hold the value {value!r}")


def _path(path: object) -> Path:
    if not isinstance(path, Path):
        raise TypeError(f"the path {path!r} is not a pathlib.Path")
    return path


def _map(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{value!r} is not a map")
    return value


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value
