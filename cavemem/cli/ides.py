"""What the commands about IDEs share."""

import click

from cavemem.base.home import Home
from cavemem.cli.ui import completers
from cavemem.cli.ui.output import warn
from cavemem.install.installer import Installer
from cavemem.plugin.installed import installed
from cavemem.server.tool_sets import safe_tools

ide_option = click.option(
    "--ide",
    "ides",
    multiple=True,
    metavar="X",
    shell_complete=completers.ides,
    help="An id from `cavemem plugins`; repeatable.",
)


def open_installer(name_skipped: bool = True, repairing: bool = False) -> Installer:
    host = installed()
    for skipped in host.skipped if name_skipped else ():
        warn(str(skipped))
    return Installer(Home(), host, safe_tools, repairing=repairing)
