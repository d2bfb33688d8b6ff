"""Wiring cavemem's server into Cline: its CLI, and its VS Code extension if that is there."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import Change, Configs, Entry, Ide, Json, Target, hookimpl

_SETTINGS = "settings/cline_mcp_settings.json"


def settings(target: Target) -> Path:
    data = target.folder(
        "CLINE_DATA_DIR", target.folder("CLINE_DIR", target.home / ".cline") / "data"
    )
    return target.folder("CLINE_MCP_SETTINGS_PATH", data / _SETTINGS)


def extension(target: Target) -> list[Path]:
    return [target.app_config / "Code/User/globalStorage/saoudrizwan.claude-dev"]


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "cline",
        "Cline",
        1,
        lambda target: settings(target).parent,
        ("cline",),
        other_folders=extension,
        scopes=("user",),
        verified="documentation only",
        launch=lambda prompt: ("cline", "-i", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    others = [base / _SETTINGS for base in extension(target) if configs.exists(base)]
    for path in (settings(target), *others):
        yield Entry(Json(path), ("mcpServers", "cavemem"), target.server(), {"disabled": False})
