"""Wiring cavemem's server into Visual Studio Code."""

from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import Change, Entry, Ide, Json, Target, hookimpl


def folder(target: Target) -> Path:
    return target.app_config / "Code" / "User"


@hookimpl
def cavemem_ide() -> Ide:
    return Ide("vscode", "VS Code", 1, folder, ("code",), verified="documentation only")


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    base = folder(target) if target.scope == "user" else target.project / ".vscode"
    servers = Json(base / "mcp.json", comments=True, trailing_commas=True)
    yield Entry(servers, ("servers", "cavemem"), {"type": "stdio", **target.server()})
