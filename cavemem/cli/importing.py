"""`cavemem import`."""

from dataclasses import asdict
from pathlib import Path

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.memories import open_memory
from cavemem.cli.output import json_option, progress, say, say_json, warn
from cavemem.importers import history, jsonl
from cavemem.importers.sink import Report, Sink
from cavemem.plugin.host import PluginError
from cavemem.plugin.transcripts import Transcript


@click.command("import")
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False
)
@click.option(
    "--history", "past", is_flag=True, help="Read the IDEs' transcripts of past sessions."
)
@ide_option
@json_option
def import_(file: Path | None, past: bool, ides: tuple[str, ...], as_json: bool) -> None:
    """Read an export, or past sessions. Importing twice adds nothing."""
    if bool(file) == past or (ides and not past):
        raise click.UsageError("Give a FILE, or --history with any --ide.")
    report = _from_file(file) if file else _from_history(ides)
    if as_json:
        say_json(asdict(report))
    else:
        say(
            f"Imported {counted(report.added, 'record')} and {counted(report.sessions, 'session')}; "
            f"{report.known:,} already there, {report.skipped:,} skipped."
        )


def _from_file(file: Path) -> Report:
    with Sink(open_memory()) as sink:
        jsonl.read(file, sink)
    report = sink.report
    for problem in report.problems:
        warn(f"{file}, {problem}.", "Skipped")
    if report.skipped and not (report.added or report.known):
        raise CavememError(
            f"No record in {file} could be read. It must have one JSON object a line."
        )
    return report


def _from_history(ides: tuple[str, ...]) -> Report:
    installer = open_installer()
    found: list[tuple[str, Transcript]] = []
    for adapter in [*map(installer.host.adapter, ides)] or installer.host.adapters.values():
        if ides and not adapter.plugin.implements("cavemem_transcripts"):
            raise CavememError(f"cavemem cannot read the history of {adapter.ide.name}.")
        try:
            found += [(adapter.ide.id, transcript) for transcript in installer.transcripts(adapter)]
        except PluginError as error:
            warn(str(error))
    with progress("Importing", sum(transcript.size for _, transcript in found)) as advance:
        report = history.read(open_memory(), found, advance)
    for problem in dict.fromkeys(report.problems):
        warn(f"{problem}.", "Skipped")
    return report
