"""Wiring cavemem into Codex."""

from collections.abc import Iterator

from cavemem.plugin import (
    Approval,
    Change,
    Client,
    Configs,
    Default,
    Entry,
    Finding,
    Hook,
    Ide,
    Move,
    OwnNote,
    Remove,
    Server,
    Target,
    Transcript,
    hookimpl,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_codex import checks, own_notes, places, transcripts, trust

# Each with its timeout in seconds. These are hashed too: changing one voids users' trust.
EVENTS = {
    "SessionStart": 10, "UserPromptSubmit": 10, "PostToolUse": 10, "Stop": 10, "SubagentStop": 10,
    "PreCompact": 10, "SessionEnd": 3,
}  # fmt: skip


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "codex",
        "Codex",
        api=1,
        folder=places.folder,
        programs=("codex",),
        events="cavemem_codex.events",
        sample=usual_sample,
        approval='Codex runs no hook until you approve it under "Hooks need review" at its next start',
        verified="real program, 0.177.4",
        launch=lambda prompt: ("codex", prompt),
        skills=shared_skills,
        client=Client(session_key="sessionId"),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    config = places.config(target)
    note = "Codex now waits up to 5 s for MCP servers at start (mcp_optional_startup_grace_ms)."
    yield Default(config, ("mcp_optional_startup_grace_ms",), 5000, note)
    yield Server(config, ("mcp_servers", "cavemem"), target.server())


@hookimpl
def cavemem_register_hooks(target: Target, configs: Configs) -> Iterator[Change]:
    approved = trust.approved_events(target, configs)  # before their lines change
    for event, timeout in EVENTS.items():
        handler = {"type": "command", "command": target.hook(event), "timeout": timeout}
        if target.scope == "project":  # the file is shared with colleagues on other systems
            handler["command"] = target.hook(event, shell="posix")
            handler["commandWindows"] = target.hook(event, shell="powershell")
        yield Hook(places.hooks(target), ("hooks", event), event, handler, group={})
    for found in trust.handlers(target, configs):
        if found.ours:
            trusted = {"trusted_hash": found.hash}
            entry = Entry(places.user_config(target), (*trust.STATE, found.key), trusted)
            yield Approval(entry, is_carried_over=found.event in approved)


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
        for path in paths_in(places.folder(target) / name, "**/*.jsonl"):
            yield Transcript.of_growing_file(path, transcripts.read)
        for path in paths_in(places.folder(target) / name, "**/*.jsonl.zst"):
            if path.suffix == ".zst":  # a folder that cannot be listed has been named above
                yield Transcript.of_file(path, transcripts.read)


@hookimpl
def cavemem_own_notes(target: Target) -> Iterator[OwnNote]:
    return own_notes.read(places.folder(target) / "memories" / "MEMORY.md")
