"""How an adapter describes its IDE, and what doctor finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cavemem.plugin.target import Scope, Target

API_VERSION = 1


@dataclass(frozen=True)
class Ide:
    id: str
    name: str
    api: int  # write the number: API_VERSION would claim versions that you have never seen
    folder: Callable[[Target], Path]  # of the user's config; if it exists, the IDE is detected
    programs: tuple[str, ...] = ()  # any of these on PATH detects the IDE too
    other_folders: Callable[[Target], Iterable[Path]] = (
        lambda target: ()
    )  # and so does any of these
    scopes: tuple[Scope, ...] = ("user", "project")
    events: str = ""  # name of the module that decodes hook payloads; empty if MCP only
    # Makes a payload from (event, session id, folder, text), for doctor and the conformance kit.
    # In a prompt event, the text is what the user typed.
    sample: Callable[[str, str, str, str], Mapping[str, Any]] | None = None
    approval: str = ""  # what the IDE will ask the user unless `--trust` is given
    verified: str = ""  # how the adapter was tested
    # The command that opens the IDE in a terminal with a prompt, for `cavemem continue`.
    launch: Callable[[str], Sequence[str]] | None = None


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""  # the remedy; every warning and failure has one
