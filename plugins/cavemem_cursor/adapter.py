"""Wiring cavemem into Cursor."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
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
    Target,
    Transcript,
    hookimpl,
    paths_in,
    shared_skills,
)
from cavemem_cursor import places, transcripts

EVENTS = (
    "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure afterAgentResponse stop "
    "preCompact sessionEnd"
).split()
_OTHER_EVENTS = (
    "preToolUse subagentStart subagentStop beforeShellExecution afterShellExecution "
    "beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit afterAgentThought "
    "beforeTabFileRead afterTabFileEdit workspaceOpen"
).split()


def folder(target: Target) -> Path:
    return target.home / ".cursor"


def hooks_file(target: Target) -> Json:
    return Json(target.root / ".cursor" / "hooks.json")


def program() -> str:
    """The CLI is now `agent`. Other tools have that name too, so the older alias comes first."""
    other = shutil.which("agent")
    if shutil.which("cursor-agent") or not other or "grok" in os.path.realpath(other):
        return "cursor-agent"
    return "agent"


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"conversation_id": session, "workspace_roots": [folder], "prompt": text}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "cursor",
        "Cursor",
        api=1,
        folder=folder,
        programs=("cursor", "cursor-agent"),
        events="cavemem_cursor.events",
        sample=sample,
        verified="documented payloads only",
        launch=lambda prompt: (program(), prompt),
        skills=shared_skills,
        is_unverified=True,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    # Cursor often starts a server in the home folder, which tells nothing of the project.
    server = {"type": "stdio", **target.server(CAVEMEM_PROJECT_DIR="${workspaceFolder}")}
    yield Server(Json(target.root / ".cursor" / "mcp.json"), ("mcpServers", "cavemem"), server)


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    yield Default(hooks_file(target), ("version",), 1, required=True)
    for event in EVENTS:
        command = target.hook(event)
        yield Hook(hooks_file(target), ("hooks", event), event, {"command": command, "timeout": 10})


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    file = hooks_file(target)
    for event in configs.get(file, "hooks", default={}):
        if event not in EVENTS + _OTHER_EVENTS:
            detail = f"the unknown event {event!r} makes Cursor's CLI ignore all of {file.path}"
            yield Finding("hooks-valid", "fail", detail, "Correct its name, or remove it.")
        for n in range(len(configs.get(file, "hooks", event, default=[]))):
            if "://" in configs.get(file, "hooks", event, n, "command", default=""):
                detail = f"a URL in a {event} command makes Cursor's CLI ignore all of {file.path}"
                yield Finding("hooks-valid", "fail", detail, "Move that command into a script.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for found in paths_in(folder(target), "projects/*/agent-transcripts"):
        slug = found.parent.name
        cwd = places.folder_of(slug, found.anchor) or "/" + slug.replace("-", "/")
        for path in paths_in(found, "**/*.jsonl"):
            yield Transcript.of_file(path, partial(transcripts.read, cwd=cwd))
