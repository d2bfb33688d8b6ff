"""Wiring cavemem into Claude Code."""

from collections.abc import Iterator, Sequence

from cavemem.plugin import (
    Approval,
    Change,
    Client,
    Configs,
    Finding,
    Hook,
    Ide,
    Json,
    LanguageModel,
    ListItem,
    OwnNote,
    Provider,
    Remove,
    Server,
    Target,
    Transcript,
    allowed_tools,
    hookimpl,
    paths_in,
    usual_sample,
)
from cavemem_claude_code import checks, model, own_notes, places, transcripts

EVENTS = (
    "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop SubagentStop PreCompact "
    "PostCompact SessionEnd"
).split()


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "claude-code",
        "Claude Code",
        api=1,
        folder=places.folder,
        programs=("claude",),
        events="cavemem_claude_code.events",
        sample=usual_sample,
        approval="Claude Code will ask before it uses each of cavemem's tools",
        verified="real program, 2.1.358",
        launch=lambda prompt: ("claude", prompt),
        skills=lambda target: places.settings(target).path.with_name("skills"),
        client=Client(project_variable="CLAUDE_PROJECT_DIR"),
        is_default=True,
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    servers, rules = places.state(target, configs), places.settings(target)
    if target.scope == "project":
        servers = Json(target.project / ".mcp.json")
        # Approval is personal, so it stays out of the shared file.
        rules = Json(target.project / ".claude" / "settings.local.json")
    yield Server(servers, ("mcpServers", "cavemem"), {"type": "stdio", **target.server()})
    # The npm package writes its server here, where Claude Code never looks.
    yield Remove(places.settings(target), ("mcpServers", "cavemem"))
    yield from allowed_tools(target, rules, ("permissions", "allow"))
    if target.scope == "project":
        yield Approval(ListItem(rules, ("enabledMcpjsonServers",), "cavemem"))


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for event in EVENTS:
        handler = {"type": "command", "command": target.hook(event, in_sh=True), "timeout": 10}
        if target.platform == "windows" and target.scope == "user":
            # With `args` no shell is involved, so neither Git Bash nor PowerShell can misread it.
            handler["command"], *handler["args"] = target.hook_argv(event)
        yield Hook(places.settings(target), ("hooks", event), event, handler, group={})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    return checks.findings(target, configs)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(places.folder(target) / "projects", "**/*.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)


@hookimpl
def cavemem_own_notes(target: Target, folders: Sequence[str]) -> Iterator[OwnNote]:
    return own_notes.read(target, folders)


@hookimpl
def cavemem_language_models() -> Iterator[Provider[LanguageModel]]:
    yield Provider("claude-code", model.ClaudeCode)
