"""Wiring cavemem into Cline: its CLI, and its VS Code extension if that is there."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import (
    Change,
    Configs,
    Finding,
    Ide,
    Json,
    Server,
    Switches,
    Target,
    Transcript,
    hookimpl,
    javascript_plugin,
    paths_in,
)
from cavemem_cline import events, transcripts

_SERVERS = "settings/cline_mcp_settings.json"
# Without a timeout, Cline drops a server that takes ten seconds to start.
_SERVER_DEFAULTS = {"disabled": False, "timeout": 60}


def root(target: Target) -> Path:
    return target.folder("CLINE_DIR", target.home / ".cline")


def data(target: Target) -> Path:
    return target.folder("CLINE_DATA_DIR", root(target) / "data")


def servers(target: Target) -> Path:
    return target.folder("CLINE_MCP_SETTINGS_PATH", data(target) / _SERVERS)


def plugin(target: Target) -> Path:
    return root(target) / "plugins" / "cavemem.js"


def extension(target: Target) -> list[Path]:
    return [target.app_config / "Code/User/globalStorage/saoudrizwan.claude-dev"]


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "cline",
        "Cline",
        api=1,
        folder=lambda target: servers(target).parent,
        programs=("cline",),
        other_folders=extension,
        scopes=("user",),
        events="cavemem_cline.events",
        sample=lambda event, session, folder, text: {
            "session": session,
            "cwd": folder,
            "prompt": text,
        },
        verified="real program, CLI 3.0.76",
        launch=lambda prompt: ("cline", "-i", prompt),
        skills=lambda target: root(target) / "skills",
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    others = [base / _SERVERS for base in extension(target) if configs.exists(base)]
    for path in (servers(target), *others):
        yield Server(Json(path), ("mcpServers", "cavemem"), target.server(), _SERVER_DEFAULTS)


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    # A plugin, because Cline's hook scripts are never given the opening prompt.
    yield javascript_plugin(
        target, plugin(target), Path(__file__).with_name("plugin.js"), events.NAMES
    )


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    settings = Switches(configs, Json(data(target) / "settings" / "global-settings.json"))
    yield from settings.off_if_listed("hooks", ["disabledPlugins"], str(plugin(target)))
    if any(map(configs.exists, extension(target))):
        detail = "not verified: the plugin was run in Cline's CLI, never in its VS Code extension"
        yield Finding("extension", "warn", detail, "After a task there, see `cavemem status`.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    sessions = target.folder("CLINE_SESSION_DATA_DIR", data(target) / "sessions")
    for path in paths_in(sessions, "*/*.messages.json"):
        yield Transcript.of_file(path, transcripts.read)
