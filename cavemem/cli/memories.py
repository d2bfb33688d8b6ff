"""Opening memory for a command."""

import click

from cavemem.cli.output import warn_of_settings
from cavemem.memory import Memory

project_option = click.option(
    "--project", metavar="P", help="A project's name or path.  [default: the working directory's]"
)


def open_memory(project: str | None = None) -> Memory:
    """It is closed when the command ends."""
    memory = click.get_current_context().with_resource(Memory(project))
    warn_of_settings(memory.settings)
    return memory
