"""Wiring cavemem into Zed, which has no hooks."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import Change, Entry, Ide, Json, Target, hookimpl


def folder(target: Target) -> Path:
    if target.platform == "macos":
        return target.home / ".config" / "zed"
    return target.app_config / ("Zed" if target.platform == "windows" else "zed")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide("zed", "Zed", 1, folder, ("zed", "zeditor"), verified="documentation only")


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    base = folder(target) if target.scope == "user" else target.project / ".zed"
    settings = Json(base / "settings.json", comments=True, trailing_commas=True)
    yield Entry(settings, ("context_servers", "cavemem"), target.server())
