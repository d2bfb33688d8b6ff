"""`cavemem mcp`."""

import gc
import os

import click

from cavemem.server import tool_sets


@click.command()
@click.option("--tools", type=click.Choice(tool_sets.NAMES), default="default", help="Tool set.")
def mcp(tools: str) -> None:
    """Serve memory to an agent over MCP, on stdio."""
    parent = os.getppid()
    gc.disable()  # the SDK makes many lasting objects as it loads; collecting them only delays us
    from cavemem.server.stdio import serve

    gc.freeze()
    gc.enable()
    serve(tool_sets.load(tools), parent)
