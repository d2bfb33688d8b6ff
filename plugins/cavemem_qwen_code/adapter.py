"""Wiring cavemem into Qwen Code."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Finding,
    Ide,
    Json,
    Server,
    Switches,
    Target,
    Transcript,
    allowed_tools,
    grouped_hooks,
    hookimpl,
    off_by_variable,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_qwen_code import transcripts

EVENTS = (
    "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop SubagentStop PreCompact "
    "PostCompact SessionEnd"
).split()


def folder(target: Target) -> Path:
    return target.folder("QWEN_HOME", target.home / ".qwen")


def settings(target: Target) -> Json:
    return Json(target.scoped(folder(target), ".qwen") / "settings.json", comments=True)


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "qwen-code",
        "Qwen Code",
        api=1,
        folder=folder,
        programs=("qwen",),
        events="cavemem_qwen_code.events",
        sample=usual_sample,
        approval="Qwen Code will ask before it uses each of cavemem's tools",
        verified="real program, 0.24.4",
        launch=lambda prompt: ("qwen", "-i", prompt),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Server(settings(target), ("mcpServers", "cavemem"), target.server())
    yield from allowed_tools(target, settings(target), ("permissions", "allow"))


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    fields: dict[str, Any] = {"timeout": 10_000}  # ten seconds, in old versions and new
    if (target.shell, target.scope) == ("powershell", "user"):
        fields["shell"] = "powershell"
    return grouped_hooks(settings(target), EVENTS, partial(target.hook, guard=True), **fields)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    files = [Json(base / "settings.json") for base in (folder(target), target.cwd / ".qwen")]
    switches = Switches(configs, *files)
    yield from switches.off_if("hooks", ["disableAllHooks"], True)
    yield from switches.off_if_listed("server", ["mcp", "excluded"])
    yield from switches.off_unless_listed("server", ["mcp", "allowed"])
    yield from off_by_variable(target, "QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(folder(target), "projects/*/chats/*.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)
