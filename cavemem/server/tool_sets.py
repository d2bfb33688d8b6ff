"""The tool sets by name. Nothing here imports the MCP SDK, which takes a second to load."""

from importlib import import_module

from cavemem.base.errors import CavememError
from cavemem.server.tools import ToolSet

NAMES = ("default", "minimal", "cc-mem", "pensieve")


def load(name: str) -> ToolSet:
    if name not in NAMES:
        raise CavememError(f"There is no tool set {name!r}. Choose: {', '.join(NAMES)}.")
    found: ToolSet = import_module(f"cavemem.server.{name.replace('-', '_')}_set").TOOLS
    return found


def safe_tools(name: str) -> tuple[str, ...]:
    """Those that `--trust` pre-approves."""
    return tuple(
        tool for tool, found in load(name).tools.items() if found.effect in ("reads", "writes")
    )
