"""Wiring cavemem into Qwen Code."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Entry,
    Finding,
    Ide,
    Json,
    ListItem,
    Target,
    Transcript,
    hookimpl,
)
from cavemem_qwen_code import transcripts

EVENTS = (
    "SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop",
    "PreCompact", "PostCompact", "SessionEnd",
)  # fmt: skip


def folder(target: Target) -> Path:
    return target.folder("QWEN_HOME", target.home / ".qwen")


def settings(target: Target) -> Json:
    base = folder(target) if target.scope == "user" else target.project / ".qwen"
    return Json(base / "settings.json", comments=True)


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"session_id": session, "cwd": folder, "prompt": text, "submitted_prompt": text}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "qwen-code",
        "Qwen Code",
        api=1,
        folder=folder,
        programs=("qwen",),
        events="cavemem_qwen_code.events",
        sample=sample,
        approval="Qwen Code will ask before it uses each of cavemem's tools",
        verified="real program, 0.24.4",
        launch=lambda prompt: ("qwen", "-i", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Entry(settings(target), ("mcpServers", "cavemem"), target.server())
    for tool in target.safe_tools if target.trust else ():
        yield ListItem(settings(target), ("permissions", "allow"), f"mcp__cavemem__{tool}")


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for event in EVENTS:
        # 10000 means ten seconds in old versions and new.
        handler = {"type": "command", "command": target.hook(event, guard=True), "timeout": 10_000}
        shell = {"shell": "powershell"} if target.shell == "powershell" else {}
        yield ListItem(settings(target), ("hooks", event), {"hooks": [handler | shell]})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    for file in (Json(base / "settings.json") for base in (folder(target), target.cwd / ".qwen")):
        if configs.get(file, "disableAllHooks") is True:
            detail = f"disableAllHooks is true in {file.path}"
            yield Finding("hooks-enabled", "fail", detail, "Remove that setting.")
        allowed = configs.get(file, "mcp", "allowed", default=[]) or ["cavemem"]
        if (
            "cavemem" in configs.get(file, "mcp", "excluded", default=[])
            or "cavemem" not in allowed
        ):
            detail = f"mcp.excluded or mcp.allowed in {file.path} leaves cavemem out"
            yield Finding("server-enabled", "fail", detail, "Change that list.")
    for variable in ("QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"):
        if target.env.get(variable, "").lower() in ("1", "true"):
            detail = f"{variable} is set, so Qwen Code runs no hooks"
            yield Finding("hooks-enabled", "fail", detail, f"Unset {variable}.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in sorted(folder(target).glob("projects/*/chats/*.jsonl")):
        yield Transcript.of_growing_file(path, transcripts.read)
