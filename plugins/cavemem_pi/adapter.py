"""Wiring cavemem into Pi, which has JavaScript extensions in place of hooks."""

from collections.abc import Iterator
from pathlib import Path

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
    hookimpl,
    javascript_plugin,
    paths_in,
    shared_skills,
)
from cavemem_pi import events, transcripts


def folder(target: Target) -> Path:
    return target.folder("PI_CODING_AGENT_DIR", target.home / ".pi" / "agent")


def servers(target: Target) -> Json:
    return Json(target.scoped(folder(target), ".pi") / "mcp.json")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "pi",
        "Pi",
        api=1,
        folder=folder,  # no program is named: `pi` also prints digits
        events="cavemem_pi.events",
        sample=lambda event, session, folder, text: {
            "session": session,
            "cwd": folder,
            "prompt": text,
        },
        verified="real program, 1.11.0",
        launch=lambda prompt: ("pi", prompt),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    # By default, Pi offers a server's tools only to scripts.
    yield Server(
        servers(target), ("mcpServers", "cavemem"), target.server(), {"exposure": "direct"}
    )


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    path = target.scoped(folder(target), ".pi") / "extensions" / "cavemem.js"
    yield javascript_plugin(target, path, Path(__file__).with_name("extension.js"), events.NAMES)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    switches = Switches(configs, servers(target), Json(target.project / ".pi" / "mcp.json"))
    yield from switches.off_if("server", ["mcpServers", "cavemem", "enabled"], False)
    settings = Switches(configs, Json(target.scoped(folder(target), ".pi") / "settings.json"))
    yield from settings.off_if_listed("hooks", ["extensions"], "-extensions/cavemem.js")
    if target.scope == "project":
        detail = "not verified: Pi loads a project's extensions and servers only if it is trusted"
        yield Finding("folder-trust", "warn", detail, "Start Pi there and trust the folder.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    sessions = target.folder("PI_CODING_AGENT_SESSION_DIR", folder(target) / "sessions")
    for path in paths_in(sessions, "**/*.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)
