"""`cavemem import`."""

import os
import shlex
from contextlib import nullcontext, suppress
from dataclasses import asdict
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import cast

import click

from cavemem.base.errors import CavememError
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.cli.commands.distill import SUGGESTION
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.opening import checked_home, open_main_memory
from cavemem.cli.ui.output import FilePath, confirm, is_terminal, progress, warn
from cavemem.cli.ui.reporting import json_option, report
from cavemem.importers import history
from cavemem.install import profiles
from cavemem.plugin.extensions import Importer
from cavemem.plugin.host import Plugin, PluginError
from cavemem.plugin.installed import installed
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import switches
from cavemem.transfer import jsonl
from cavemem.transfer.destination import SinkDestination
from cavemem.transfer.sink import Report, Sink
from cavemem.worker import own_notes


@click.command("import")
@click.argument(
    "file",
    type=FilePath(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    required=False,
)
@click.option(
    "--history", "past", is_flag=True, help="Read the IDEs' transcripts of past sessions."
)
@ide_option
@click.option("--strict", is_flag=True, help="Exit with 1 if a line cannot be read.")
@json_option
def import_(file: Path | None, past: bool, ides: tuple[str, ...], strict: bool) -> None:
    """Read past sessions, an export, or another tool's database.

    An export is merged, and `-` reads one from stdin. Importing twice adds nothing.
    With no argument, offer the databases that are found in their usual places.
    """
    if (file and past) or (ides and not past):
        raise click.UsageError("Give a FILE, or --history with any --ide.")
    if past:
        done = _from_history(ides)
    elif file:
        done = _from_files([file])
    else:
        done = _from_files(_offered())
    report(asdict(done), _in_words(done))
    if past and done.added and is_terminal():
        warn(SUGGESTION, "Next")
    if file and done.sessions:
        for advice in open_main_memory().joining_advice():
            warn(advice, "Note")
    if done.missing:
        early = f"The export ended {counted(done.missing, 'record')} early. Run it again."
        if strict:
            raise CavememError(early)
        warn(early)
    if strict and done.skipped:
        raise CavememError(
            "Some lines could not be read. The rest is imported; fix those and run it again."
        )


def _in_words(done: Report) -> str:
    if is_terminal() and done == Report():
        return "There is nothing new to import."
    lines = [
        f"Imported {counted(done.added, 'record')} and {counted(done.sessions, 'session')}; "
        f"{done.known:,} already there, {done.skipped:,} skipped."
    ]
    if done.left_out:
        lines.append(
            f"Left out {counted(done.left_out, 'event')}, for which capture was switched off."
        )
    if done.updated:
        lines.append(f"Updated {counted(done.updated, 'record')} with a later review or edit.")
    if done.forgotten:
        deleted = counted(done.forgotten, "record")
        lines.append(f"Deleted {deleted} that had been forgotten at the source.")
    return "\n".join(lines)


def _importers() -> list[tuple[Plugin, Importer]]:
    """Ours last, since they take any file."""
    found = installed().gather(Importer, "cavemem_importers", warn)
    return sorted(found, key=lambda pair: pair[0].is_built_in)


def _usual_files() -> list[Path]:
    project = Path(locate(os.getcwd()).root)
    places = []
    for plugin, importer in _importers():
        try:
            with plugin.blamed("to name its usual places"):
                places += [path.expanduser().resolve() for path in importer.usual_places(project)]
        except PluginError as error:
            warn(str(error))
    return [path for path in dict.fromkeys(places) if path.is_file()]


def _read(file: Path, sink: Sink) -> None:
    if str(file) == "-" or not file.is_file():  # a pipe can be read only once
        _read_pipe(file, sink)
        return
    destination = SinkDestination(sink)
    for plugin, importer in _importers():
        if _recognises(plugin, importer, file):
            with nullcontext() if plugin.is_built_in else plugin.blamed(f"to read {file}"):
                importer.read(file, destination)
            destination.finish()
            return


def _read_pipe(file: Path, sink: Sink) -> None:
    with click.open_file(file, "rb") as opened:
        pipe = cast(BufferedReader, opened)
        if pipe.isatty() or not pipe.peek(1):
            raise CavememError(
                "Nothing came through the pipe. Send it the output of `cavemem export -`."
            )
        jsonl.read_pipe(pipe, sink)


def _recognises(plugin: Plugin, importer: Importer, file: Path) -> bool:
    if plugin.is_built_in:  # an OSError then names the file, not a plugin
        return importer.recognises(file)
    try:
        with plugin.blamed(f"to look at {file}"):
            return importer.recognises(file)
    except PluginError as error:
        warn(str(error))
        return False


def _offered() -> list[Path]:
    found = _usual_files()
    if not found:
        warn("No other memory tool's database was found. For past sessions, add --history.", "Note")
    chosen = []
    for path in found:
        warn(f"`cavemem import {shlex.quote(str(path))}` reads it.", "Found a database")
        with suppress(click.Abort):  # nobody is there to answer
            if confirm("Import it now?"):
                chosen.append(path)
    return chosen


def _from_files(files: list[Path]) -> Report:
    total = Report()
    home = checked_home()
    for file in files:
        if any(file.resolve() == Path(store.database).resolve() for store in home.every_store()):
            raise CavememError(f"{file} is the store itself. Give an export, or another database.")
        with Sink(home, total, skips_excluded=True) as sink:
            _read(file, sink)
        while total.problems:
            warn(f"{_named(file)}, {total.problems.pop(0)}.", "Skipped")
    if total.skipped and not (
        total.added or total.known or total.left_out or total.updated or total.forgotten
    ):
        raise CavememError(
            f"No record in {_named(files[-1])} could be read. An export has one JSON object a line."
        )
    return total


def _named(file: Path) -> str:
    return "stdin" if str(file) == "-" else str(file)


def _from_history(ides: tuple[str, ...]) -> Report:
    if switches.disabled_by_environment():
        warn(f"{switches.DISABLE_VARIABLE} is set, so no transcript is read. Unset it to import.")
        return Report()
    installer = open_installer()
    found: list[tuple[str, Transcript]] = []
    adapters = [*map(installer.host.adapter, ides)] or [*installer.host.adapters.values()]
    for adapter in adapters:
        if ides and not adapter.plugin.implements("cavemem_transcripts"):
            raise CavememError(
                f"cavemem cannot read the history of {adapter.ide.name}. "
                "`cavemem plugins` lists the IDEs whose history it can."
            )
        try:
            found += [(adapter.ide.id, one) for one in profiles.transcripts(installer, adapter)]
        except PluginError as error:
            warn(str(error))
    strangers = [adapter.ide.id for adapter in adapters if not adapter.plugin.is_built_in]
    bar = partial(progress, "Importing", in_bytes=True)
    try:
        done = history.read(checked_home(), found, profiles.installed_transcripts, strangers, bar)
    except KeyboardInterrupt:
        warn("What has been imported stays. The same command goes on from there.", "Note")
        raise
    for problem in done.problems:
        warn(f"{problem}.", "Skipped")
    own_notes.read(installer, adapters, warn)
    return done
