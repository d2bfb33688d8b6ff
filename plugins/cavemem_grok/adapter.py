"""Wiring cavemem into Grok Build."""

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
    Toml,
    Transcript,
    allowed_tools,
    grouped_hooks,
    hookimpl,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_grok import transcripts

EVENTS = (
    "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop StopFailure StopCancelled "
    "PreCompact PostCompact SessionEnd"
).split()


def folder(target: Target) -> Path:
    return target.folder("GROK_HOME", target.home / ".grok")


def config(target: Target) -> Toml:
    return Toml(target.scoped(folder(target), ".grok") / "config.toml")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "grok",
        "Grok Build",
        api=1,
        folder=folder,  # no program is named: another product is also called `grok`
        events="cavemem_grok.events",
        sample=usual_sample,
        approval="Grok Build will ask before it uses each of cavemem's tools",
        verified="real program, 1.0.41",
        launch=lambda prompt: ("grok", prompt),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Server(config(target), ("mcp_servers", "cavemem"), target.server())
    yield from allowed_tools(target, config(target), ("permission", "allow"))


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    file = Json(config(target).path.with_name("hooks") / "cavemem.json")
    return grouped_hooks(file, EVENTS, target.hook, timeout=10)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    switches = Switches(configs, Toml(folder(target) / "config.toml"), config(target))
    yield from switches.off_if("server", ["mcp_servers", "cavemem", "enabled"], False)
    yield from switches.off_if_listed("server", ["disabled_mcp_servers"])
    for base in (folder(target), Path("/etc/grok")):
        for name in ("requirements.toml", "managed_config.toml"):
            policy, ask = Switches(configs, Toml(base / name)), "Ask whoever manages this machine."
            yield from policy.off_if("hooks", ["allow_managed_hooks_only"], True, ask)
    disabled = folder(target) / "disabled-hooks"
    if disabled.is_file() and b"/cavemem:" in disabled.read_bytes():
        detail = f"{disabled} names a hook of cavemem"
        yield Finding("hooks-enabled", "fail", detail, "Turn it on with /hooks in Grok Build.")
    if target.scope == "project":
        detail = (
            "not verified: Grok Build loads a project's hooks and servers only if it is trusted"
        )
        yield Finding("folder-trust", "warn", detail, "Run /hooks-trust in Grok Build there.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(folder(target), "sessions/*/*/updates.jsonl"):
        yield Transcript.of_growing_file(path, transcripts.read)
