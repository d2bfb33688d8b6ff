"""Wiring cavemem into Kimi Code."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import (
    Change,
    Configs,
    Finding,
    Hook,
    Ide,
    Json,
    Server,
    Switches,
    Target,
    Toml,
    Transcript,
    hookimpl,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_kimi import transcripts

EVENTS = (
    "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop StopFailure Interrupt "
    "PreCompact PostCompact SessionEnd"
).split()
_HOOK_KEYS = {"event", "command", "matcher", "timeout"}


def folder(target: Target) -> Path:
    return target.folder("KIMI_CODE_HOME", target.home / ".kimi-code")


def config(target: Target) -> Toml:
    return Toml(folder(target) / "config.toml")


def servers(target: Target) -> Json:
    return Json(folder(target) / "mcp.json")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "kimi",
        "Kimi Code",
        api=1,
        folder=folder,
        programs=("kimi",),
        scopes=("user",),
        events="cavemem_kimi.events",
        sample=usual_sample,
        verified="real program, 2.11.1",
        launch=lambda prompt: ("kimi",),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Server(servers(target), ("mcpServers", "cavemem"), target.server())


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for event in EVENTS:
        handler = {"event": event, "command": target.hook(event, "any"), "timeout": 10}
        yield Hook(config(target), ("hooks",), event, handler)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    switches = Switches(configs, servers(target))
    yield from switches.off_if("server", ["mcpServers", "cavemem", "enabled"], False)
    for number in range(len(configs.get(config(target), "hooks", default=[]))):
        for key in configs.get(config(target), "hooks", number, default={}).keys() - _HOOK_KEYS:
            detail = f"the key {key!r} in a hook makes Kimi Code drop every hook in {config(target).path}"
            yield Finding("hooks-valid", "fail", detail, "Remove that key.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(folder(target), "sessions/*/*/agents/*/wire.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)
