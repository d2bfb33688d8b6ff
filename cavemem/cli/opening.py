"""Opening memory for a command. What is opened is closed when the command ends."""

import click

from cavemem.base.home import Home
from cavemem.cli.ui import completers
from cavemem.cli.ui.output import warn_of_settings
from cavemem.memory.facade import Memory

project_option = click.option(
    "--project",
    metavar="P",
    shell_complete=completers.projects,
    help="A project's name or path.  [default: the working directory's]",
)


def open_memory(project: str | None = None) -> Memory:
    memory = click.get_current_context().with_resource(Memory(project))
    warn_of_settings(memory.home.settings)
    return memory


def open_main_memory() -> Memory:
    """That of the main store, even in a project that has its own."""
    return click.get_current_context().with_resource(open_memory().of_main_store())


def checked_home() -> Home:
    home = Home()
    home.settings.require_readable()
    warn_of_settings(home.settings)
    return home
