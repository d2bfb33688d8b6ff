"""Wiring cavemem into OpenCode or its fork, which have JavaScript plugins in place of hooks."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from cavemem.plugin import (
    Change,
    Configs,
    Default,
    Finding,
    Ide,
    Json,
    Server,
    Target,
    Transcript,
    hookimpl,
    javascript_plugin,
    off_by_variable,
    shared_skills,
)
from cavemem.plugin.events import inner
from cavemem_opencode import transcripts
from cavemem_opencode.events import NAMES

SERVER = ("mcp", "cavemem")


class Product(NamedTuple):
    """The two differ only in the name of their files and variables, and in their schema."""

    name: str
    title: str
    schema: str
    tested_version: str

    @hookimpl
    def ide(self) -> Ide:
        return Ide(
            self.name,
            self.title,
            api=1,
            folder=self.folder,
            programs=(self.name,),
            events="cavemem_opencode.events",
            sample=sample,
            verified=f"real program, {self.tested_version}",
            launch=lambda prompt: (self.name, "--prompt", prompt),
            skills=shared_skills,
        )

    @hookimpl
    def history(self, target: Target) -> Iterator[Transcript]:
        return transcripts.find(target, self.name)

    def folder(self, target: Target) -> Path:
        return target.xdg_config / self.name

    def layers(self, target: Target, scope: str) -> list[Json]:
        """The files of one scope, each overriding those before it."""
        paths, bases = [self.folder(target) / "config.json"], [self.folder(target)]
        if scope == "project":
            paths, bases = [], [target.project, target.project / f".{self.name}"]
        paths += [base / f"{self.name}.{end}" for base in bases for end in ("json", "jsonc")]
        return [Json(path, comments=True, trailing_commas=True) for path in paths]

    @hookimpl
    def server(self, target: Target, configs: Configs) -> Iterator[Change]:
        known = self.layers(target, target.scope)
        holding = [file for file in known if configs.get(file, *SERVER, "command")]
        existing = [file for file in known if configs.exists(file.path)]
        usual = next(file for file in known if file.path.name == f"{self.name}.json")
        config = (holding or existing or [usual])[-1]
        # It adds this key to any file without it, and a file of ours would then not be all ours.
        if not existing or configs.get(config, "$schema"):
            yield Default(config, ("$schema",), self.schema, required=True)
        server: dict[str, Any] = {"type": "local", "command": [target.program, *target.server_args]}
        server["environment"] = target.overrides
        yield Server(config, SERVER, server)

    @hookimpl
    def plugin(self, target: Target) -> Iterator[Change]:
        path = target.scoped(self.folder(target), f".{self.name}") / "plugins" / "cavemem.js"
        yield javascript_plugin(target, path, Path(__file__).with_name("plugin.js"), NAMES)

    @hookimpl
    def findings(self, target: Target, configs: Configs) -> Iterator[Finding]:
        prefix, name = self.name.upper(), f"{self.name}.json"
        yield from off_by_variable(target, f"{prefix}_PURE")
        dotted = target.home / f".{self.name}"
        more = [dotted / name, target.folder(f"{prefix}_CONFIG_DIR", dotted) / name]
        more.append(target.folder(f"{prefix}_CONFIG", more[0]))
        for file in [
            *self.layers(target, "user"),
            *self.layers(target, "project"),
            *map(Json, more),
        ]:
            yield from _switches(str(file.path), configs.get(file, default={}))
        inline = f"{prefix}_CONFIG_CONTENT"
        yield from _switches(inline, inner(target.env, inline))


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"session": session, "cwd": folder, "text": text if event == "prompt" else ""}


def _switches(source: str, config: Any) -> Iterator[Finding]:
    match config:
        case {"mcp": {"cavemem": {"enabled": False}}}:
            detail = f'mcp.cavemem has "enabled": false in {source}'
            yield Finding("server-enabled", "fail", detail, "Remove that setting.")
        case {"mcp": {"servers": {"cavemem": {"disabled": True}}}}:
            detail = f'mcp.servers.cavemem has "disabled": true in {source}'
            yield Finding("server-enabled", "fail", detail, "Remove that setting.")
        case {"mcp": {"cavemem": {"type": "local", "command": list()}}}:
            pass
        case {"mcp": {"cavemem": {"command": _}}}:
            detail = f'mcp.cavemem in {source} needs "type": "local" and a list as its command'
            yield Finding("server-valid", "fail", detail, "Run `cavemem doctor --fix`.")
    for key, off in (("permission", "deny"), ("tools", False)):
        rules = inner(config, key)
        matching = [name for name in rules if fnmatchcase("cavemem_search", name)]
        if matching and rules[matching[-1]] == off:
            detail = f'{key} in {source} has "{matching[-1]}": {json.dumps(off)}'
            yield Finding("tools-allowed", "fail", detail, "Remove that rule.")
