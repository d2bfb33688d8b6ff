"""Wiring cavemem into Goose."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Client,
    Configs,
    Default,
    Finding,
    Ide,
    Json,
    Remove,
    Server,
    Switches,
    Target,
    Transcript,
    Yaml,
    grouped_hooks,
    hookimpl,
    shared_skills,
)
from cavemem_goose import events, transcripts

EVENTS = "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop SessionEnd".split()
MANIFEST = {"name": "cavemem", "version": "1.0.0", "description": "Remembers each session"}


def folder(target: Target) -> Path:
    usual = target.xdg_config / "goose"
    if target.platform == "windows":
        usual = target.app_config / "Block" / "goose" / "config"
    return (
        Path(target.env["GOOSE_PATH_ROOT"], "config")
        if target.env.get("GOOSE_PATH_ROOT")
        else usual
    )


def config(target: Target) -> Yaml:
    return Yaml(folder(target) / "config.yaml")


def plugin(target: Target) -> Path:
    return target.folder("GOOSE_PATH_ROOT", target.home) / ".agents" / "plugins" / "cavemem"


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
        verified="real program, 1.52.0",
        launch=lambda prompt: ("goose", "run", "-s", "-t", prompt),
        skills=shared_skills,
        client=Client(briefing_event=events.SERVER_START),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    server: dict[str, Any] = {
        "name": "cavemem",
        "type": "stdio",
        "cmd": target.program,
        "args": target.server_args,
    }
    server["envs"] = {**target.overrides, "CAVEMEM_IDE": target.ide}
    yield Server(
        config(target), ("extensions", "cavemem"), server, {"enabled": True, "timeout": 300}
    )


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for key, value in MANIFEST.items():
        yield Default(Json(plugin(target) / "plugin.json"), (key,), value)
    command = partial(target.hook, shell="posix")  # Goose runs it with `sh -c` on every system
    yield from grouped_hooks(
        Json(plugin(target) / "hooks" / "hooks.json"), EVENTS, command, timeout=10
    )


@hookimpl
def cavemem_after_uninstall(target: Target) -> Iterator[Remove]:
    yield Remove(
        config(target), ("plugins", str(plugin(target)))
    )  # Goose lists it at its first run


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    switches, enable = Switches(configs, config(target)), "Set it to true."
    yield from switches.off_if("server", ["extensions", "cavemem", "enabled"], False, enable)
    yield from switches.off_if("hooks", ["plugins", str(plugin(target)), "enabled"], False, enable)
    settings = Switches(configs, Json(folder(target) / "settings.json"))
    yield from settings.off_if_listed("hooks", ["disabledPlugins"])


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    database = transcripts.database(
        {**target.env, "HOME": str(target.home)}, target.platform == "windows"
    )
    try:
        found = list(transcripts.sessions(database))
    except sqlite3.Error as error:
        yield Transcript.unreadable(database, error)
        return
    for session, size in found:
        read = partial(transcripts.read, database, session)
        yield Transcript.of_rows(f"{database}, {session}", size, read)
