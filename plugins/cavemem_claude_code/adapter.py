"""Wiring cavemem into Claude Code."""

from collections.abc import Iterator
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Entry,
    Finding,
    Ide,
    Json,
    ListItem,
    Remove,
    Target,
    Transcript,
    hookimpl,
)
from cavemem_claude_code import checks, places, transcripts

EVENTS = (
    "SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop",
    "SubagentStop", "PreCompact", "PostCompact", "SessionEnd",
)  # fmt: skip


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"hook_event_name": event, "session_id": session, "cwd": folder, "prompt": text}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "claude-code",
        "Claude Code",
        api=1,
        folder=places.folder,
        programs=("claude",),
        events="cavemem_claude_code.events",
        sample=sample,
        approval="Claude Code will ask before it uses each of cavemem's tools",
        verified="real program, 2.1.358",
        launch=lambda prompt: ("claude", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    user = target.scope == "user"
    servers = places.state(target, configs) if user else Json(target.project / ".mcp.json")
    yield Entry(servers, ("mcpServers", "cavemem"), {"type": "stdio", **target.server()})
    # The npm package writes its server here, where Claude Code never looks.
    yield Remove(places.settings(target), ("mcpServers", "cavemem"))
    if target.trust:
        # Approval is personal, so at project scope it stays out of the shared file.
        local = Json(target.project / ".claude" / "settings.local.json")
        rules = places.settings(target) if user else local
        for tool in target.safe_tools:
            yield ListItem(rules, ("permissions", "allow"), f"mcp__cavemem__{tool}")
        if not user:
            yield ListItem(rules, ("enabledMcpjsonServers",), "cavemem")


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for event in EVENTS:
        run: dict[str, Any] = {"command": target.hook(event, shell="posix")}
        if target.platform == "windows" and target.scope == "user":
            # With `args` no shell is involved, so neither Git Bash nor PowerShell can misread it.
            program, *args = target.hook_argv(event)
            run = {"command": program, "args": args}
        handler = {"type": "command", **run, "timeout": 10}
        yield ListItem(places.settings(target), ("hooks", event), {"hooks": [handler]})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    return checks.findings(target, configs)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in sorted((places.folder(target) / "projects").rglob("*.jsonl")):
        yield Transcript.of_growing_file(path, transcripts.read)
