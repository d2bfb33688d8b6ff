"""Wiring cavemem into Codex."""

from collections.abc import Iterator
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Default,
    Entry,
    Finding,
    Ide,
    ListItem,
    Move,
    Remove,
    Target,
    Transcript,
    hookimpl,
)
from cavemem_codex import checks, places, transcripts, trust

# Each with its timeout in seconds. These are hashed too: changing one voids users' trust.
EVENTS = {
    "SessionStart": 10, "UserPromptSubmit": 10, "PostToolUse": 10, "Stop": 10, "SubagentStop": 10,
    "PreCompact": 10, "SessionEnd": 3,
}  # fmt: skip


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"hook_event_name": event, "session_id": session, "cwd": folder, "prompt": text}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "codex",
        "Codex",
        api=1,
        folder=places.folder,
        programs=("codex",),
        events="cavemem_codex.events",
        sample=sample,
        approval='Codex runs no hook until you approve it under "Hooks need review" at its next start',
        verified="real program, 0.177.3",
        launch=lambda prompt: ("codex", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    config = places.config(target)
    note = "Codex now waits up to 5 s for MCP servers at start (mcp_optional_startup_grace_ms)."
    yield Default(config, ("mcp_optional_startup_grace_ms",), 5000, note)
    yield Entry(config, ("mcp_servers", "cavemem"), target.server())


@hookimpl
def cavemem_register_hooks(target: Target, configs: Configs) -> Iterator[Change]:
    for event, timeout in EVENTS.items():
        handler = {"type": "command", "command": target.hook(event), "timeout": timeout}
        if target.scope == "project":  # the file is shared with colleagues on other systems
            handler["command"] = target.hook(event, shell="posix")
            handler["commandWindows"] = target.hook(event, shell="powershell")
        yield ListItem(places.hooks(target), ("hooks", event), {"hooks": [handler]})
    if target.trust:
        config = places.user_config(target)
        for found in trust.handlers(target, configs):
            if found.ours:
                yield Entry(config, (*trust.STATE, found.key), {"trusted_hash": found.hash})


@hookimpl
def cavemem_after_uninstall(
    target: Target, before: Configs, after: Configs
) -> Iterator[Move | Remove]:
    return trust.renumber(target, before, after)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    return checks.findings(target, configs)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for name in ("sessions", "archived_sessions"):
        for path in sorted((places.folder(target) / name).rglob("*.jsonl")):
            yield Transcript.of_growing_file(path, transcripts.read)
