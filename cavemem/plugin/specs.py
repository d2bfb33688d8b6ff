"""The hooks that a plugin may implement. Each takes only the arguments that it needs."""

from collections.abc import Iterable, Sequence

import pluggy

from cavemem.plugin.changes import Change, Move, Remove
from cavemem.plugin.configs import Configs
from cavemem.plugin.extensions import Command, Importer, SecretPattern
from cavemem.plugin.ide import Finding, Ide
from cavemem.plugin.own_notes import OwnNote
from cavemem.plugin.providers import Embedder, LanguageModel, Provider
from cavemem.plugin.target import Target
from cavemem.plugin.transcripts import Transcript

GROUP = "cavemem"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def cavemem_ide() -> Ide | None:
    """Describe the IDE. This makes the plugin an adapter."""


@hookspec
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterable[Change] | None:
    """Yield what makes the IDE start the MCP server.

    yield Server(Json(target.root / ".acme/mcp.json"), ("servers", "cavemem"), target.server())
    """


@hookspec
def cavemem_register_hooks(target: Target, configs: Configs) -> Iterable[Change] | None:
    """Yield what makes the IDE run `cavemem-hook` on its lifecycle events.

    yield Hook(hooks_file, ("hooks", "stop"), "stop", {"command": target.hook("stop")})
    """


@hookspec
def cavemem_after_uninstall(
    target: Target, before: Configs, after: Configs
) -> Iterable[Move | Remove] | None:
    """Yield corrections to what the IDE itself recorded about the entries that are going."""


@hookspec
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterable[Finding] | None:
    """Yield what is special to this IDE. The host checks the wiring and runs the commands.

    yield from Switches(configs, settings).off_if("hooks", ["hooksOff"], True)
    """


@hookspec
def cavemem_language_models() -> Iterable[Provider[LanguageModel]] | None:
    """Yield the providers that `llm.provider` may name."""


@hookspec
def cavemem_embedders() -> Iterable[Provider[Embedder]] | None:
    """Yield the providers that `embedding.provider` may name."""


@hookspec
def cavemem_transcripts(target: Target) -> Iterable[Transcript] | None:
    """Yield the IDE's transcripts of past sessions, of every project."""


@hookspec
def cavemem_own_notes(target: Target, folders: Sequence[str]) -> Iterable[OwnNote] | None:
    """Yield what the agent has noted in its own memory. `folders` are those that cavemem knows."""


@hookspec
def cavemem_commands() -> Iterable[Command] | None:
    """Yield subcommands of `cavemem`. A name that is taken already is ignored."""


@hookspec
def cavemem_importers() -> Iterable[Importer] | None:
    """Yield readers for `cavemem import FILE`."""


@hookspec
def cavemem_secret_patterns() -> Iterable[SecretPattern] | None:
    """Yield patterns of secrets, which are masked before anything is stored."""
