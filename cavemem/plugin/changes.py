"""What an adapter says should be true of its IDE's config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cavemem.plugin.configs import ConfigFile


@dataclass(frozen=True)
class Server:
    """The entry that starts our MCP server, at `keys`, or with `listed` in the list there.

    cavemem restores the fields of `value` if they change. The user may change `defaults`.
    """

    file: ConfigFile
    keys: tuple[str, ...]
    value: Mapping[str, Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    listed: bool = False


@dataclass(frozen=True)
class Hook:
    """A handler for one event, in the list at `keys`. The list may serve other events too.

    `event` is the name that was given to `Target.hook`. With a `group`, the list's item is that
    map, and the handler is in its `hooks` list. Pass `in_shell=False` if the IDE splits the
    command into words and runs it without a shell.
    """

    file: ConfigFile
    keys: tuple[str, ...]
    event: str
    handler: Mapping[str, Any]
    group: Mapping[str, Any] | None = None
    in_shell: bool = True


@dataclass(frozen=True)
class Entry:
    """A map of ours at a key. cavemem restores `value`'s fields, and leaves those the user adds.

    `defaults` are fields such as `enabled`, which are the user's to change once written.
    """

    file: ConfigFile
    keys: tuple[str, ...]
    value: Mapping[str, Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ListItem:
    """Our item in a list, after the user's. It is recognised by its command, else by its value."""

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
class Approval:
    """A change that pre-approves our hooks or tools. It is made only with `--trust`.

    If the user takes it away again, `doctor --fix` does not put it back.
    """

    change: Entry | ListItem | Default
    # The user has approved the hook that ours replaces, so it is made without `--trust` too.
    is_carried_over: bool = False


@dataclass(frozen=True)
class OwnFile:
    """A file that is wholly ours. If it runs the hook, `events` names what doctor should try.

    Install refuses to replace a file of the user's. Start the text with `NOTICE`, in a comment,
    so that an older copy is recognised even without its receipt.
    """

    path: Path
    text: str
    events: tuple[str, ...] = ()


@dataclass(frozen=True)
class Script(OwnFile):
    """An executable file of ours, for an IDE that runs it on the event. See `Target.script`."""


@dataclass(frozen=True)
class Block:
    """Our lines between two marks, at the end of a text file of the user's, such as AGENTS.md.

    `comment` is the file's comment syntax, with `{}` where the mark's words go.
    """

    path: Path
    text: str
    comment: str = "<!-- {} -->"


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


Change = Server | Hook | Approval | Entry | ListItem | Default | OwnFile | Block | Remove
