"""Wiring cavemem into Continue. It fires no hooks, so our server imports its transcripts."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import (
    NOTICE,
    RULE,
    Change,
    Client,
    Configs,
    Default,
    Finding,
    Ide,
    OwnFile,
    Server,
    Target,
    Transcript,
    Yaml,
    hookimpl,
    paths_in,
)
from cavemem_continue import transcripts

_HEADER = {"name": "cavemem", "version": "1.0.0", "schema": "v1"}


def folder(target: Target) -> Path:
    return target.folder("CONTINUE_GLOBAL_DIR", target.home / ".continue")


def scoped(target: Target) -> Path:
    return target.scoped(folder(target), ".continue")


def user_config(target: Target) -> Yaml:
    return Yaml(folder(target) / "config.yaml")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "continue",
        "Continue",
        api=1,
        folder=folder,
        verified="real program, CLI 1.5.47",
        launch=lambda prompt: ("cn", prompt),
        skills=lambda target: scoped(target) / "skills",
        client=Client(is_watched=True),
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    config = user_config(target)
    # A config.yaml of our making would replace Continue's remote default, models and all.
    if target.scope == "project" or not configs.exists(config.path):
        config = Yaml(scoped(target) / "mcpServers" / "cavemem.yaml")
        for key, value in _HEADER.items():
            yield Default(config, (key,), value, required=True)
    # The server then imports the sessions of every project, which only user scope may ask for.
    watching = {"CAVEMEM_IDE": target.ide} if target.scope == "user" else {}
    server = {"name": "cavemem", "type": "stdio", **target.server("env", **watching)}
    yield Server(config, ("mcpServers",), server, listed=True)
    # Nothing can brief it, and it drops the server's instructions, so a rule tells it to ask.
    yield OwnFile(scoped(target) / "rules" / "cavemem.md", f"<!-- {NOTICE} -->\n{RULE}")


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    config = user_config(target)
    if configs.our_hook(config, "mcpServers"):
        return
    detail = (
        f"Continue's CLI will not get cavemem's tools, and its sessions will not be captured: it "
        f"reads servers only from {config.path}. Only the editor extensions read the mcpServers folder"
    )
    remedy = "Run `cavemem install --ide continue` at user scope."
    if not configs.exists(config.path):
        remedy = "Create that file with your models, then run `cavemem install --ide continue`."
    yield Finding("server-enabled", "warn", detail, remedy)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for path in paths_in(folder(target), "sessions/*.json"):
        if path.name != transcripts.INDEX:
            yield Transcript.of_file(path, transcripts.read)
