"""`cavemem mcp`."""

import os

import click

from cavemem.server import tool_sets


@click.command()
@click.option("--tools", type=click.Choice(tool_sets.NAMES), default="default", help="Tool set.")
def mcp(tools: str) -> None:
    """Serve memory to an agent over MCP, on stdio."""
    parent = os.getppid()
    from cavemem.server.stdio import serve

    serve(tool_sets.load(tools), parent)
