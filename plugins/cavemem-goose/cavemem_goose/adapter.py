"""Wiring cavemem into Goose."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Default,
    Entry,
    Finding,
    Ide,
    Json,
    ListItem,
    Target,
    Yaml,
    hookimpl,
)

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
)
MANIFEST = {"name": "cavemem", "version": "1.0.0", "description": "Remembers each session"}


def folder(target: Target) -> Path:
    if target.platform == "windows":
        return target.app_config / "Block" / "goose" / "config"
    return target.xdg_config / "goose"


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"event": event, "session_id": session, "message": text, "working_dir": folder}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "goose",
        "Goose",
        api=1,
        folder=folder,
        scopes=("user",),  # no program is named: `goose` is also a database tool
        events="cavemem_goose.events",
        sample=sample,
        verified="documentation only",
        launch=lambda prompt: ("goose", "run", "-s", "-t", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    server = {
        "name": "cavemem",
        "type": "stdio",
        "cmd": target.program,
        "args": target.server_args,
        "envs": dict(target.overrides),
    }
    config = Yaml(folder(target) / "config.yaml")
    yield Entry(config, ("extensions", "cavemem"), server, {"enabled": True, "timeout": 300})


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    plugin = target.home / ".agents" / "plugins" / "cavemem"
    for key, value in MANIFEST.items():
        yield Default(Json(plugin / "plugin.json"), (key,), value)
    for event in EVENTS:  # Goose runs them with `sh -c` on every system
        handler = {"type": "command", "command": target.hook(event, "posix"), "timeout": 10}
        yield ListItem(
            Json(plugin / "hooks" / "hooks.json"), ("hooks", event), {"hooks": [handler]}
        )


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    config, settings = Yaml(folder(target) / "config.yaml"), Json(folder(target) / "settings.json")
    if configs.get(config, "extensions", "cavemem", "enabled") is False:
        detail = f"the extension has enabled: false in {config.path}"
        yield Finding("server-enabled", "fail", detail, "Enable it with `goose configure`.")
    if "cavemem" in configs.get(settings, "disabledPlugins", default=[]):
        detail = f"disabledPlugins in {settings.path} names cavemem"
        yield Finding("hooks-enabled", "fail", detail, "Remove it from that list.")
