"""`cavemem export` and `cavemem import`."""

import os
import sys
from dataclasses import asdict
from pathlib import Path

import click

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.memories import open_memory
from cavemem.cli.output import json_option, say, say_json, warn
from cavemem.importers import export as exporter
from cavemem.importers import jsonl
from cavemem.importers.sink import Sink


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


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def import_(file: Path, as_json: bool) -> None:
    """Read an export, ours or the npm package's. Importing twice adds nothing."""
    with Sink(open_memory()) as sink:
        jsonl.read(file, sink)
    report = sink.report
    for problem in report.problems:
        warn(f"{file}, {problem}.", "Skipped")
    if report.skipped and not (report.added or report.known):
        raise CavememError(
            f"No record in {file} could be read. It must have one JSON object a line."
        )
    if as_json:
        say_json(asdict(report))
    else:
        say(
            f"Imported {counted(report.added, 'record')} and {counted(report.sessions, 'session')}; "
            f"{report.known:,} already there, {report.skipped:,} skipped."
        )
