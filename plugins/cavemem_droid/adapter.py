"""Wiring cavemem into Factory Droid."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cavemem.plugin import (
    Change,
    Configs,
    Finding,
    Ide,
    Json,
    SecretPattern,
    Server,
    Switches,
    Target,
    Transcript,
    grouped_hooks,
    hookimpl,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_droid import transcripts

EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PreCompact", "SessionEnd")


def folder(target: Target) -> Path:
    return target.folder("FACTORY_HOME_OVERRIDE", target.home) / ".factory"


def file(target: Target, name: str) -> Json:
    return Json(target.scoped(folder(target), ".factory") / name, comments=True)


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "droid",
        "Factory Droid",
        api=1,
        folder=folder,
        programs=("droid",),
        events="cavemem_droid.events",
        sample=usual_sample,
        verified="real program, 0.225.2",
        launch=lambda prompt: ("droid", prompt),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    server = {"type": "stdio", **target.server()}
    yield Server(file(target, "mcp.json"), ("mcpServers", "cavemem"), server)


@hookimpl
def cavemem_register_hooks(target: Target, configs: Configs) -> Iterator[Change]:
    command = partial(target.hook, shell="any")
    # If hooks.json exists, Droid ignores the hooks in settings.json. So we never create it.
    if configs.exists(file(target, "hooks.json").path):
        return grouped_hooks(file(target, "hooks.json"), EVENTS, command, (), timeout=10)
    return grouped_hooks(file(target, "settings.json"), EVENTS, command, timeout=10)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    bases = (folder(target), target.project / ".factory")
    settings = [Json(base / f"settings{end}.json") for base in bases for end in ("", ".local")]
    yield from Switches(configs, *settings).off_if("hooks", ["hooks", "hooksDisabled"], True)
    yield from Switches(configs, file(target, "hooks.json")).off_if(
        "hooks", ["hooksDisabled"], True
    )


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(folder(target) / "sessions", "**/*.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)


@hookimpl
def cavemem_secret_patterns() -> Iterator[SecretPattern]:
    yield SecretPattern("API key", "fk-", r"\bfk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{24,}+")
