"""Wiring cavemem's server into Continue."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import Change, Configs, Default, Ide, ListItem, Target, Yaml, hookimpl


def folder(target: Target) -> Path:
    return target.folder("CONTINUE_GLOBAL_DIR", target.home / ".continue")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "continue",
        "Continue",
        1,
        folder,
        verified="documentation only",
        launch=lambda prompt: ("cn", prompt),
    )


@hookimpl
def cavemem_register_mcp(target: Target, configs: Configs) -> Iterator[Change]:
    base = folder(target) if target.scope == "user" else target.project / ".continue"
    config = Yaml(base / "config.yaml")
    # A config.yaml of our making would replace Continue's remote default, models and all.
    if target.scope == "project" or not configs.exists(config.path):
        config = Yaml(base / "mcpServers" / "cavemem.yaml")
        for key, value in {"name": "cavemem", "version": "1.0.0", "schema": "v1"}.items():
            yield Default(config, (key,), value, required=True)
    yield ListItem(config, ("mcpServers",), {"name": "cavemem", "type": "stdio", **target.server()})
