"""`cavemem export`."""

import os
import sys

import click

from cavemem.base import clock, files
from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.opening import checked_home
from cavemem.cli.ui.output import TIME_HELP, FilePath
from cavemem.cli.ui.reporting import json_option, report
from cavemem.transfer import export as exporter


@click.command()
@click.argument("file", type=FilePath(dir_okay=False, allow_dash=True))
@click.option("--since", metavar="D", help=f"Only the tasks and notes since then. {TIME_HELP}")
@json_option
def export(file: str, since: str | None) -> None:
    """Write the memory of every project as JSON lines.

    `-` is stdout. To bring another machine's recent work here:

    \b
    ssh desk cavemem export --since 7d - | cavemem import -
    """
    home = checked_home()
    start = clock.parse(since) if since else None
    if file == "-":
        exporter.write(home, sys.stdout.buffer, start)
        return
    databases = tuple(os.path.realpath(store.database) for store in home.every_store())
    if os.path.realpath(file).startswith(databases):
        raise CavememError(f"{file} would overwrite the database. Choose another name.")
    if os.path.isfile(file) and os.path.getsize(file) and not exporter.is_export(file):
        raise CavememError(
            f"{file} exists and is not an export, so it was left as it is. Choose another name, or "
            "remove it first."
        )
    with files.replacing(file) as output:
        count = exporter.write(home, output, start)
    report({"file": file, "records": count}, f"Wrote {counted(count, 'record')} to {file}.")
