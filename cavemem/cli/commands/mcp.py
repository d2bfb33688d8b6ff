"""`cavemem mcp`."""

import click

from cavemem.server import parent, tool_sets


@click.command()
@click.option("--tools", type=click.Choice(tool_sets.NAMES), default="default", help="Tool set.")
def mcp(tools: str) -> None:
    """Serve memory to an agent over MCP, on stdio."""
    wait_for_the_ide = parent.waiter()
    from cavemem.server.stdio import serve

    serve(tool_sets.load(tools), wait_for_the_ide)
