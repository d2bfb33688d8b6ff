"""Wiring cavemem into the GitHub Copilot CLI."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Default,
    Finding,
    Hook,
    Ide,
    Json,
    Server,
    Switches,
    Target,
    Transcript,
    hookimpl,
    paths_in,
    shared_skills,
)
from cavemem_copilot_cli import transcripts

# Never preToolUse: a hook that fails there denies the tool.
EVENTS = (
    "sessionStart userPromptSubmitted postToolUse postToolUseFailure agentStop preCompact sessionEnd"
).split()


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
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    servers = Json(folder(target) / "mcp-config.json")
    if target.scope == "project":
        servers = Json(target.project / ".github" / "mcp.json")
    server = {"type": "stdio", **target.server()}
    yield Server(servers, ("mcpServers", "cavemem"), server, defaults={"tools": ["*"]})


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    file = Json(target.scoped(folder(target), ".github") / "hooks" / "cavemem.json")
    yield Default(file, ("version",), 1, required=True)
    for event in EVENTS:
        lines = {
            "bash": target.hook(event, "posix"),
            "powershell": target.hook(event, "powershell"),
        }
        yield Hook(file, ("hooks", event), event, {"type": "command", **lines, "timeoutSec": 10})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    local = target.project / ".github" / "copilot" / "settings.json"
    paths = (folder(target) / "config.json", folder(target) / "settings.json", local)
    switches = Switches(configs, *map(Json, paths))
    yield from switches.off_if("hooks", ["disableAllHooks"], True)
    yield from switches.off_if_listed("server", ["disabledMcpServers"])


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    sessions = folder(target) / "session-state"
    for path in sorted({*paths_in(sessions, "*/events.jsonl"), *paths_in(sessions, "*.jsonl")}):
        yield Transcript.of_growing_file(path, transcripts.read)
