"""Wiring cavemem into OpenCode, which has JavaScript plugins in place of hooks."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib.resources import files
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Change,
    Configs,
    Default,
    Entry,
    Finding,
    Ide,
    Json,
    OwnFile,
    Target,
    Transcript,
    hookimpl,
)
from cavemem_opencode import transcripts
from cavemem_opencode.events import NAMES

SERVER = ("mcp", "cavemem")


def folder(target: Target) -> Path:
    return target.xdg_config / "opencode"


def layers(target: Target, user: bool) -> list[Json]:
    """The files of one scope, each overriding those before it."""
    bases = [folder(target)] if user else [target.project, target.project / ".opencode"]
    paths = [base / name for base in bases for name in ("opencode.json", "opencode.jsonc")]
    paths = [folder(target) / "config.json", *paths] if user else paths
    return [Json(path, comments=True, trailing_commas=True) for path in paths]


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"session": session, "cwd": folder, "text": text if event == "prompt" else ""}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "opencode",
        "OpenCode",
        api=1,
        folder=folder,
        programs=("opencode",),
        events="cavemem_opencode.events",
        sample=sample,
        verified="real program, 1.19.5",
        launch=lambda prompt: ("opencode", "--prompt", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    known = layers(target, user=target.scope == "user")
    holding = [file for file in known if configs.get(file, *SERVER, "command")]
    existing = [file for file in known if configs.exists(file.path)]
    config = (
        holding or existing or [file for file in known if file.path.name == "opencode.json"][:1]
    )[-1]
    # OpenCode adds this key to any file without it, and a file of ours would then not be all ours.
    if not existing or configs.get(config, "$schema"):
        yield Default(config, ("$schema",), "https://opencode.ai/config.json", required=True)
    server = {"type": "local", "command": [target.program, *target.server_args]}
    yield Entry(
        config,
        SERVER,
        server | ({"environment": dict(target.overrides)} if target.overrides else {}),
    )


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    program, ide, _, *flags = target.hook_argv("")
    template = files("cavemem_opencode").joinpath("plugin.js").read_text("utf-8")
    text = template.replace('["@COMMAND@"]', json.dumps([program, ide, *flags]))
    base = folder(target) if target.scope == "user" else target.project / ".opencode"
    yield OwnFile(base / "plugins" / "cavemem.js", text, NAMES)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    if target.env.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        detail = "OPENCODE_PURE is set, so OpenCode loads no plugin"
        yield Finding("hooks-enabled", "fail", detail, "Unset OPENCODE_PURE.")
    more = [target.home / ".opencode" / "opencode.json"]
    more += [target.folder("OPENCODE_CONFIG_DIR", target.home / ".opencode") / "opencode.json"]
    more += [target.folder("OPENCODE_CONFIG", more[0])]
    for file in [*layers(target, user=True), *layers(target, user=False), *map(Json, more)]:
        yield from _switches(str(file.path), configs.get(file, default={}))
    try:
        inline = json.loads(target.env.get("OPENCODE_CONFIG_CONTENT") or "{}")
    except ValueError:
        return
    yield from _switches("OPENCODE_CONFIG_CONTENT", inline)


def _switches(source: str, config: Any) -> Iterator[Finding]:
    match config:
        case {"mcp": {"cavemem": {"enabled": False}}}:
            detail = f'mcp.cavemem has "enabled": false in {source}'
            yield Finding("server-enabled", "fail", detail, "Remove that setting.")
        case {"mcp": {"cavemem": {"type": "local", "command": list()}}}:
            pass
        case {"mcp": {"cavemem": {"command": _}}}:
            detail = f'mcp.cavemem in {source} needs "type": "local" and a list as its command'
            yield Finding("server-valid", "fail", detail, "Run `cavemem doctor --fix`.")
    for key, off in (("permission", "deny"), ("tools", False)):
        rules = config.get(key) if isinstance(config, dict) else None
        matching = (
            [name for name in rules if fnmatchcase("cavemem_search", name)]
            if isinstance(rules, dict)
            else []
        )
        if rules and matching and rules[matching[-1]] == off:
            detail = f'{key} in {source} has "{matching[-1]}": {json.dumps(off)}'
            yield Finding("tools-allowed", "fail", detail, "Remove that rule.")


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    return transcripts.find(target)
