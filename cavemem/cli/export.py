"""`cavemem export`."""

import os
import sys

import click

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.memories import open_memory
from cavemem.cli.output import json_option, say, say_json
from cavemem.importers import export as exporter


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@json_option
def export(file: str, as_json: bool) -> None:
    """Write all memory, of every project, as JSON lines. `-` is stdout."""
    memory = open_memory()
    if file == "-":
        exporter.write(memory, sys.stdout.buffer)
        return
    if os.path.realpath(file).startswith(os.path.realpath(memory.home.database)):
        raise CavememError(f"{file} would overwrite the database. Choose another name.")
    with files.replacing(file) as output:
        count = exporter.write(memory, output)
    if as_json:
        say_json({"file": file, "records": count})
    else:
        say(f"Wrote {counted(count, 'record')} to {file}.")
