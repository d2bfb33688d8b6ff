"""How an adapter describes its IDE, and what doctor finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cavemem.plugin.target import Scope, Target

API_VERSION = 1


@dataclass(frozen=True)
class Client:
    """What is special about the IDE as a client of our MCP server.

    The last two need `CAVEMEM_IDE=<id>` in the environment of the server's entry.
    """

    session_key: str = ""  # the key in a call's `_meta` that holds the session's id
    project_variable: str = ""  # the variable in which the server is given the project's folder
    # For an IDE that takes no context from hooks. When the server starts, `decode` is called with
    # this name and an empty payload, and the briefing is added to the server's instructions.
    briefing_event: str = ""
    # For an IDE without hooks: the server imports the transcripts that change while it runs.
    is_watched: bool = False


@dataclass(frozen=True)
class Ide:
    id: str
    name: str
    api: int  # write the number: API_VERSION would claim versions that you have never seen
    folder: Callable[[Target], Path]  # of the user's config; if it exists, the IDE is detected
    programs: tuple[str, ...] = ()  # any of these on PATH detects the IDE too
    other_folders: Callable[[Target], Iterable[Path]] = lambda target: ()  # and so do these
    scopes: tuple[Scope, ...] = ("user", "project")
    events: str = ""  # name of the module that decodes hook payloads; empty if MCP only
    # Makes a payload from (event, session id, folder, text), for doctor and the conformance kit.
    # In a prompt event, the text is what the user typed.
    sample: Callable[[str, str, str, str], Mapping[str, Any]] | None = None
    approval: str = ""  # what the IDE will ask the user unless `--trust` is given
    verified: str = ""  # how it was tested; doctor compares any versions in this with the IDE's
    # The command that opens the IDE in a terminal with a prompt, for `cavemem continue`.
    launch: Callable[[str], Sequence[str]] | None = None
    skills: Callable[[Target], Path] | None = None  # the folder from which it reads skills
    client: Client = field(default_factory=Client)
    is_unverified: bool = False  # it was written from documents, and the IDE itself never ran it
    is_default: bool = False  # for `cavemem install` without `--ide`


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""  # the remedy; every warning and failure has one
