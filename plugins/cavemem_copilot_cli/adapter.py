"""Wiring cavemem into the GitHub Copilot CLI."""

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
    Transcript,
    hookimpl,
)
from cavemem_copilot_cli import transcripts

# Never preToolUse: a hook that fails there denies the tool.
EVENTS = (
    "sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure", "agentStop",
    "preCompact", "sessionEnd",
)  # fmt: skip


def folder(target: Target) -> Path:
    return target.folder("COPILOT_HOME", target.home / ".copilot")


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"sessionId": session, "cwd": folder, "prompt": text}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "copilot-cli",
        "GitHub Copilot CLI",
        api=1,
        folder=folder,
        programs=("copilot",),
        events="cavemem_copilot_cli.events",
        sample=sample,
        verified="real program, 1.0.102",
        launch=lambda prompt: ("copilot", "-i", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    user = target.scope == "user"
    servers = Json(
        folder(target) / "mcp-config.json" if user else target.project / ".github/mcp.json"
    )
    server = {"type": "stdio", **target.server()}
    yield Entry(servers, ("mcpServers", "cavemem"), server, defaults={"tools": ["*"]})


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    base = folder(target) if target.scope == "user" else target.project / ".github"
    file = Json(base / "hooks" / "cavemem.json")
    yield Default(file, ("version",), 1, required=True)
    for event in EVENTS:
        commands = {
            "bash": target.hook(event, "posix"),
            "powershell": target.hook(event, "powershell"),
        }
        yield ListItem(file, ("hooks", event), {"type": "command", **commands, "timeoutSec": 10})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    local = target.project / ".github" / "copilot" / "settings.json"
    for path in (folder(target) / "settings.json", folder(target) / "config.json", local):
        if configs.get(Json(path), "disableAllHooks") is True:
            detail = f"disableAllHooks is true in {path}"
            yield Finding("hooks-enabled", "fail", detail, "Remove that setting.")
        if "cavemem" in configs.get(Json(path), "disabledMcpServers", default=[]):
            detail = f"disabledMcpServers in {path} names cavemem"
            yield Finding("server-enabled", "fail", detail, "Remove it from that list.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    sessions = folder(target) / "session-state"
    for path in sorted([*sessions.glob("*/events.jsonl"), *sessions.glob("*.jsonl")]):
        yield Transcript.of_growing_file(path, transcripts.read)
