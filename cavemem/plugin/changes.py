"""What an adapter says should be true of its IDE's config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cavemem.plugin.configs import ConfigFile


@dataclass(frozen=True)
class Entry:
    """A map of ours at a key. We keep `value`'s fields true, and leave those the user adds.

    `defaults` are fields such as `enabled`, which are the user's to change once written.
    """

    file: ConfigFile
    keys: tuple[str, ...]
    value: Mapping[str, Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ListItem:
    """Our item in a list, after the user's. A map is known again by its command, else by value."""

    file: ConfigFile
    keys: tuple[str, ...]
    value: Any


@dataclass(frozen=True)
class Default:
    """A value that is set only where the user has none. Install then prints `note`.

    One that is `required`, as a `version` may be, outlives uninstall if the user has since added
    things of their own to the file.
    """

    file: ConfigFile
    keys: tuple[str, ...]
    value: Any
    note: str = ""
    required: bool = False


@dataclass(frozen=True)
class OwnFile:
    """A file that is wholly ours. If it runs the hook, `events` names what doctor should try."""

    path: Path
    text: str
    events: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remove:
    """A key that must go, such as one left by the npm package. Uninstall puts it back."""

    file: ConfigFile
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Move:
    """Rename the last of `keys`, for bookkeeping that our removal has shifted."""

    file: ConfigFile
    keys: tuple[str, ...]
    to: str


Change = Entry | ListItem | Default | OwnFile | Remove
